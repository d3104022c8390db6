reo_rt::reo! {
    connector Pipe {
        input xs[3]: u8;
        output b: u8;

        for i in 0..3 {
            xs[j] -> b;
        }
    }
}

fn main() {}
