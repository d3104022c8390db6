mod other {
    reo_rt::reo! {
        pub connector Buffer {
            input a: u8;
            output b;

            a -> b;
        }
    }
}

reo_rt::reo! {
    use other::Buffer;

    connector Pipe {
        input a: u8;
        output b: u8;

        a -> Buffer() -> b;
    }
}

fn main() {
    let Pipe { a, b } = Pipe::new();
    a.send(1).unwrap();
    let _: u8 = b.recv().unwrap();
}
