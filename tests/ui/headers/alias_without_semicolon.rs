reo_rt::reo! {
    connector Pipe = Buffer<u8>(2)

    connector Buffer<T>(n: usize) {
        input a: T;
        output b: T;

        a -> fifo(n) -> b;
    }
}

fn main() {
    let Pipe { a, b } = Pipe::new();
    a.send(1).unwrap();
    let _: u8 = b.recv().unwrap();
}
