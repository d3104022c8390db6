reo_rt::reo! {
    pub connector {
        input a: u8;
        output b: u8;

        a -> b;
    }

    connector Buffer<T>(n: usize) {
        input a: T;
        output b: T;

        a -> fifo(n) -> b;
    }
}

fn main() {
    let _ = Buffer::<u8>::new(1);
}
