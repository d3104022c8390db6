reo_rt::reo! {
    connector Pipe {
        input a, c: u8;
        output b: u8;

        a -> b;
    }
}

fn main() {
    let Pipe { a, b, c } = Pipe::new();
    a.send(1).unwrap();
    let _: u8 = b.recv().unwrap();
    c.close();
}
