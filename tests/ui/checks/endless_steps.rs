use reo_rt::reo;

reo! {
    pub connector Spin<T> {
        input item: T;
        output out: T;

        item -> out;
        x -> fifo1_full(()) -> fifo1() -> x;
    }

    pub connector Flood {
        output out: u8;

        repeat(1) -> unbounded() -> out;
    }

    pub connector Echo {
        input start: u8;

        start -> x;
        x -> fifo1() -> fifo1() -> x;
    }

    pub connector Abandoned {
        input item: u8;
        output out: u8;
        output ones: u8;

        item -> out;
        repeat(1) -> fifo1() -> detachable() -> ones;
    }
}

fn main() {}
