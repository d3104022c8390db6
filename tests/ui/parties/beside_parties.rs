reo_rt::reo! {
    pub connector News {
        input publish: u32;

        party readers: Reader {
            output hear: u32;
            input say: u32;
        }
        publish -> drain();
        readers.say -> readers.hear;
    }
}

fn main() {}
