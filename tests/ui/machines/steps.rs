reo_rt::reo! {
    automaton Ports {
        input item: i32;
        input control: bool;
        output out: i32;

        state Only {
            on (item, out) { println!("{item}"); }
            on (out) { out = item + item; }
            on (control) if *item > 0;
            on (closed item, out) { out = item; }
            on (item, control, out) if out > 0 { out = item; }
            on (itme);
            on (item, item);
        }
    }

    automaton States {
        input item: i32;
        state Filling { on (item) => Dnoe; }
        state Done {}
    }

    automaton Unreachable {
        input item: i32;
        state Start { on (item); }
        state Island { on (item) => Beyond; }
        state Beyond {}
    }

    automaton Stateless {
        input item: i32;
    }

    automaton Syntax {
        input item: i32;
        cell count: u32;
        state Only {
            on item { }
            on (item) => Only if true;
            on (item) -> Only;
        }
    }

    automaton Sampled {
        input ck: bool;
        input item: i32 when ck;
        state Only { on (ck, item); }
    }
}

fn main() {}
