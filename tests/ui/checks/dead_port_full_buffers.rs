use reo_rt::reo;

reo! {
    pub connector Ring {
        input tick: ();
        input other: ();

        other -> drain();
        x -> fifo1_full(()) -> y -> fifo1_full(()) -> x;
        (tick, x) -> sync_drain();
    }
}

fn main() {}
