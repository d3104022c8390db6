struct Job;

reo_rt::reo! {
    connector Pipe {
        input a: Job;
        output b: Job;

        a -> variable() -> b;
    }
}

fn main() {}
