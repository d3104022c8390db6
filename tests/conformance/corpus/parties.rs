//! Connectors whose parties come and go.

use super::{Case, Composition, names};
use crate::model::Block;
use crate::ports::{Port, Ports};

/// Compiles each `Name(inputs => outputs) [field: Party(inputs => outputs; nodes) { wiring } …] { wiring }`
/// twice, and lists them all in a function `cases`. The lazy one has two wirings for each block, which
/// are the same but for their place in the text.
macro_rules! parties {
    ($($(#[$option:meta])? $name:ident($($input:ident),* => $($output:ident),*) [$($field:ident: $party:ident($($own_input:ident),* => $($own_output:ident),* $(; $($node:ident),*)?) { $($block:tt)* })*] { $($wiring:tt)* })*) => {
        pub fn cases() -> Vec<Case> {
            vec![$({
                macro_rules! build {
                    ($way:ident) => {
                        || {
                            let connector = $way::$name::new();
                            let mut ports = Ports::new([$(connector.$input),*], [$(connector.$output),*]);
                            $(
                                let own: fn($way::$party) -> Ports = |it| Ports::new([$(it.$own_input),*], [$(it.$own_output),*]);
                                ports.all.push(Port::Joiner(Box::new((connector.$field, own))));
                            )*
                            ports
                        }
                    };
                }

                mod composed {
                    use crate::values::*;
                    reo_rt::reo! {
                        $(#[$option])?
                        pub connector $name {
                            $(input $input: Value;)* $(output $output: Value;)*
                            $(party $field: $party(_variant: usize) {
                                $(input $own_input: Value;)* $(output $own_output: Value;)* $($(let $node;)*)?
                                $($block)*
                            })*
                            $($wiring)*
                        }
                    }
                }

                mod lazy {
                    use crate::values::*;
                    reo_rt::reo! {
                        $(#[$option])?
                        #[reo(lazy)]
                        pub connector $name {
                            $(input $input: Value;)* $(output $output: Value;)*
                            $(party $field: $party(variant: usize) {
                                $(input $own_input: Value;)* $(output $own_output: Value;)* $($(let $node;)*)?
                                if variant == 0 { $($block)* } else { $($block)* }
                            })*
                            $($wiring)*
                        }
                    }
                }

                Case {
                    blocks: vec![$(Block {
                        field: stringify!($field),
                        inputs: names(stringify!($($own_input)*)),
                        outputs: names(stringify!($($own_output)*)),
                        nodes: names(stringify!($($($node)*)?)),
                        wiring: stringify!($($block)*),
                        varies: false,
                    }),*],
                    ..Case::new(
                        stringify!($name),
                        [stringify!($($input)*), stringify!($($output)*), stringify!($($wiring)*)],
                        &[],
                        &[(Composition::Macro, build!(composed)), (Composition::Lazy, build!(lazy))],
                    )
                }
            }),*]
        }
    };
}

parties! {
    // A shared node is a broadcast to the parties, and a merge of them.
    Topic(a => ) [ps: P( => x) { a -> fifo(2) -> x; }] {}
    Crowd(a => y) [ps: P( => x) { m -> filter(most) -> x; }] { a -> fifo(2) -> m -> overwrite(1) -> y; }
    Gossip(a => y) [ps: P( => x) { a -> lossy() -> x; }] { a -> detachable() -> fifo1() -> y; }
    Inbox( => y, z) [ps: P(b => ) { b -> fifo(2) -> m; }] { m -> fifo1() -> y; repeat(value(3)) -> z; }
    #[reo(parallel)]
    Chat( => ) [ps: P(b => x) { b -> fifo1() -> map(next) -> room; room -> overwrite(2) -> x; }] {}
    // Each of these ports is in a region of its own. None may take what another has seen overwritten.
    Overwritten(a => ) [ps: P( => x) { a -> overwrite(1) -> x; }] {}
    Sifted(a => ) [ps: P( => x) { a -> filter(most) -> overwrite(2) -> x; }] {}
    Backed(a => ) [ps: P( => x) { m -> map(next) -> overwrite(1) -> x; }] { a -> fifo(2) -> m; }
    Bridge(a => y) [ps: P(b => ) { b -> drain(); m -> fifo1() -> y; }] { a -> fifo1() -> m; }
    Greeting(a => ) [ps: P( => x) { a -> fifo_from(2, [value(4)]) -> scan(0, total) -> x; }] {}

    // The hubs, alone and in tuples.
    Merged(a => y) [ps: P(b => )  {}] { (a, ps.b) -> merge() -> fifo1() -> y; }
    Ranked(a, c => y) [ps: P(b => ; p) { b -> fifo1() -> p; }] { (a, ps.p, c) -> priority() -> y; }
    Copied(a => y) [ps: P( => x)  {}] { a -> fifo1() -> replicate() -> (ps.x, y); }
    Dealt(a, c => y) [ps: P( => x)  {}] { a -> fifo(2) -> router() -> ps.x; c -> y; }
    Spilt(a => y) [ps: P( => x; p) { p -> fifo1() -> x; }] { a -> router() -> (q, ps.p); q -> fifo1() -> y; }
    Gathered( => y) [ps: P(b => ; p) { b -> fifo1() -> p; }] { ps.p -> gather() -> map(next) -> y; }
    Polled(a => y) [ps: P(b => ) {}] { a -> fifo1() -> q; (q, ps.b) -> gather() -> filter(most) -> map(next) -> y; }
    Phaser( => ) [ps: P(b => ) {}] { ps.b -> sync_drain(); }
    Paced(a => y) [ps: P(b => ) {}] { a -> fifo(2) -> y; (y, ps.b) -> sync_drain(); }
    Drained(a => ) [ps: P(b => ; p) { b -> fifo1() -> p; }] { (a, ps.p) -> async_drain(); }
    Latest(a => ) [ps: P( => x) {}] { a -> variable() -> router() -> ps.x; }

    // Parties with several arrows, which go one by one.
    Pool(a => y, z) [ps: P(b => x; p, q) { p -> fifo1() -> x; b -> fifo1() -> q; }] {
        a -> fifo(2) -> router() -> ps.p;
        ps.q -> fifo1() -> y;
        repeat(value(3)) -> z;
    }
    Stages(a => y, z) [ps: P(b => ; p, q) { p -> fifo1() -> q -> m; (q, b) -> sync_drain(); }] {
        a -> router() -> ps.p;
        m -> y;
        repeat(value(3)) -> z;
    }
    Scatter(a => y) [ps: P(b => ; p) { (a, b) -> zip() -> map(next) -> p; }] { ps.p -> gather() -> map(next) -> y; }
    Twice(a => ) [ps: P( => x; p, q) { a -> p; a -> map_ref(peek) -> q; (p, q) -> zip() -> map(next) -> x; }] {}
    Loose(a => ) [ps: P( => x, w; p) { a -> p; p -> detachable() -> x; p -> detachable() -> fifo1() -> w; }] {}
    Tight(a => ) [ps: P( => x, w; p) { a -> p; p -> fifo(2) -> x; p -> overwrite(1) -> w; }] {}
    Steered(a => ) [ps: P( => x, w) { a -> fifo1() -> route(pick) -> (x, w); }] {}
    Echo( => y) [ps: P(b => x; p) { b -> fifo(2) -> p -> x; p -> y; }] {}

    // Two kinds of party.
    Market( => ) [ps: P(b => ; p) { b -> fifo1() -> p; } qs: Q( => x) {}] { ps.p -> fifo1() -> router() -> qs.x; }
    Forum( => ) [ps: P(b => ) { b -> m; } qs: Q( => x) { m -> fifo1() -> x; }] {}
    Couples(a => ) [ps: P(b => ; p) { (a, b) -> zip() -> p; } qs: Q( => x) { a -> x; }] { (ps.p, qs.x) -> sync_drain(); }
}
