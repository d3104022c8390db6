reo_rt::reo! {
    connector Pipe {
        input a: u8;
        input c: u8;
        output b: u8;

        a -> b;
    }
}

fn main() {}
