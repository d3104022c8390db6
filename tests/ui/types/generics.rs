reo_rt::reo! {
    connector Pipe<T, U> {
        input a: T;
        output b: U;

        a -> b;
    }
}

fn main() {}
