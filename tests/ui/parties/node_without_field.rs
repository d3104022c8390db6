reo_rt::reo! {
    pub connector News {
        input publish: u32;

        party readers: Reader {
            output hear: u32;
            let given;
            given -> fifo(4) -> hear;
        }
        publish -> router() -> given;
    }
}

fn main() {
    let News { publish: _, readers } = News::new();
    let Reader { hear: _ } = readers.join().unwrap();
}
