reo_rt::reo! {
    automaton Pipe<T> {
        input a T;
        output b: T;

        state Only {
            on (a, b) { b = a; }
        }
    }
}

fn main() {
    let Pipe { a, b } = Pipe::<u8>::new();
    a.send(1).unwrap();
    let _: u8 = b.recv().unwrap();
}
