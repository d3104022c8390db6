reo_rt::reo! {
    connector Pipe<T: Clone + 1> {
        input a: T;
        output b: T;

        a -> b;
    }
}

fn main() {
    let Pipe { a, b } = Pipe::<u8>::new();
    a.send(1).unwrap();
    let _: u8 = b.recv().unwrap();
}
