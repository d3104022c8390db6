use reo_rt::reo;

reo! {
    /// Anybody can release it, so a second task can get in.
    #[reo(refines = Exclusive)]
    pub connector Careless {
        input acquire[2]: ();
        input release[2]: ();

        acquire -> want;
        want -> fifo1() -> held;
        release -> back;
        (held, back) -> sync_drain();
    }

    use reo_rt::connectors::Lock;
    pub connector Exclusive = Lock(2);
}

fn main() {}
