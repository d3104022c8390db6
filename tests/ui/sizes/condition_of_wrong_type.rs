reo_rt::reo! {
    connector Pipe(n: usize) {
        input a: u8;
        output b: u8;

        if n {
            a -> b;
        }
    }
}

fn main() {}
