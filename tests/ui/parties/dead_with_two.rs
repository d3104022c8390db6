reo_rt::reo! {
    pub connector Doubler {
        input a: u32;
        output b: u32;

        party stages: Stage {
            input on: ();
            on -> drain();
            a -> map(|n| 2 * n) -> b;
        }
    }
}

fn main() {}
