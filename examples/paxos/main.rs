//! Single-decree Paxos: several proposals may win, but all have one value. Without the rule that
//! makes a proposer adopt an earlier value, they do not.

mod agents;
mod group;

use agents::Rule3e;

fn main() {
    const SCHEDULES: u64 = 200;
    for (title, rule) in [("Paxos", Rule3e::Kept), ("Without rule 3.e", Rule3e::Removed)] {
        let runs: Vec<_> = (0..SCHEDULES).map(|seed| group::run(seed, rule)).collect();
        let decided = runs.iter().filter(|wins| !wins.is_empty()).count();
        let broken: Vec<_> = runs.iter().filter(|wins| !group::agree(wins)).collect();
        println!(
            "{title}: a value won in {decided} of {SCHEDULES} schedules, and two did in {}",
            broken.len()
        );
        for win in broken.first().into_iter().copied().flatten() {
            println!(
                "  {:?} won in round {} of agent {}",
                win.value, win.number.round, win.number.proposer
            );
        }
    }
}
