reo_rt::reo! {
    dataflow Mixed {
        input x: i32;
        input b: bool;
        output y: i32;
        y = x + when(x, b);
    }

    dataflow Swapped {
        input x: i32;
        input b: bool;
        output y: i32;
        output z: i32;
        y = merge(b, when(x, !b), 0);
        z = when(x, b);
    }

    dataflow Current {
        input ck: bool;
        input x: i32 when ck;
        output y: i32;
        y = merge(ck, x, 0);
    }

    dataflow Unsampled {
        input b: bool;
        input x: i32;
        output y: i32;
        y = Current(b, x);
    }

    dataflow NoSuchClock {
        input ready: bool;
        input x: i32 when redy;
        output y: i32;
        y = merge(x > 0, 1, 0);
    }
}

fn main() {}
