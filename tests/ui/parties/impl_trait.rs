reo_rt::reo! {
    pub connector News {
        input publish: u32;

        party readers: Reader(keep: impl Fn(&u32) -> bool) {
            output hear: u32;
            publish -> filter(keep) -> hear;
        }
    }
}

fn main() {}
