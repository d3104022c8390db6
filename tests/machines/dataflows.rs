//! What `dataflow` adds to Lustre: Rust expressions, parameters, generics, ports and steppers.

use crate::support::{exchange, is_full, offer};
use reo_rt::reo;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::Arc;

reo! {
    dataflow Delay<T>(start: T) {
        input x: T;
        output y: T;
        y = fby(start, x);
    }

    dataflow Apply<T, U>(f: impl Fn(T) -> U) {
        input x: T;
        output y: U;
        y = f(x);
    }

    dataflow Naturals {
        output n: u32;
        n = fby(0, n + 1);
    }
}

#[test]
fn calls_take_parameters_and_types() {
    reo! {
        use self::{Apply, Delay};

        dataflow Twice(start: String, f: impl Fn(String) -> usize) {
            input x: String;
            output y: usize;
            y = Apply(f)(Delay::<String>(start)(Delay(start)(x)));
        }
    }
    let mut twice = Twice::stepper("-".into(), |text| text.len());
    assert_eq!(["ab", "abc", "", ""].map(|x| twice.step(x.into())), [1, 1, 2, 3]);
}

#[test]
fn memory_advances_in_a_branch_that_is_not_taken_but_rust_stays_lazy() {
    reo! {
        use self::Naturals;

        dataflow Branches {
            input d: u32;
            output q: u32;
            output r: u32;
            (q, r) = if d == 0 { (0, 0) } else { divide(Naturals() + fby(100, 200), d) };
        }
    }
    fn divide(n: u32, d: u32) -> (u32, u32) {
        (n / d, n % d)
    }
    let mut branches = Branches::stepper();
    assert_eq!([0, 0, 10].map(|d| branches.step(d)), [(0, 0), (0, 0), (20, 2)]);
}

#[test]
fn expressions_follow_the_scopes_of_rust() {
    #[derive(Clone, Debug, PartialEq)]
    struct Named {
        name: String,
        x: i32,
    }
    reo! {
        dataflow Scopes {
            input r#type: Option<i32>;
            input name: String;
            output x: i32;
            output named: Named;
            output text: String;

            // None of these `x` is the stream, so there is no cycle.
            x = match r#type {
                Some(x) if x > 0 => [1, 2].map(|x| x * 10).iter().sum::<i32>() + x,
                other => if let Some(x) = other { x } else { let x = 5; x * x },
            };
            named = Named { name, x };
            let width = 3;
            let names = (0..2).map(|_| fby(name, named.name)).collect::<Vec<_>>();
            text = format!(
                "{x:>width$} {} {name} {{x}} {0}",
                vec![names; 2].concat().join("+"),
                name = matches!(r#type, Some(n) if n < x),
            );
        }
    }
    let mut scopes = Scopes::stepper();
    let named = |name: &str, x| Named { name: name.into(), x };
    assert_eq!(
        scopes.step(Some(1), "a".into()),
        (31, named("a", 31), " 31 a+a+a+a true {x} a+a+a+a".into())
    );
    assert_eq!(
        scopes.step(None, "b".into()),
        (25, named("b", 25), " 25 a+a+a+a false {x} a+a+a+a".into())
    );
}

#[test]
fn macros_see_sampled_streams() {
    macro_rules! sum {
        ($a:ident plus $b:ident) => {
            $a + $b
        };
    }
    reo! {
        dataflow Shown {
            input ck: bool;
            input x: u8 when ck;
            output text: String when ck;
            text = format!("{x} {} {}", x + 1, sum!(x plus x));
        }
    }
    assert_eq!(Shown::stepper().step(true, Some(4)).unwrap(), "4 5 8");
}

#[test]
fn generics_are_bounded_only_as_far_as_the_streams_need() {
    struct Unique;
    reo! {
        dataflow Changed<const N: usize, T, Counter>(weights: [u8; N])
        where
            Counter: Default + Into<usize>,
        {
            input x: Arc<T>;
            input _pace: ();
            output same: bool;
            output size: usize;
            let zero: Counter = fby(Counter::default(), zero);
            same = Arc::ptr_eq(&fby(x, x), &x);
            size = zero.into() + weights.len();
        }
    }
    let mut changed = Changed::stepper::<2, u8>([0, 0]);
    let (a, b) = (Arc::new(Unique), Arc::new(Unique));
    assert_eq!(
        [&a, &a, &b].map(|x| changed.step(x.clone(), ())),
        [(true, 2), (true, 2), (false, 2)]
    );
}

