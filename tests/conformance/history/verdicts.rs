//! Histories that the model must reject, each beside a similar one that it must accept.

use crate::model::{Admission, Answer, Block, Call, Judge, Net};

const PORTS: [&str; 4] = ["a", "b", "x", "y"];

/// Reads calls such as `1..4 a 7 sent`, `2..3 x 7`, `5..6 x refused` and `7.. x blocked`: the times,
/// the port, a value that is sent or received, and any other answer. A `~` before the port marks a
/// future of a handle for tasks.
fn allows(wiring: &str, history: &str) -> bool {
    let words: Vec<_> = wiring.split(|c: char| !c.is_alphanumeric()).collect();
    let used = |ports: &[&str]| -> Vec<String> {
        ports.iter().filter(|port| words.contains(port)).map(|port| port.to_string()).collect()
    };
    judge(&Net::new(&used(&PORTS[..2]), &used(&PORTS[2..]), wiring), history)
}

/// The same for a topic with an input `a`. `ps joined` gives the output `ps[0].x`.
fn topic_allows(history: &str) -> bool {
    let (inputs, nodes, outputs) = (Vec::new(), Vec::new(), vec!["x".to_owned()]);
    let block =
        Block { field: "ps", inputs, outputs, nodes, wiring: "a -> fifo1() -> x;", varies: false };
    judge(&Net::with_parties(&["a".to_owned()], &[], "", &[block]), history)
}

fn judge(net: &Net, history: &str) -> bool {
    let calls = history.split(", ").map(|call| {
        let words: Vec<_> = call.split_whitespace().collect();
        let (invoked, returned) = words[0].split_once("..").unwrap();
        let answer = match *words.last().unwrap() {
            "sent" => Answer::Sent,
            "refused" => Answer::Refused,
            "disconnected" => Answer::Disconnected,
            "withdrawn" => Answer::Withdrawn,
            "closed" => Answer::Closed,
            "blocked" => Answer::Blocked,
            "joined" => Answer::Join(0, Admission::Joined),
            "shut-out" => Answer::Join(0, Admission::Closed),
            "too-late" => Answer::Join(0, Admission::Disconnected),
            number => Answer::Received(number.parse().unwrap()),
        };
        Call {
            port: net
                .names
                .iter()
                .position(|port| words[1].trim_start_matches('~') == port)
                .unwrap(),
            is_shy: words[1].starts_with('~'),
            sends: (words.len() == 4).then(|| words[2].parse().unwrap()),
            answer,
            invoked: invoked.parse().unwrap(),
            returned: if returned.is_empty() { u64::MAX } else { returned.parse().unwrap() },
        }
    });
    Judge::new(net).check(calls).is_ok()
}

const QUEUE: &str = "a -> fifo(2) -> x;";
const ROW: &str = "a -> fifo1() -> fifo1() -> x;";

#[test]
fn only_sends_that_overlap_may_change_places() {
    assert!(allows(QUEUE, "1..3 a 1 sent, 2..4 a 2 sent, 5..6 x 2, 7..8 x 1"));
    assert!(!allows(QUEUE, "1..2 a 1 sent, 3..4 a 2 sent, 5..6 x 2, 7..8 x 1"));
}

#[test]
fn a_value_arrives_once_and_not_before_it_is_sent() {
    assert!(allows(QUEUE, "1..3 x 1, 2..4 a 1 sent"));
    assert!(!allows(QUEUE, "1..2 x 1, 3..4 a 1 sent"));
    assert!(!allows(QUEUE, "1..6 a 1 sent, 2..4 x 1, 3..5 x 1"));
    assert!(!allows(QUEUE, "1..4 a 1 refused, 2..3 x 1"));
}

#[test]
fn empty_needs_a_moment_with_no_value_on_its_way() {
    assert!(allows(ROW, "1..3 a 1 sent, 2..4 x refused"));
    assert!(!allows(ROW, "1..2 a 1 sent, 3..4 x refused"));
    // The first receive has yet to move the second value up.
    let full = "1..2 a 1 sent, 3..4 a 2 sent";
    assert!(!allows(ROW, &format!("{full}, 5..8 x 1, 6..7 x refused")));
}

#[test]
fn full_needs_a_moment_with_no_room_on_its_way() {
    let full = "1..2 a 1 sent, 3..4 a 2 sent";
    assert!(allows(ROW, &format!("{full}, 5..7 x 1, 6..8 a 3 refused")));
    assert!(!allows(ROW, &format!("{full}, 5..6 x 1, 7..8 a 3 refused")));
}

#[test]
fn half_a_step_is_never_seen() {
    let fork = "a -> fifo1() -> x; a -> fifo1() -> y;";
    assert!(allows(fork, "1..6 a 1 sent, 2..3 y refused, 4..5 x 1"));
    assert!(!allows(fork, "1..6 a 1 sent, 2..3 x 1, 4..5 y refused"));
}

#[test]
fn the_steps_of_a_call_fire_before_a_later_call_arrives() {
    let shortcut = "a -> fifo1() -> fifo1() -> m; b -> m -> fifo(2) -> x;";
    assert!(allows(shortcut, "1..3 a 1 sent, 2..4 b 2 sent, 5..6 x 2"));
    assert!(!allows(shortcut, "1..2 a 1 sent, 3..4 b 2 sent, 5..6 x 2"));
}

#[test]
fn the_steps_of_calls_that_overlap_may_interleave() {
    // `y` shows that 1 was sent before 2, and yet 2 gets ahead.
    let shortcut = "a -> fifo1() -> y; a -> fifo1() -> m; b -> m -> fifo(2) -> x;";
    assert!(allows(shortcut, "1..6 a 1 sent, 2..3 y 1, 4..5 b 2 sent, 7..8 x 2"));
    assert!(!allows(shortcut, "1..4 a 1 sent, 2..3 y 1, 5..6 b 2 sent, 7..8 x 2"));
}

