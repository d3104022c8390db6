struct Job;

reo_rt::reo! {
    connector Pipe {
        input a: Job;
        output b: Job;
        output c: Job;

        a -> b;
        a -> c;
    }
}

fn main() {}
