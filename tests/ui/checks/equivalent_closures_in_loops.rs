use reo_rt::reo;

reo! {
    pub connector Up {
        input items[2]: usize;
        output outs[2]: usize;

        for i in 0..2 {
            items[i] -> map(move |n| n + i) -> outs[i];
        }
    }

    /// The closures read alike, but capture other values.
    #[reo(equivalent = Up)]
    pub connector Down {
        input items[2]: usize;
        output outs[2]: usize;

        for i in 0..2 {
            items[1 - i] -> map(move |n| n + i) -> outs[1 - i];
        }
    }
}

fn main() {}
