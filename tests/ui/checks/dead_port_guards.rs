use reo_rt::reo;

fn is_small(n: &u8) -> usize {
    usize::from(*n < 10)
}

reo! {
    pub connector Contradiction {
        input n: u8;
        input other: u8;
        output out: u8;

        other -> drain();
        n -> route(is_small) -> (large, small);
        n -> route(is_small) -> (also_large, out);
        (large, out) -> sync_drain();
        small -> drain();
        also_large -> drain();
    }
}

fn main() {}
