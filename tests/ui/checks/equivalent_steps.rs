use reo_rt::reo;

fn is_even(n: &u8) -> bool {
    n % 2 == 0
}

reo! {
    pub connector Two<T> {
        input item: T;
        output out: T;

        item -> fifo(2) -> out;
    }

    /// It refines `Two`, but holds less.
    #[reo(refines = Two, equivalent = Two)]
    pub connector One<T> {
        input item: T;
        output out: T;

        item -> fifo1() -> out;
    }

    #[reo(refines = Two)]
    pub connector Even {
        input item: u8;
        output out: u8;

        item -> filter(is_even) -> fifo1() -> out;
    }
}

fn main() {}