#[test]
fn the_clock_of_a_port_may_itself_be_sampled() {
    reo! {
        dataflow Nested {
            input outer: bool;
            input inner: bool when outer;
            input x: u8 when !inner;
            output y: u8 when outer;
            y = merge(inner, 0, x);
        }
    }
    let Nested { outer, inner, x, y } = Nested::new();
    let (waiting, _inner) = (offer(&x, 7), [offer(&inner, true), offer(&inner, false)]);
    assert_eq!(
        [false, true, false, true].map(|it| exchange(&outer, it, &y)),
        [None, Some(0), None, Some(7)]
    );
    assert!(waiting.succeeded());
}

#[test]
fn a_declarative_macro_can_supply_an_expression() {
    macro_rules! scaled {
        ($x:ident, $factor:expr) => {
            reo! { dataflow Scaled { input $x: i32; output y: i32; y = $factor * $x; } }
        };
    }
    scaled!(x, x + 1);
    assert_eq!(Scaled::stepper().step(3), 12);
}

#[test]
fn a_port_may_be_sampled_by_a_computed_stream() {
    reo! {
        use self::Naturals;

        dataflow EveryThird {
            input x: char;
            output y: char when due;
            let due: bool = Naturals() % 3 == 2;
            y = when(x, due);
        }

        dataflow Stutter {
            input x: char when hungry;
            output y: char;
            let hungry = fby(true, !hungry);
            y = merge(hungry, x, when(fby('?', y), !hungry));
        }
    }
    // Finding out which ports are due must not advance `Naturals`.
    let EveryThird { x, y } = EveryThird::new();
    assert_eq!([x.try_send('a'), x.try_send('b')], [Ok(()), Ok(())]);
    assert!(is_full(&x, 'c') && is_full(&x, 'c'));
    assert_eq!(exchange(&x, 'c', &y), Some('c'));

    let Stutter { x, y } = Stutter::new();
    assert_eq!(exchange(&x, 'a', &y), Some('a'));
    let next = offer(&x, 'b');
    assert_eq!(y.try_iter().collect::<String>(), "abb");
    assert!(next.succeeded());
}

reo! {
    dataflow Gate {
        input open: bool;
        input x: i32 when open;
        output y: i32;
        y = merge(open, 100 / x, 0);
    }
}

#[test]
fn an_absent_value_is_never_read() {
    reo! {
        use self::Gate;

        dataflow Inverted {
            input shut: bool;
            input x: i32;
            output y: i32;
            y = Gate(!shut, when(1000 / x, !shut));
        }
    }
    assert_eq!(Gate::stepper().step(false, Some(0)), 0);
    let mut inverted = Inverted::stepper();
    assert_eq!([inverted.step(true, 0), inverted.step(false, 50)], [0, 5]);
}

#[test]
#[should_panic = "the input `x` is due in this instant, but was given as `None`"]
fn a_stepper_names_a_missing_input() {
    Gate::stepper().step(true, None);
}

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every request goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_step_allocates_nothing_even_for_values_on_the_heap() {
    reo! {
        use self::{Delay, Gate};

        dataflow Heavy {
            input line: String;
            output old: String;
            output size: i32;
            let some: bool = !line.is_empty() && line != "skip";
            let length: i32 = line.len() as i32;
            size = Gate(some, when(length, some)) + fby(length, size);
            old = Delay(String::new())(fby(String::from("start"), line));
        }
    }
    let mut heavy = Heavy::stepper();
    let before_the_inputs = ALLOCATIONS.get();
    let lines = ["four", "", "x"].map(String::from);
    let before = ALLOCATIONS.get();
    let outputs = lines.map(|line| heavy.step(line));
    assert_eq!((before - before_the_inputs, ALLOCATIONS.get() - before), (2, 0));
    assert_eq!(outputs, [("".into(), 29), ("start".into(), 29), ("four".into(), 129)]);
}
