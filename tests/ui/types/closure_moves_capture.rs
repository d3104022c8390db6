reo_rt::reo! {
    connector Pipe(name: String) {
        input a: u8;
        output b: String;

        a -> map(|_| name) -> b;
    }
}

fn main() {}
