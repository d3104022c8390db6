use reo_rt::reo;

reo! {
    /// The one token is in one buffer or in the other.
    pub connector Both {
        input step: ();
        input both: ();

        back -> fifo1_full(()) -> router() -> (moved, left);
        moved -> fifo1() -> router() -> (back, right);
        step -> router() -> (forth, home);
        (forth, moved) -> sync_drain();
        (home, back) -> sync_drain();
        (both, left, right) -> sync_drain();
    }
}

fn main() {}
