reo_rt::reo! {
    connector Pipe(n: f32) {
        input xs[n]: u8;
        output b: u8;

        xs -> b;
    }
}

fn main() {}
