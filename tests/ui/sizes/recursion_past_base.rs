reo_rt::reo! {
    connector Pipe = Chain(1);

    connector Chain(n: usize) {
        input a: u8;
        output b: u8;

        if n == 0 {
            a -> b;
        } else {
            a -> Chain(n + 1) -> b;
        }
    }
}

fn main() {
    let Pipe { a, b } = Pipe::new();
    a.send(1).unwrap();
    let _: u8 = b.recv().unwrap();
}
