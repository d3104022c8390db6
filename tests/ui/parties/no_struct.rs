reo_rt::reo! {
    pub connector News {
        input publish: u32;

        party readers {
            output hear: u32;
            publish -> fifo(4) -> hear;
        }
    }
}

fn main() {}
