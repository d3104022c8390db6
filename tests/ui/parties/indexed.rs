reo_rt::reo! {
    pub connector News {
        input publish: u32;

        party readers: Reader {
            output hear: u32;
        }
        publish -> readers[0].hear;
    }
}

fn main() {
    let News { publish: _, readers } = News::new();
    let Reader { hear: _ } = readers.join().unwrap();
}
