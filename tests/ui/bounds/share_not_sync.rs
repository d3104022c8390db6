use std::cell::Cell;

reo_rt::reo! {
    connector Pipe {
        input a: Cell<u8>;
        output b: u8;

        a -> share() -> map(|x| x.get()) -> b;
    }
}

fn main() {}
