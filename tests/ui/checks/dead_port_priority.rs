reo_rt::reo! {
    #[reo(check)]
    connector Fallback {
        input item: u8;
        output out: u8;

        repeat(0) -> default;
        (default, item) -> priority() -> out;
    }
}

fn main() {}
