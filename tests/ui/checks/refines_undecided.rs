use reo_rt::reo;

reo! {
    pub connector Merger<T>(n: usize) {
        input items[n]: T;
        output out: T;

        for i in 0..n {
            items[i] -> fifo1() -> out;
        }
    }

    #[reo(refines = Merger)]
    pub connector Two<T> = Merger<T>(2);

    pub connector Many<T> = Merger<T>(40);

    #[reo(equivalent = Many)]
    pub connector Forty<T> = Merger<T>(40);

    pub connector Endless<T> {
        input item: T;
        output out: T;

        item -> unbounded() -> out;
    }

    #[reo(refines = Endless)]
    pub connector Short<T> {
        input item: T;
        output out: T;

        item -> fifo1() -> out;
    }
}

fn main() {}
