reo_rt::reo! {
    use other::*;

    connector Pipe {
        input a: u8;
        output b: u8;

        a -> b;
    }
}

fn main() {
    let Pipe { a, b } = Pipe::new();
    a.send(1).unwrap();
    let _: u8 = b.recv().unwrap();
}
