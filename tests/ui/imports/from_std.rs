reo_rt::reo! {
    use std::sync::Arc;

    connector Pipe {
        input a: u8;
        output b: Arc<u8>;

        a -> share() -> b;
    }
}

fn main() {}
