//! The language of `automaton`.

use crate::support::{ask, exchange, feed, has_ended, is_empty, is_full, offer};
use reo_rt::{TrySendError, reo};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A value that cannot be cloned.
#[derive(Debug, PartialEq)]
struct Unique(u32);

#[test]
fn steps_with_the_same_ports_are_tried_in_order() {
    reo! {
        automaton Classify {
            input n: i32;
            output class: &'static str;

            state Only {
                on (n, class) if *n > 100 { class = "huge"; }
                on (class, n,) if *n > 10 { class = "large"; }
                on (n, class) if *n >= 0 { class = "small"; }
            }
        }
    }
    let Classify { n, class } = Classify::new();
    let classes = [500, 50, 5, -5].map(|value| exchange(&n, value, &class));
    assert_eq!(classes, [Some("huge"), Some("large"), Some("small"), None]);
}

#[test]
fn a_final_state_disconnects_every_port() {
    reo! {
        automaton Take<T>(count: usize) {
            input item: T;
            output out: T;
            cell left: usize = count;

            state Taking {
                on (item, out) if *left > 1 { *left -= 1; out = item; }
                on (item, out) => Done { out = item }
            }
            state Done {}
        }
    }
    let Take { item, out } = Take::new(2);
    assert_eq!(
        [1, 2].map(|n| exchange(&item, Unique(n), &out)),
        [Some(Unique(1)), Some(Unique(2))]
    );
    assert_eq!(item.try_send(Unique(3)), Err(TrySendError::Disconnected(Unique(3))));
    assert!(has_ended(&out));
}

#[test]
fn closed_holds_only_after_buffered_values_have_arrived() {
    reo! {
        automaton Sum {
            input go: ();
            input item: u32;
            output total: u32;
            cell sum = 0;

            state Waiting { on (go) => Adding; }
            state Adding {
                on (item) { *sum += item; }
                on (closed item, total) => Done { total = *sum; }
            }
            state Done {}
        }

        connector Buffered {
            input go: ();
            input item: u32;
            output total: u32;
            item -> fifo(8) -> queued;
            (go, queued) -> Sum() -> total;
        }
    }
    let Buffered { go, item, total } = Buffered::new();
    feed(&item, [1, 2, 3]);
    drop(item);
    let result = ask(&total);
    feed(&go, [()]);
    assert_eq!(result.outcome(), Some(6));
    assert!(has_ended(&total));
}

#[test]
fn a_step_without_ports_runs_when_its_guard_holds() {
    reo! {
        automaton Collatz {
            input start: u64;
            output steps: u32;
            cell n: u64 = 1;
            cell count: u32 = 0;

            state Idle { on (start) => Busy { (*n, *count) = (start, 0); } }
            state Busy {
                on () if *n != 1 {
                    *n = if *n % 2 == 0 { *n / 2 } else { 3 * *n + 1 };
                    *count += 1;
                }
                on (steps) if *n == 1 => Idle { steps = *count; }
            }
        }
    }
    let Collatz { start, steps } = Collatz::new();
    assert_eq!([27, 1].map(|n| exchange(&start, n, &steps)), [Some(111), Some(0)]);
}

#[test]
fn parameters_are_in_scope_and_are_cloned_only_if_used_again() {
    reo! {
        automaton Fold(first: Unique, label: String, keep: impl Fn(&u32) -> bool) {
            input item: u32;
            output out: String;
            cell sum: Unique = first;
            cell text: String = label;

            state Only {
                on (item) if keep(item) { sum.0 += item; text.push('.'); }
                on (out) if keep(&sum.0) { out = format!("{label} {text} {}", sum.0); }
            }
        }
    }
    let Fold { item, out } = Fold::new(Unique(10), "sum".into(), |n| n % 2 == 0);
    feed(&item, [2, 4]);
    assert!(is_full(&item, 3));
    assert_eq!(out.try_recv().unwrap(), "sum sum.. 16");
}

