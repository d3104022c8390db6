reo_rt::reo! {
    async pub connector First {
        input a: u8;
        output b: u8;

        a -> b;
    }

    pub connector async Second = First();
    pub connector Third async = First();
    pub connector Fourth = async First();

    dataflow async Fifth {
        input a: u8;
        output b: u8;

        b = a;
    }
}

fn main() {
    let _ = (First::new().a.into_sync(), Second::new().a.into_sync(), Third::new().a.into_sync());
    let _ = (Fourth::new().a.into_sync(), Fifth::new().a.into_sync());
}
