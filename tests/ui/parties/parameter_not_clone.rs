reo_rt::reo! {
    pub connector News(limit: Unique) {
        input publish: u32;

        party readers: Reader {
            output hear: u32;
            publish -> filter(|n| limit.0 > *n) -> hear;
        }
    }
}

fn main() {}

pub struct Unique(u32);
