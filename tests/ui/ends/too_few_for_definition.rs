reo_rt::reo! {
    connector Pipe {
        input a: u8;
        output b: u8;

        a -> Both() -> b;
    }

    connector Both {
        input x: u8;
        input y: u8;
        output z: u8;

        (x, y) -> z;
    }
}

fn main() {
    let Pipe { a, b } = Pipe::new();
    a.send(1).unwrap();
    let _: u8 = b.recv().unwrap();
}
