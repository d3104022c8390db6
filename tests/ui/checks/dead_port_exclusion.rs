use reo_rt::reo;

reo! {
    pub connector Either<T> {
        input job: T;
        output left: T;
        output right: T;

        job -> router() -> (left, right);
        (left, right) -> sync_drain();
    }

    pub connector Merged<T> {
        input a: T;
        input b: T;
        output out: T;

        a -> out;
        b -> out;
        (a, b) -> sync_drain();
    }

    pub connector Delay {
        input now: u8;
        output before: u8;

        now -> fifo1_full(0) -> before;
        (now, before) -> sync_drain();
    }
}

fn main() {}
