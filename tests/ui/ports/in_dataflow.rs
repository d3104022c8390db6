reo_rt::reo! {
    dataflow Pipe {
        input a: u8
        output b: u8;

        b = fby(0, a);
    }
}

fn main() {
    let Pipe { a, b } = Pipe::new();
    a.send(1).unwrap();
    let _: u8 = b.recv().unwrap();
    let _: u8 = Pipe::stepper().step(1);
}
