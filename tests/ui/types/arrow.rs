reo_rt::reo! {
    connector Pipe {
        input a: u8;
        output b: String;

        a -> b;
    }
}

fn main() {}
