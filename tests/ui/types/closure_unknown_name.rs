reo_rt::reo! {
    connector Pipe(limit: u8) {
        input a: u8;
        output b: u8;

        a -> filter(|x| *x > limt) -> b;
    }
}

fn main() {
    let Pipe { a, b } = Pipe::new(1);
    a.send(1).unwrap();
    let _: u8 = b.recv().unwrap();
}
