reo_rt::reo! {
    /// A job that a worker loses goes straight to another, and one worker has no other.
    #[reo(check(n = 1..=3))]
    connector Supervisor(n: usize) {
        input item: u8;
        input lost[n]: u8;
        input done[n]: u8;
        output jobs[n]: u8;

        item -> fifo1() -> fresh;
        lost -> merge() -> retry;
        (retry, fresh) -> priority() -> router() -> jobs;
        for i in 0..n {
            let over;
            (lost[i], done[i]) -> over;
            (jobs[i], over) -> seq();
        }
    }

    #[reo(check(n = 0..=2))]
    connector First(n: usize) {
        input a[n]: u8;
        output z: u8;

        a[0] -> z;
        a[1..] -> async_drain();
    }
}

fn main() {
    let _ = Supervisor::new(2);
}
