reo_rt::reo! {
    pub connector News {
        input publish: u32;

        party readers: Reader(places: usize) {
            output hear: u32;
            publish -> fifo(places) -> hear;
        }
    }
}

fn main() {
    _ = News::new().readers.join("four");
}
