reo_rt::reo! {
    connector Pipe {
        input a: String;
        output b: u8;

        a -> Buffer<u8>(2) -> b;
    }

    connector Buffer<T>(n: usize) {
        input a: T;
        output b: T;

        a -> fifo(n) -> b;
    }
}

fn main() {}
