reo_rt::reo! {
    pub automaton Gate {
        input a: u32;
        party readers: Reader { output hear: u32; }

        state Open { on (a); }
    }
}

fn main() {}