#[test]
fn a_body_is_ordinary_rust() {
    reo! {
        automaton Ordinary {
            input r#in: Vec<i32>;
            input closed: i32;
            output low: Option<i32>;
            output rest: Vec<i32>;

            state Only {
                /// Its variables may have the names of ports that it does not list.
                on (r#in, low, rest) {
                    if r#in.is_empty() {
                        (low, rest) = (None, vec![-1]);
                        return;
                    }
                    r#in.sort_by_key(|closed| -closed);
                    low = r#in.pop();
                    rest = r#in;
                }
                on (closed) { unreachable!("{closed}") }
            }
        }
    }
    let ports = Ordinary::new();
    let step = |values| {
        let low = ask(&ports.low);
        let rest = exchange(&ports.r#in, values, &ports.rest);
        (low.outcome().unwrap(), rest.unwrap())
    };
    assert_eq!([vec![2, 1, 3], vec![]].map(step), [(Some(1), vec![3, 2]), (None, vec![-1])]);
}

#[test]
fn a_later_guard_sees_through_a_pass() {
    reo! {
        automaton Meter {
            input item: Unique;
            output out: Unique;
            output total: u32;
            cell sum: u32 = 0;

            state Only {
                on (item, out) { *sum += item.0; out = item; assert_ne!(format!("{item:?}"), ""); }
                on (total) { total = *sum; }
            }
        }

        connector Metered {
            input item: Unique;
            output out: Unique;
            output total: u32;
            item -> Meter() -> (metered, total);
            metered -> filter(|it: &Unique| it.0 > 5) -> out;
        }
    }
    let Metered { item, out, total } = Metered::new();
    feed(&item, [Unique(1)]);
    assert!(is_full(&item, Unique(100)));
    assert_eq!(exchange(&item, Unique(7), &out), Some(Unique(7)));
    assert_eq!(total.try_recv(), Ok(8));
}

#[test]
fn an_assignment_that_gives_another_value_is_no_pass() {
    reo! {
        automaton Changing {
            input item: Vec<u8>;
            input boxed: Box<u8>;
            output out: Vec<u8>;
            output shown: Box<dyn ToString + Send>;

            state Changed { on (item, out) => Shadowed { item.reverse(); out = item; } }
            state Shadowed { on (item, out) => Coerced { let item = item.repeat(2); out = item; } }
            state Coerced { on (boxed, shown) => Changed { shown = boxed; } }
        }
    }
    let Changing { item, boxed, out, shown } = Changing::new();
    assert_eq!(exchange(&item, vec![1, 2], &out), Some(vec![2, 1]));
    assert_eq!(exchange(&item, vec![1, 2], &out), Some(vec![1, 2, 1, 2]));
    assert_eq!(exchange(&boxed, Box::new(7), &shown).unwrap().to_string(), "7");
}

#[test]
fn a_copy_input_may_go_to_two_outputs() {
    reo! {
        automaton Fork<T: Copy> {
            input item: T;
            output left: T;
            output right: T;
            state Only { on (item, left, right) { left = item; right = item; } }
        }
    }
    let Fork { item, left, right } = Fork::new();
    let other = ask(&left);
    assert_eq!((exchange(&item, 3, &right), other.outcome()), (Some(3), Some(3)));
}

#[test]
fn an_input_that_no_body_names_needs_no_clone() {
    reo! {
        automaton CountLarge {
            input item: Unique;
            output count: u32;
            cell large: u32 = 0;

            state Only {
                on (item) if item.0 > 5 { *large += 1; }
                on (item);
                on (count) { count = *large; }
            }
        }

        connector Tapped {
            input item: Unique;
            output out: Unique;
            output count: u32;
            item -> fifo(4) -> out;
            item -> CountLarge() -> count;
        }
    }
    let Tapped { item, out, count } = Tapped::new();
    feed(&item, [9, 1, 7].map(Unique));
    assert_eq!(count.try_recv(), Ok(2));
    assert_eq!(out.try_iter().collect::<Vec<_>>(), [9, 1, 7].map(Unique));
}

