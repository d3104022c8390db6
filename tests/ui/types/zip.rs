reo_rt::reo! {
    connector Pipe {
        input a: u8;
        input c: char;
        output b: (u8, u8);

        (a, c) -> zip() -> b;
    }
}

fn main() {}
