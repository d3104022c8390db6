reo_rt::reo! {
    pub connector News {
        input publish: Unique;

        party readers: Reader {
            output hear: Unique;
            publish -> fifo(4) -> hear;
        }
    }
}

fn main() {}

pub struct Unique;
