//! `CIRCUIT_DOT` and `AUTOMATON_DOT`.

use std::io::Write;
use std::process::{Command, Stdio};

use reo_rt::{connectors, reo};

const WIDTH: usize = 5;

fn has(_: &'static str) -> impl Fn(&u8) -> bool {
    |_| true
}

reo! {
    use reo_rt::connectors::Gather;

    connector Alternator<T> {
        input a: T;
        input b: T;
        output out: T;

        (a, b) -> sync_drain();
        a -> out;
        b -> fifo1() -> out;
    }

    connector Hostile {
        input r#in: u8;
        output graph: u8;

        r#in -> filter(has("\"]; \\N &lt; <b>")) -> lossy() -> graph;
    }

    connector Sum(n: usize, weigh: impl Fn(u8) -> u8) {
        input terms[n]: u8;
        output sum: u8;

        terms -> Gather(n) -> map(|terms| terms.into_iter().map(&weigh).sum()) -> sum;
    }

    connector Constant {
        input a[WIDTH]: u8;
        output b: u8;

        a -> b;
    }

    connector NeedsFour(n: usize) {
        input a[n]: u8;

        a -> async_drain();
        a[3] -> drain();
    }

    connector Buffers(n: usize) {
        input a[n]: u8;
        output b[n]: u8;

        for i in 0..n {
            a[i] -> fifo1() -> b[i];
        }
    }
    connector Buffers12 = Buffers(12);
    connector Buffers100 = Buffers(100);

    connector Queue(capacity: usize) {
        input a: u8;
        output b: u8;

        a -> fifo(capacity) -> b;
    }

    connector Unbounded {
        input a: u8;
        output b: u8;

        a -> unbounded() -> b;
    }

    automaton Turnstile {
        input coin: ();
        input push: ();

        state Locked {
            on (coin) => Unlocked;
        }
        state Unlocked {
            on (push) => Locked;
        }
    }
}

fn arrows(dot: &str) -> Vec<&str> {
    dot.lines().map(str::trim).filter(|line| line.split(' ').nth(1) == Some("->")).collect()
}

#[track_caller]
fn assert_shows(dot: &str, text: &str) {
    assert!(dot.contains(text), "no `{text}` in:\n{dot}");
}

#[test]
fn a_circuit_has_one_vertex_for_a_port_and_its_node() {
    let dot = Alternator::<()>::CIRCUIT_DOT;
    for (vertex, port) in ["a", "b", "out"].iter().enumerate() {
        let look = "shape=ellipse, style=filled, fillcolor=white";
        assert_shows(dot, &format!("v{vertex} [{look}, label=\"{port}\"]"));
    }
    assert_shows(dot, "v3 [shape=box, width=0.02");
    assert_shows(dot, "v4 [shape=box, width=0.45");
    let mut arrows = arrows(dot);
    arrows.sort_unstable();
    assert_eq!(
        arrows,
        [
            "v0 -> v2",
            "v0 -> v3 [headport=n]",
            "v1 -> v3 [headport=s]",
            "v1 -> v4 [arrowhead=none]",
            "v4 -> v2"
        ]
    );
}

#[test]
fn an_automaton_has_no_hidden_node_in_its_constraints() {
    let dot = Alternator::<()>::AUTOMATON_DOT;
    let expected = [
        "start -> s0",
        r#"s0 -> s1 [label="{a, b, out}\nout = a\nm1' = b"]"#,
        r#"s1 -> s0 [label="{out}\nout = m1"]"#,
    ];
    assert_eq!(arrows(dot), expected);
    assert_shows(dot, "m1: fifo1() from b to out");
}

#[test]
fn the_manual_shows_that_automaton() {
    assert_shows(
        &include_str!("../../docs/pictures.md").replace('\r', ""),
        Alternator::<()>::AUTOMATON_DOT,
    );
}

#[test]
fn a_users_automaton_shows_the_names_of_its_ports_and_states() {
    assert_shows(Turnstile::CIRCUIT_DOT, r#"headlabel="push""#);
    assert_shows(Turnstile::AUTOMATON_DOT, r#"s0 [label="m1: Locked"]"#);
    assert_shows(Turnstile::AUTOMATON_DOT, r#"s1 [label="m1: Unlocked"]"#);
}

#[test]
fn lossy_is_dashed() {
    assert_eq!(Hostile::CIRCUIT_DOT.matches("style=dashed").count(), 2);
}

#[test]
fn code_stays_text() {
    for dot in [Hostile::CIRCUIT_DOT, Hostile::AUTOMATON_DOT] {
        assert_shows(dot, r#"has(\"\\\"]; \\\\N &amp;lt; <b>\")"#);
    }
    assert_shows(Hostile::CIRCUIT_DOT, r#"label="in""#);
    assert_eq!(Hostile::new().r#in.try_send(1), Ok(()));
}

#[test]
fn sizes_of_the_run_time_are_sampled_and_named() {
    assert_shows(Sum::CIRCUIT_DOT, r#""The circuit of Sum, for the sample n = 3""#);
    assert_eq!(Sum::CIRCUIT_DOT.matches("shape=box, width").count(), 3);
    assert_shows(Sum::AUTOMATON_DOT, r#""The automaton of Sum, for the sample n = 2""#);
    assert_shows(Constant::CIRCUIT_DOT, "for the sample WIDTH = 3\"");
    assert_eq!(Constant::new().a.len(), WIDTH);
    assert_shows(NeedsFour::CIRCUIT_DOT, "for the sample n = 4\"");
}

#[test]
fn only_the_automaton_needs_a_sample_of_a_capacity() {
    assert_shows(Queue::CIRCUIT_DOT, r#""The circuit of Queue""#);
    assert_shows(Queue::CIRCUIT_DOT, "fifo(capacity)");
    assert_shows(Queue::AUTOMATON_DOT, "for the sample capacity = 2\"");
    assert_shows(Queue::AUTOMATON_DOT, r#"s2 [label="m1: 2"]"#);
}

#[test]
fn a_picture_past_its_limit_says_so() {
    assert_eq!(arrows(Buffers12::CIRCUIT_DOT).len(), 24);
    for (dot, reason) in [
        (Buffers12::AUTOMATON_DOT, "it has too many states or transitions"),
        (Buffers100::CIRCUIT_DOT, "it has 300 parts, and the limit is 200"),
        (Unbounded::AUTOMATON_DOT, "unbounded() has infinitely many states"),
    ] {
        assert_shows(dot, &format!("is not drawn: {reason}"));
        assert!(arrows(dot).is_empty());
    }
}

#[test]
#[ignore = "needs Graphviz's `dot`"]
fn graphviz_accepts_the_text() {
    let render = |text: &str| {
        let mut dot = Command::new("dot");
        dot.arg("-Tsvg").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut dot = dot.spawn().unwrap();
        dot.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        let output = dot.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?} for:\n{text}");
        String::from_utf8(output.stdout).unwrap()
    };
    macro_rules! both {
        ($($name:ty),*) => { [$(<$name>::CIRCUIT_DOT, <$name>::AUTOMATON_DOT),*] };
    }
    for text in both![Hostile] {
        assert_shows(&render(text), r"has(&quot;\&quot;]; \\N &amp;lt; &lt;b&gt;&quot;)");
    }
    let others = both![
        Alternator<()>, Sum, NeedsFour, Buffers100, Queue, Turnstile, connectors::Lock,
        connectors::Scatter<()>, connectors::OrderedMap<(), ()>, connectors::Batch<()>
    ];
    for text in others {
        assert_shows(&render(text), "</svg>");
    }
}
