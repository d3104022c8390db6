reo_rt::reo! {
    connector Pipe {
        input xs[3]: u8;
        output b: u8;

        xs[0] -> b;
    }
}

fn main() {}
