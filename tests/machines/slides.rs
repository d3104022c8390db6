//! The programs and tables of Bourke, Jeanmaire, Pesin and Pouzet, "Verified Lustre Normalization
//! with Node Subsampling".

use crate::support::{ask, exchange, offer};
use reo_rt::reo;

const T: bool = true;
const F: bool = false;

reo! {
    dataflow CountDown {
        input res: bool;
        input n: i32;
        output cpt: i32;

        cpt = if res { n } else { fby(n, cpt - 1) };
    }

    dataflow Sample {
        input b: bool;
        output y: i32 when b;
        let x: i32;

        x = fby(0, x + 1);
        y = when(x, b);
    }

    dataflow Current {
        input d: i32;
        input ck: bool;
        input x: i32 when ck;
        output y: i32;

        y = merge(ck, x, when(fby(d, y), !ck));
    }

    dataflow Clocked {
        input ck: bool;
        output time: i32;

        time = Current(0, ck, CountDown(false, 100));
    }

    dataflow Apart {
        input res: bool;
        output x: i32;
        output y: i32;

        (x, y) = if res { (0, 0) } else { fby((0, 0), (x + 1, y - 1)) };
    }

    dataflow WithinOneEquation {
        input b: bool;
        input x: i32;
        output y: i32;
        let t1: i32;
        let t2: i32;

        (t1, t2) = if b { (x + 1, t1) } else { (x - 1, -t1) };
        y = fby(0, y) + t1 * t2;
    }
}

#[test]
fn count_down() {
    let (res, cpt) = ([F, F, F, T, F, F, F, F, F], [6, 5, 4, 6, 5, 4, 3, 2, 1]);
    let mut stepper = CountDown::stepper();
    assert_eq!(res.map(|res| stepper.step(res, 6)), cpt);

    let ports = CountDown::new();
    let instant = |res| {
        let _n = offer(&ports.n, 6);
        exchange(&ports.res, res, &ports.cpt)
    };
    assert_eq!(res.map(instant), cpt.map(Some));
}

#[test]
fn x_when_b() {
    let b = [T, T, F, F, T, T, T, F, F];
    let y = [Some(0), Some(1), None, None, Some(4), Some(5), Some(6), None, None];
    let mut stepper = Sample::stepper();
    assert_eq!(b.map(|b| stepper.step(b)), y);

    let ports = Sample::new();
    assert_eq!(b.map(|b| exchange(&ports.b, b, &ports.y)), y);
}

#[test]
fn current_holds_the_last_present_value() {
    let x = [None, Some(3), None, None, Some(8), None];
    let y = [-1, 3, 3, 3, 8, 8];
    let mut stepper = Current::stepper();
    assert_eq!(x.map(|x| stepper.step(-1, x.is_some(), x)), y);

    let ports = Current::new();
    let instant = |x: Option<i32>| {
        let _inputs = (offer(&ports.d, -1), x.map(|x| offer(&ports.x, x)));
        exchange(&ports.ck, x.is_some(), &ports.y)
    };
    assert_eq!(x.map(instant), y.map(Some));
}

#[test]
fn current_waits_for_x_only_when_it_is_due() {
    let Current { d, ck, x, y } = Current::new();
    let (_inputs, result) = ((offer(&d, 0), offer(&ck, true)), ask(&y));
    assert_eq!(x.try_send(7), Ok(()));
    assert_eq!(result.outcome(), Some(7));

    let (_default, early) = (offer(&d, 0), offer(&x, 9));
    assert_eq!(exchange(&ck, false, &y), Some(7));
    assert!(!early.succeeded());
}

#[test]
fn an_argument_of_current_runs_on_the_slower_clock() {
    let mut stepper = Clocked::stepper();
    assert_eq!([F, T, F, T, T].map(|ck| stepper.step(ck)), [0, 100, 100, 99, 98]);
}

#[test]
fn operators_distribute_over_tuples() {
    let mut stepper = Apart::stepper();
    assert_eq!(
        [F, F, F, T, F].map(|res| stepper.step(res)),
        [(0, 0), (1, -1), (2, -2), (0, 0), (1, -1)]
    );
}

#[test]
fn a_stream_may_need_another_of_its_own_equation() {
    let mut stepper = WithinOneEquation::stepper();
    assert_eq!([stepper.step(T, 2), stepper.step(F, 3)], [9, 5]);
}
