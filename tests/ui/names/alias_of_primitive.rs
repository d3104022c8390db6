reo_rt::reo! {
    connector Pipe = fifo1();
}

fn main() {
    let Pipe { a, b } = Pipe::new();
    a.send(1).unwrap();
    let _: u8 = b.recv().unwrap();
}
