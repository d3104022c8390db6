reo_rt::reo! {
    connector Pipes {
        input async a: u8;
        output b: async u8;
        pub async input c: u8;
        async d: u8;

        a -> b;
        c -> d;
    }
}

fn main() {
    let Pipes { a, b, c, .. } = Pipes::new();
    let _ = (a.into_sync(), b.into_sync(), c.into_sync());
}