#[test]
fn lossy_drops_only_where_there_is_no_room() {
    let lossy = "a -> lossy() -> fifo1() -> x;";
    assert!(allows(lossy, "1..2 a 1 sent, 3..5 x 1, 4..6 a 2 sent, 7..8 x refused"));
    assert!(!allows(lossy, "1..2 a 1 sent, 3..4 x 1, 5..6 a 2 sent, 7..8 x refused"));
}

#[test]
fn priority_takes_a_later_input_only_where_the_first_has_nothing() {
    let priority = "a -> fifo1() -> p; b -> fifo1() -> q; (p, q) -> priority() -> x;";
    assert!(allows(priority, "1..2 b 2 sent, 3..5 a 1 sent, 4..6 x 2"));
    assert!(!allows(priority, "1..2 b 2 sent, 3..4 a 1 sent, 5..6 x 2"));
}

#[test]
fn disconnected_is_not_early() {
    assert!(allows(ROW, "1..2 a 1 sent, 3..4 a closed, 5..7 x disconnected, 6..8 x 1"));
    assert!(!allows(ROW, "1..2 a 1 sent, 3..4 a closed, 5..6 x disconnected, 7..8 x 1"));
    assert!(!allows(ROW, "1..2 a 1 disconnected, 3..4 x closed"));
}

#[test]
fn disconnected_is_not_late() {
    assert!(allows(ROW, "1..3 a closed, 2..4 x refused"));
    assert!(!allows(ROW, "1..2 a closed, 3..4 x refused"));
    assert!(allows(ROW, "1..3 x closed, 2..4 a 1 sent"));
    assert!(!allows(ROW, "1..2 x closed, 3..4 a 1 sent"));
}

#[test]
fn a_close_is_one_event() {
    let merge = "a -> fifo1() -> x; b -> fifo1() -> x;";
    assert!(allows(merge, "1..6 x closed, 2..3 a 1 sent, 4..5 b 2 disconnected"));
    assert!(!allows(merge, "1..6 x closed, 2..3 a 1 disconnected, 4..5 b 2 sent"));
}

#[test]
fn a_router_feeds_no_queue_that_is_cut_off() {
    let router = "a -> router() -> (p, q); p -> fifo1() -> x; q -> fifo1() -> y;";
    assert!(allows(router, "1..3 x closed, 2..4 a 1 sent, 5..6 y refused"));
    assert!(!allows(router, "1..2 x closed, 3..4 a 1 sent, 5..6 y refused"));
}

#[test]
fn a_call_stays_blocked_only_where_it_cannot_end() {
    assert!(allows(ROW, "1.. x blocked, 2..3 a 1 sent, 4..5 x 1"));
    assert!(!allows(ROW, "1.. x blocked, 2..3 a 1 sent"));
    assert!(!allows(ROW, "1.. x blocked, 2..3 a closed"));
}

#[test]
fn what_is_withdrawn_has_had_no_effect() {
    assert!(allows(QUEUE, "1..2 a 1 withdrawn, 3..4 x refused"));
    assert!(!allows(QUEUE, "1..4 a 1 withdrawn, 2..3 x 1"));
    assert!(allows(QUEUE, "1..2 a 1 sent, 3..4 x withdrawn, 5..6 x 1"));
    assert!(!allows(QUEUE, "1..2 a 1 sent, 3..4 x withdrawn, 5..6 x refused"));
}

#[test]
fn a_future_may_be_slow_to_take_its_step_but_must_not_sleep_through_it() {
    assert!(allows(QUEUE, "1..8 ~x 2, 2..3 a 1 sent, 4..5 x 1, 6..7 a 2 sent"));
    assert!(!allows(QUEUE, "1.. ~x blocked, 2..5 ~x withdrawn, 3..4 a 1 sent"));
}

#[test]
fn a_party_hears_what_is_sent_after_its_join_and_nothing_from_before() {
    assert!(topic_allows("1..3 a 1 sent, 2..4 ps joined, 5..6 ps[0].x 1"));
    assert!(!topic_allows("1..2 a 1 sent, 3..4 ps joined, 5..6 ps[0].x 1"));
    assert!(topic_allows("1..3 ps joined, 2..4 a 1 sent, 5..6 ps[0].x refused"));
    assert!(!topic_allows("1..2 ps joined, 3..4 a 1 sent, 5..6 ps[0].x refused"));
}

#[test]
fn a_party_that_has_left_holds_nobody_up_and_disconnects_nobody() {
    let full = "1..2 ps joined, 3..4 a 1 sent";
    assert!(topic_allows(&format!("{full}, 5..7 ps[0].x closed, 6..8 a 2 refused")));
    assert!(!topic_allows(&format!("{full}, 5..6 ps[0].x closed, 7..8 a 2 refused")));
    assert!(!topic_allows(&format!("{full}, 5..6 ps[0].x closed, 7..8 a 2 disconnected")));
}

#[test]
fn a_join_fails_neither_early_nor_late() {
    assert!(topic_allows("1..3 ps shut-out, 2..4 ps closed"));
    assert!(!topic_allows("1..2 ps shut-out, 3..4 ps closed"));
    assert!(!topic_allows("1..2 ps closed, 3..4 ps joined"));
    assert!(topic_allows("1..3 ps too-late, 2..4 a closed"));
    assert!(!topic_allows("1..2 ps too-late, 3..4 a closed"));
    assert!(!topic_allows("1..2 a closed, 3..4 ps joined"));
}
