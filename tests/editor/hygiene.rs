//! Definitions in awkward surroundings do what they say.

#[path = "fixtures/fragments.rs"]
mod fragments;
#[path = "fixtures/switched.rs"]
mod switched;

use reo_rt::{Receiver, Sender, reo};

fn through<T: Send + 'static, U: Send + 'static>(a: &Sender<T>, b: &Receiver<U>, value: T) -> U {
    assert!(a.try_send(value).is_ok());
    b.try_recv().unwrap()
}

#[test]
fn fragments_keep_their_meaning() {
    let fragments::Scaled { left, right } = fragments::Scaled::new(1);
    let _: &[Sender<u32>; 6] = &left;
    assert_eq!(through(&left[5], &right, 10), 31);
}

#[test]
fn fragments_keep_their_meaning_through_a_use() {
    reo! {
        use fragments::Scaled;

        connector Imported = Scaled(2);
    }
    let Imported { left, right } = Imported::new();
    let _: &[Sender<u32>; 6] = &left;
    assert_eq!(through(&left[0], &right, 10), 32);
}

#[test]
fn statement_fragments_keep_their_meaning() {
    reo! {
        use fragments::{Ended, Equations, Unended};

        connector Buffered {
            input a[3]: u32;
            output b[3]: u32;

            a[0] -> Ended(1) -> fifo1() -> b[0];
            a[1] -> Unended() -> fifo1() -> b[1];
            a[2] -> Equations() -> fifo1() -> b[2];
        }
    }
    let Buffered { a, b } = Buffered::new();
    let run = |at: usize| [1, 2, 3].map(|value| through(&a[at], &b[at], value));
    assert_eq!([0, 1, 2].map(run), [[1, 4, 10], [2, 6, 12], [1, 3, 6]]);

    let fragments::Closure { a, b } = fragments::Closure::new();
    assert_eq!([1, 2].map(|value| through(&a, &b, value)), [0, 6]);
    let fragments::Passed { a, b } = fragments::Passed::new();
    assert_eq!(through(&a, &b, 5), 5);
}

#[test]
fn one_macro_may_write_equal_definitions_in_two_modules() {
    let (first, second) = (fragments::first::Twin::new(), fragments::second::Twin::new());
    assert_eq!((through(&first.a, &first.b, 1), through(&second.a, &second.b, 2)), (1, 2));
}

#[test]
fn cfg_picks_definitions_ports_and_statements() {
    reo! {
        #[cfg(any())]
        use nowhere::Switched;
        #[cfg(not(any()))]
        use switched::Switched;

        connector Imported = Switched();
    }
    let switched::Switched { a, b } = switched::Switched::new();
    assert_eq!(through(&a, &b, 1), 2);
    let Imported { a, b } = Imported::new();
    assert_eq!(through(&a, &b, 2), 4);
}

#[test]
fn a_raw_identifier_is_the_same_name() {
    reo! {
        connector r#Raw<r#T>(r#type: usize) {
            input r#in[r#type]: T;
            output r#out: r#T;

            for r#loop in 0..r#type {
                r#in[r#loop] -> r#fifo(r#loop + 1) -> r#match;
            }
            r#match -> out;
        }
    }
    let Raw { r#in, out } = Raw::new(2);
    assert_eq!(through(&r#in[1], &out, 'x'), 'x');
}

#[test]
fn the_words_of_the_language_may_be_names() {
    reo! {
        connector Words(when: usize) {
            input input: u8;
            output output: u8;

            input -> connector -> fifo(when) -> state;
            state -> output;
        }
    }
    let Words { input, output } = Words::new(1);
    assert_eq!(through(&input, &output, 7), 7);
}

#[test]
fn a_lifetime_parameter_is_taken_to_be_static() {
    reo! {
        connector Texts<'a> {
            input a: &'a str;
            output b: &'a str;

            a -> fifo1() -> b;
        }
    }
    let Texts { a, b } = Texts::new();
    assert_eq!(through(&a, &b, "text"), "text");
}

#[cfg(feature = "remote")]
#[forbid(deprecated)]
#[test]
fn a_deprecated_port_is_no_use_of_itself() {
    #[no_implicit_prelude]
    mod bare {
        macro_rules! define {
            ($name:ident($capacity:ident)) => {
                ::reo_rt::reo! {
                    #[reo(remote)]
                    pub connector $name<T>($capacity: usize) {
                        input a: T;
                        #[deprecated]
                        input old: T;
                        output b: T;

                        (a, old) -> fifo($capacity) -> b;
                    }
                }
            };
        }
        define!(Merged(capacity));
    }
    let merged = bare::Merged::new(1);
    assert_eq!(through(&merged.a, &merged.b, 1_u8), 1);
}
