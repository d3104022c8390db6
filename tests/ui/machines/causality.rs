reo_rt::reo! {
    dataflow Cycle {
        input x: i32;
        output y: i32;
        let a: i32;
        let b: i32;
        y = a + x;
        a = fby(b, 0);
        b = y * 2;
    }

    dataflow OwnClock {
        input x: bool when x;
        output y: i32;
        y = 0;
    }

    dataflow Delay {
        input x: i32;
        output y: i32;
        y = fby(0, x);
    }

    dataflow ThroughCall {
        output y: i32;
        y = Delay(y + 1);
    }

    dataflow Recursive {
        input x: i32;
        output y: i32;
        y = Recursive(x);
    }
}

fn main() {}
