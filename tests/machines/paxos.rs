//! Theorem 1 of the Paxos example, over seeded schedules.

#[path = "../../examples/paxos/agents.rs"]
mod agents;
#[path = "../../examples/paxos/group.rs"]
mod group;

use agents::Rule3e;
use group::{agree, run};

const SCHEDULES: u64 = 2000;

#[test]
fn all_proposals_that_win_have_one_value() {
    let (mut decided, mut contested) = (0, 0);
    for seed in 0..SCHEDULES {
        let wins = run(seed, Rule3e::Kept);
        assert!(agree(&wins), "seed {seed}: {wins:?}");
        decided += u64::from(!wins.is_empty());
        contested +=
            u64::from(wins.iter().any(|win| win.number.proposer != wins[0].number.proposer));
    }
    println!("a value won in {decided} schedules, and several proposers in {contested}");
    // The theorem says nothing about a schedule in which fewer than two proposals win.
    assert!(decided > SCHEDULES * 3 / 4, "a value won in only {decided} schedules");
    assert!(contested > SCHEDULES / 10, "several proposers won in only {contested} schedules");
}

#[test]
fn without_rule_3e_two_values_win() {
    assert!((0..SCHEDULES).any(|seed| !agree(&run(seed, Rule3e::Removed))));
}
