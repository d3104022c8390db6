reo_rt::reo! {
    connector Pipe(n: usize) {
        input a: u8;
        output b: u8;

        a -> fifo(n) -> b;
    }
}

fn main() {
    let _ = Pipe::new("two");
}