reo! {
    automaton Running {
        input item: u8;
        output sum: u8;
        cell so_far: u8 = 0;

        state Only {
            on (item, sum) { *so_far = so_far.checked_add(item).expect("too much"); sum = *so_far; }
        }
    }
}

#[test]
fn a_body_runs_only_when_its_step_fires() {
    let Running { item, sum } = Running::new();
    assert!(is_full(&item, 50) && !offer(&item, 60).succeeded() && is_empty(&sum));
    assert_eq!(exchange(&item, 1, &sum), Some(1));
}

#[test]
fn a_panic_in_a_body_poisons_the_ports() {
    let Running { item, sum } = Running::new();
    assert_eq!(exchange(&item, 200, &sum), Some(200));
    assert!(catch_unwind(AssertUnwindSafe(|| exchange(&item, 200, &sum))).is_err());
    assert!(item.is_poisoned() && has_ended(&sum));
}

#[test]
fn a_body_binds_again_what_its_guard_has_matched() {
    fn code(number: u8) -> u8 {
        number + 100
    }
    reo_rt::reo! {
        automaton Sort(offset: u8) {
            input a: Result<String, Option<u8>>;
            output ok: String;
            output failed: Option<u8>;

            state Only {
                on (a, ok) if let Ok(x) = a && !x.is_empty() {
                    let Ok(x) = a else { unreachable!() };
                    ok = x;
                }
                // In a body, these names are the parameter, the function and the variant.
                on (a, failed) if let Err(Some(offset)) = a && *offset > 9 { failed = Some(offset); }
                on (a, failed) if let Err(Some(code)) = a && *code > 0 { failed = Some(code(0)); }
                on (a, failed) if let Err(None) = a { failed = None; }
            }
        }
    }
    let Sort { a, ok, failed } = Sort::new(7);
    let inputs = [Ok("text".to_owned()), Err(Some(10)), Err(Some(1)), Err(None)];
    std::thread::scope(|scope| {
        scope.spawn(|| a.send_all(inputs).unwrap());
        assert_eq!(ok.recv().unwrap(), "text");
        assert_eq!(failed.iter().take(3).collect::<Vec<_>>(), [Some(7), Some(100), None]);
    });
}

#[test]
fn a_name_that_a_guard_binds_may_be_an_item_in_the_body() {
    #[expect(non_upper_case_globals, reason = "only so can it be taken for a variable")]
    #[no_implicit_prelude]
    mod items {
        use ::std::format;
        use ::std::prelude::rust_2024::*;

        const two: usize = 2;

        fn size<T>(_: T) -> usize {
            size_of::<T>()
        }

        macro_rules! three {
            ($name:ident) => {
                let $name = 3;
            };
        }

        ::reo_rt::reo! {
            pub automaton Sizes {
                input a: Result<u8, usize>;
                output z: String;

                state Only {
                    on (a, z) if let Ok(size) = a && *size > 0 {
                        z = format!("{:?}", [[0_u16].map(size), [0_u64].map(size), [size(0_u32)]]);
                    }
                    on (a, z) if let Err(two) = *a { z = format!("{two} {:?}", [0; two]); }
                    on (a, z) if let Err(x) = a && *x > 2 { three!(x); z = x.to_string(); }
                }
            }
        }
    }
    let items::Sizes { a, z } = items::Sizes::new();
    std::thread::scope(|scope| {
        scope.spawn(|| a.send_all([Ok(1), Err(2), Err(9)]).unwrap());
        assert_eq!(z.iter().take(3).collect::<Vec<_>>(), ["[[2], [8], [4]]", "2 [0, 0]", "3"]);
    });
}
