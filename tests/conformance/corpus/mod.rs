//! The connectors under test. The compiler and the model read the same text.

use crate::model::{Block, Net, Verdict};
use crate::ports::Ports;

/// Compiles each `Name(inputs => outputs) allow(checks) { wiring }` in every way, and lists them all in
/// a function `cases`.
macro_rules! corpus {
    ($($(#[$option:meta])? $name:ident($($input:ident),* => $($output:ident),*) $(allow($($check:ident),*))? { $($wiring:tt)* })*) => {
        mod composed {
            use crate::values::*;
            $(reo_rt::reo! {
                $(#[$option])?
                $(#[reo(allow($($check),*))])?
                #[cfg_attr(feature = "remote", reo(remote))]
                pub connector $name { $(input $input: Value;)* $(output $output: Value;)* $($wiring)* }
            })*
        }

        mod lazy {
            use crate::values::*;
            $(reo_rt::reo! {
                $(#[$option])?
                #[reo(lazy $(, allow($($check),*))?)]
                pub connector $name { $(input $input: Value;)* $(output $output: Value;)* $($wiring)* }
            })*
        }

        /// The macro cannot know the wiring, and writes its routines from sample sizes.
        mod sized {
            use crate::values::*;
            $(reo_rt::reo! {
                $(#[$option])?
                pub connector $name(size: usize) { $(input $input: Value;)* $(output $output: Value;)* if size > 0 { $($wiring)* } }
            })*
        }

        pub fn cases() -> Vec<super::Case> {
            vec![$(super::Case::new(
                stringify!($name),
                [stringify!($($input)*), stringify!($($output)*), stringify!($($wiring)*)],
                &[$($(stringify!($check)),*)?],
                &[
                    (super::Composition::Macro, || ports!(composed::$name::new(), [$($input)*], [$($output)*])),
                    (super::Composition::Lazy, || ports!(lazy::$name::new(), [$($input)*], [$($output)*])),
                    (super::Composition::RunTimeSize, || ports!(sized::$name::new(1), [$($input)*], [$($output)*])),
                    #[cfg(feature = "remote")]
                    (super::Composition::Hosted, || {
                        crate::hosted::host(composed::$name::new(), &[$(|it| &it.$input),*], &[$(|it| &it.$output),*])
                    }),
                ],
            )),*]
        }
    };
}

macro_rules! ports {
    ($connector:expr, [$($input:ident)*], [$($output:ident)*]) => {{
        let connector = $connector;
        crate::ports::Ports::new([$(connector.$input),*], [$(connector.$output),*])
    }};
}

mod families;
mod generated;
mod generator;
pub mod parties;
pub mod regions;
mod textbook;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Composition {
    Macro,
    Lazy,
    RunTimeSize,
    #[cfg(feature = "remote")]
    Hosted,
}

type Builds = &'static [(Composition, fn() -> Ports)];

pub struct Case {
    pub name: &'static str,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub wiring: String,
    blocks: Vec<Block>,
    /// The checks that it turns off.
    allows: &'static [&'static str],
    pub builds: Builds,
}

impl Case {
    fn new(
        name: &'static str,
        [inputs, outputs, wiring]: [&str; 3],
        allows: &'static [&'static str],
        builds: Builds,
    ) -> Case {
        Case {
            name,
            inputs: names(inputs),
            outputs: names(outputs),
            wiring: wiring.to_owned(),
            blocks: Vec::new(),
            allows,
            builds,
        }
    }

    pub fn net(&self) -> Net {
        self.net_of(Composition::Macro)
    }

    /// It differs only in what is known of parties that are yet to come.
    pub fn net_of(&self, composition: Composition) -> Net {
        let varies = composition == Composition::Lazy;
        let blocks: Vec<_> = self.blocks.iter().map(|it| Block { varies, ..it.clone() }).collect();
        Net::with_parties(&self.inputs, &self.outputs, &self.wiring, &blocks)
    }

    /// Its wiring and that of its blocks, on one line.
    pub fn text(&self) -> String {
        let blocks =
            self.blocks.iter().map(|it| format!("party {} {{ {} }} ", it.field, it.wiring));
        let text = blocks.collect::<String>() + &self.wiring;
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

fn names(list: &str) -> Vec<String> {
    list.split_whitespace().map(str::to_owned).collect()
}

/// Those without parties.
pub fn all() -> Vec<Case> {
    let lists = [textbook::cases(), families::cases(), regions::cases(), generated::cases()];
    lists.into_iter().flatten().collect()
}

/// The corpus compiles, so this shows that the compiler's checks raise no false alarm on it.
#[test]
fn connectors_turn_off_only_the_checks_that_they_fail() {
    for case in all() {
        let verdict = Verdict::of(&case.net());
        assert_eq!(case.allows, verdict.allowances(), "{}", case.name);
        assert!(!verdict.endless, "{} can run for ever", case.name);
    }
}
