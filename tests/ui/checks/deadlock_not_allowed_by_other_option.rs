use reo_rt::reo;

reo! {
    #[reo(allow(dead_port))]
    pub connector Once {
        input never: u8;
        output out: u8;

        never -> fifo1_full(7) -> out;
        never -> router() -> (x, y);
        (x, y) -> sync_drain();
    }
}

fn main() {}
