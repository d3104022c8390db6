reo_rt::reo! {
    connector Pipe {
        input a: u8 when b;
        output b: u8;

        a -> b;
    }
}

fn main() {
    let Pipe { a, b } = Pipe::new();
    a.send(1).unwrap();
    let _: u8 = b.recv().unwrap();
}
