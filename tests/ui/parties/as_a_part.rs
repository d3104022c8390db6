reo_rt::reo! {
    use reo_rt::connectors::Topic;

    pub connector Doubled {
        input a: u32;

        a -> map(|n| 2 * n) -> Topic(4);
    }
}

fn main() {}
