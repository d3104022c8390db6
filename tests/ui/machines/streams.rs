reo_rt::reo! {
    dataflow Definitions {
        input x: i32;
        output twice: i32;
        output never: i32;
        output total: i32;
        twice = x;
        twice = x + 1;
        x = 0;
        totl = x;
        undeclared = x;
    }

    dataflow Gain(factor: i32) {
        input x: i32;
        output y: i32;
        y = factor * x;
    }

    connector Wire {
        input x: i32;
        output y: i32;
        x -> y;
    }

    dataflow Calls {
        input x: i32;
        let a = Gain(x);
        let b = Gain(x)(x);
        let c = Wire(x);
        let d = fby(x);
        let e = [1, 2].map(|i| fby(i, x));
    }

    dataflow Syntax {
        input x: i32;
        output y: i32;
        y = 0 fby x;
        x -> y;
    }

    dataflow Array {
        input xs[2]: i32;
    }
}

fn main() {}
