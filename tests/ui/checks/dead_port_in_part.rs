use reo_rt::reo;

reo! {
    /// Private, so its fault shows in its user.
    connector Gate<T> {
        input item: T;
        output out: T;
        let key: ();

        item -> out;
        key -> fifo1() -> fifo1() -> key;
        (item, key) -> sync_drain();
    }

    pub connector Gates<T>(n: usize) {
        input items[n]: T;
        output outs[n]: T;

        for i in 0..n {
            items[i] -> Gate() -> outs[i];
        }
    }

    pub connector Gates3<T> = Gates<T>(3);

    /// The fault of `Gates3` is not reported again.
    pub connector Outer<T> {
        input items[3]: T;
        output outs[3]: T;

        items -> Gates3() -> outs;
    }
}

fn main() {}
