//! Automata and dataflows as parts: in arrays, through `use`, lazily, and with feedback.

use crate::support::{exchange, feed, has_ended, offer};
use reo_rt::reo;

mod library {
    fn private_helper(sum: i64, x: i64) -> i64 {
        sum + x
    }

    reo_rt::reo! {
        pub dataflow Integrate(start: i64) {
            input x: i64;
            output sum: i64;
            sum = private_helper(fby(start, sum), x);
        }

        pub dataflow Positive {
            input x: i64;
            output is: bool;
            output value: i64 when is;
            is = x > 0;
            value = when(x, is);
        }

        pub dataflow Hold<T>(start: T) {
            input fresh: bool;
            input x: T when fresh;
            output held: T;
            held = merge(fresh, x, when(fby(start, held), !fresh));
        }
    }
}

reo! {
    use library::{Hold, Integrate, Positive as Sign};
    use reo_rt::connectors::Batch;

    connector Lanes(n: usize) {
        input xs[n]: i64;
        output sums[n]: Vec<i64>;

        for i in 0..n {
            xs[i] -> Integrate(100 * i as i64) -> Batch(i + 1) -> sums[i];
        }
    }

    connector ThreeLanes = Lanes(3);

    #[reo(lazy)]
    connector LazyLanes = Lanes(3);

    dataflow SumOfPositives {
        input x: i64;
        output sum: i64;
        let is: bool;
        let value: i64;

        sum = Hold(0)(is, Integrate(0)(value));
        (is, value) = Sign(x);
    }

    connector Fibonacci {
        output out: i64;
        older -> Integrate(0) -> next -> fifo_from(2, [1, 0]) -> older;
        next -> out;
    }

    connector HoldSquares {
        input fresh: bool;
        input x: i64;
        output held: i64;
        x -> map(|x: i64| x * x) -> square;
        (fresh, square) -> Hold(-1) -> held;
    }
}

#[test]
fn each_instance_has_its_own_parameters_and_memory() {
    let (sized, fixed, lazy) = (Lanes::new(3), ThreeLanes::new(), LazyLanes::new());
    for (xs, sums) in
        [(&sized.xs[..], &sized.sums[..]), (&fixed.xs, &fixed.sums), (&lazy.xs, &lazy.sums)]
    {
        feed(&xs[0], [1]);
        feed(&xs[1], [1, 2]);
        feed(&xs[2], [5]);
        xs[2].close();
        let batches: Vec<_> = sums.iter().map(|sums| sums.try_recv().unwrap()).collect();
        assert_eq!(batches, [vec![1], vec![101, 103], vec![205]]);
        assert!(has_ended(&sums[2]) && !has_ended(&sums[1]));
    }
}

#[test]
fn a_dataflow_calls_sampled_ones_through_use() {
    let mut stepper = SumOfPositives::stepper();
    assert_eq!([-1, 2, -3, 4].map(|x| stepper.step(x)), [0, 2, 2, 6]);
}

#[test]
fn an_output_can_be_fed_back_through_a_delay() {
    let Fibonacci { out } = Fibonacci::new();
    assert_eq!(out.try_iter().take(7).collect::<Vec<_>>(), [1, 1, 2, 3, 5, 8, 13]);
}

#[test]
fn a_sampled_input_may_come_from_a_function() {
    let HoldSquares { fresh, x, held } = HoldSquares::new();
    let _x = offer(&x, 3);
    assert_eq!([false, true, false].map(|it| exchange(&fresh, it, &held)), [-1, 9, 9].map(Some));
}
