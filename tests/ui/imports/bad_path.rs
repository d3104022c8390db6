reo_rt::reo! {
    use missing::Buffer;

    connector Pipe {
        input a: u8;
        output b: u8;

        a -> Buffer(2) -> b;
    }
}

fn main() {}
