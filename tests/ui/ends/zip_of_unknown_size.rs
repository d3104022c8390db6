reo_rt::reo! {
    connector Pipe(n: usize) {
        input xs[n]: u8;
        output b: (u8, u8);

        xs -> zip() -> b;
    }
}

fn main() {}
