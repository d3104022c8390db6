reo_rt::reo! {
    connector Pipe {
        input xs[1_000_000_000]: u8;
        output b: u8;

        xs -> b;
    }
}

fn main() {}
