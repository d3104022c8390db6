reo_rt::reo! {
    connector Pipe {
        input a: u8;
        output b: u8;

        a -> map(double) -> b;
    }

    fn double(x: u8) -> u8 {
        2 * x
    }
}

fn main() {
    let Pipe { a, b } = Pipe::new();
    a.send(1).unwrap();
    let _: u8 = b.recv().unwrap();
}
