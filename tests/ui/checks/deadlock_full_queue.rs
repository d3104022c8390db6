use reo_rt::reo;

reo! {
    /// Whatever goes to `spare` takes a credit with it.
    pub connector Leaky<T> {
        input item: T;
        output out: T;

        item -> router() -> (kept, spare);
        kept -> fifo(20) -> out;
        spare -> drain();
        out -> signal() -> fifo_from(100, [(); 100]) -> credit;
        (item, credit) -> sync_drain();
    }

    /// Each round takes two items and gives one, so the queue fills up.
    pub connector Overrun {
        input item: u8;
        output out: u8;

        item -> map(u8::reverse_bits) -> fifo(5) -> out;
        item -> router() -> (first, second);
        (first, second, out) -> seq();
    }
}

fn main() {}
