reo_rt::reo! {
    connector Pipe {
        input request: u8;
        output response: u8;

        request -> fifo1() -> respones;
    }
}

fn main() {}
