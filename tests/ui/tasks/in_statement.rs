reo_rt::reo! {
    connector Pipe {
        input a: u8;
        output b: u8;
        async let x: u8;
        let async y: u8;

        async a -> x;
        x -> async fifo(2) -> y;
        async for _ in 0..1 {
            y -> b;
        }
    }

    automaton Sum {
        input a: u8;
        async cell sum: u8 = 0;

        async state Adding {
            on (a) { *sum += a; }
        }
    }
}

fn main() {
    let _ = (Pipe::new(), Sum::new());
}
