reo_rt::reo! {
    connector Pipe {
        input a: u8;
        output b: String;

        a -> fifo1() -> x;
        x -> b;
    }
}

fn main() {}
