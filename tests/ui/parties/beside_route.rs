reo_rt::reo! {
    pub connector News {
        input publish: u32;

        party readers: Reader {
            output hear: u32;
        }
        publish -> route(|n| *n as usize) -> readers.hear;
    }
}

fn main() {}
