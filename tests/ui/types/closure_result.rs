reo_rt::reo! {
    connector Pipe {
        input a: u8;
        output b: String;

        a -> map(|x| x + 1) -> b;
    }
}

fn main() {}
