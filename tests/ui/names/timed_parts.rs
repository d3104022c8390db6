reo_rt::reo! {
    connector Operators(d: std::time::Duration) {
        input a: u8;
        output b: u8;

        a -> delay(d) -> b;
        a -> debounce(d) -> b;
        a -> throttle(d) -> b;
        a -> rate_limit(d) -> b;
        a -> timeout(d) -> b;
        a -> watchdog(d) -> b;
        ticker(d) -> b;
        tick(d) -> b;
        interval(d) -> b;
        a -> Delay(d, 8) -> b;
    }
}

mod with_its_own {
    reo_rt::reo! {
        connector Delay {
            input a: u8;
            output b: u8;

            a -> fifo1() -> b;
        }

        connector User {
            input a: u8;
            output b: u8;

            a -> delay() -> b;
        }
    }
}

fn main() {}
