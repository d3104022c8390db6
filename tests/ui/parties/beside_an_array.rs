reo_rt::reo! {
    pub connector News {
        input publish: u32;

        party readers: Reader {
            output hear: u32;
        }
        let copies[2];
        publish -> copies -> readers.hear;
    }
}

fn main() {}
