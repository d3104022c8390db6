reo_rt::reo! {
    connector Pipe<T> {
        input a: Vec<T;
        output b: u8;

        a -> b;
    }
}

fn main() {
    let Pipe { a, b } = Pipe::<u8>::new();
    a.send(1).unwrap();
    let _: u8 = b.recv().unwrap();
}
