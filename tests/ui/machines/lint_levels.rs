#![deny(unused_mut)]

reo_rt::reo! {
    #[deny(unused_variables)]
    dataflow Strict {
        input x: u8;
        output y: u8;

        let forgotten = x + 1;
        y = x;
    }

    #[allow(unused_mut)]
    dataflow Lenient {
        input x: u8;
        output y: u8;

        y = { let mut copy = x; copy };
    }
}

fn main() {}
