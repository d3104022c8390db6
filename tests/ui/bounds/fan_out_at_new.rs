struct Job;

reo_rt::reo! {
    connector Pipe<T> {
        input a: T;
        output b: T;
        output c: T;

        a -> (b, c);
    }
}

fn main() {
    let _ = Pipe::<Job>::new();
}
