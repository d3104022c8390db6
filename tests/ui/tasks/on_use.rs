reo_rt::reo! {
    async use reo_rt::connectors::Barrier;

    connector Pipe {
        input a: u8;
        output b: u8;

        a -> b;
    }
}

fn main() {
    let _ = Pipe::new();
}
