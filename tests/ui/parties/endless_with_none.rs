reo_rt::reo! {
    pub connector Beacon {
        party readers: Reader {
            output hear: u32;
        }
        repeat(1) -> fifo1() -> readers.hear;
    }
}

fn main() {}
