struct Job(u8);

reo_rt::reo! {
    connector Pipe(job: Job) {
        input a: u8;
        output b: u8;

        a -> map(|x| x + job.0) -> map(|x| x * job.0) -> b;
    }
}

fn main() {}
