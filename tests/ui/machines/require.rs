reo_rt::reo! {
    automaton NoMessage(max: usize) {
        input item: u8;
        require max > 0;
        state Taking { on (item); }
    }

    automaton NoLiteral(max: usize) {
        input item: u8;
        require max > 0, MESSAGE;
        state Taking { on (item); }
    }

    automaton NoCondition {
        input item: u8;
        require;
        state Taking { on (item); }
    }

    automaton InAState(max: usize) {
        input item: u8;
        state Taking {
            require max > 0, "`max` must not be 0";
            on (item);
        }
    }

    automaton NoBool(max: usize) {
        input item: u8;
        require max, "`max` must not be 0";
        state Taking { on (item); }
    }
}

fn main() {}
