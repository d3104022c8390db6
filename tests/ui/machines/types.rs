reo_rt::reo! {
    automaton Mistyped {
        input item: i32;
        output text: String;

        state Only {
            on (item, text) { text = item; }
            on (item) if *item;
        }
    }

    automaton SometimesAssigned {
        input item: i32;
        output out: i32;

        state Only {
            on (item, out) { if item > 0 { out = item; } }
        }
    }

    dataflow Streams {
        input count: u32;
        output flag: bool;
        output next: u32;
        flag = count + 1;
        next = merge(count, 1, 2) + cuont;
    }
}

fn main() {}
