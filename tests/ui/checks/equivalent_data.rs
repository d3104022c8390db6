use reo_rt::reo;

reo! {
    pub connector Straight<T> {
        input a: T;
        input b: T;
        output out: T;

        (a, b) -> sync_drain();
        a -> out;
        b -> fifo1() -> out;
    }

    /// The same ports fire in the same order.
    #[reo(equivalent = Straight)]
    pub connector Crossed<T> {
        input a: T;
        input b: T;
        output out: T;

        (a, b) -> sync_drain();
        b -> out;
        a -> fifo1() -> out;
    }

    pub connector Doubled {
        input n: u8;
        output out: u8;

        n -> fifo1() -> map(|n| n * 2) -> out;
    }

    #[reo(refines = Doubled)]
    pub connector Added {
        input n: u8;
        output out: u8;

        n -> map(|n| n + n) -> fifo1() -> out;
    }
}

fn main() {}
