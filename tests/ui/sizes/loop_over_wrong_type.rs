reo_rt::reo! {
    connector Pipe(n: usize) {
        input a: u8;
        output b: u8;

        for i in n {
            a -> b;
        }
    }
}

fn main() {}
