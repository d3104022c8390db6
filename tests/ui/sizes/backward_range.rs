reo_rt::reo! {
    connector Pipe {
        input xs[3]: u8;
        output b: u8;

        xs[2..1] -> b;
    }
}

fn main() {}
