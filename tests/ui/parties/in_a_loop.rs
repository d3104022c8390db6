reo_rt::reo! {
    pub connector News {
        input publish: u32;

        for _ in 0..2 {
            party readers: Reader {
                output hear: u32;
                publish -> fifo(4) -> hear;
            }
        }
    }
}

fn main() {
    let News { publish: _, readers } = News::new();
    let Reader { hear: _ } = readers.join().unwrap();
}
