reo_rt::reo! {
    connector Pipe = Other();
    connector Other = Pipe();
}

fn main() {
    let Pipe { a, b } = Pipe::new();
    a.send(1).unwrap();
    let _: u8 = b.recv().unwrap();
}
