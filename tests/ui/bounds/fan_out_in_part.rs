struct Job;

reo_rt::reo! {
    connector Pipe {
        input a: Job;
        output b: Job;
        output c: Job;

        a -> Both() -> (b, c);
    }

    connector Both<T> {
        input a: T;
        output b: T;
        output c: T;

        a -> (b, c);
    }
}

fn main() {}
