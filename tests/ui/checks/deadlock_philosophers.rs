use reo_rt::reo;

reo! {
    /// Everybody takes the left fork first.
    pub connector Table(n: usize) {
        input left[n]: ();
        input right[n]: ();
        input done[n]: ();

        for i in 0..n {
            back[i] -> fifo1_full(()) -> fork[i];
            (fork[i], want[i]) -> sync_drain();
            left[i] -> want[i];
            right[i] -> want[(i + 1) % n];
            (left[i], right[i], done[i]) -> seq();
            done[i] -> fifo1() -> back[i];
            done[i] -> fifo1() -> back[(i + 1) % n];
        }
    }

    pub connector Table3 = Table(3);
}

fn main() {}
