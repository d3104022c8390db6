use reo_rt::reo;

reo! {
    /// The ring has no token.
    pub connector Turns<T> {
        input a: T;
        input b: T;
        output out: T;
        let first: ();

        a -> out;
        b -> out;
        first -> fifo1() -> second -> fifo1() -> first;
        (a, first) -> sync_drain();
        (b, second) -> sync_drain();
    }

    /// The acknowledgement that lets an item in comes from that item.
    pub connector Window<T> {
        input item: T;
        input other: T;
        output out: T;

        other -> out;
        item -> out;
        item -> signal() -> fifo(4) -> credit;
        (item, credit) -> sync_drain();
    }
}

fn main() {}
