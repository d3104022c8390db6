reo_rt::reo! {
    pub connector News {
        input publish: u32;

        party readers: Reader {
            output hear: u32;
            publish -> fifo(4) -> hear;
            party pages: Page {
                output page: u32;
                hear -> fifo1() -> page;
            }
        }
    }
}

fn main() {
    let News { readers, .. } = News::new();
    let Reader { hear: _ } = readers.join().unwrap();
}
