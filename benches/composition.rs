//! Composes the nine families in the two ways of Jongmans, Kappé and Arbab, and as `reo!` does.
//!
//! `cargo bench --bench composition` prints a table; further arguments pick families by name.

#[path = "../reo-automata/tests/algebra/nets/circuit.rs"]
mod circuit;
#[path = "../reo-automata/tests/algebra/nets/families.rs"]
mod families;

use std::time::{Duration, Instant};

use reo_automata::algebra::{
    Automaton, Budget, Independent, OverBudget, automaton_by_automaton, state_by_state,
};
use reo_automata::verify::{Verdict, Vocabulary};

const SIZES: [usize; 6] = [2, 4, 8, 16, 32, 64];

/// What one composition may take: about a second, and some hundred megabytes.
const BUDGET: Budget = Budget::new(5_000_000);

type Method = fn(&[Automaton]) -> Result<Automaton, OverBudget>;

fn by_automaton(factors: &[Automaton]) -> Result<Automaton, OverBudget> {
    automaton_by_automaton(factors, &mut { BUDGET })
}

fn by_state(factors: &[Automaton]) -> Result<Automaton, OverBudget> {
    let budget = &mut { BUDGET };
    let product = state_by_state(factors, Independent::Multiplied, budget)?;
    Ok(product.subtract(&product.internal).aggregate(budget)?.prune())
}

/// The result, and the least time in milliseconds of as many runs as fit in 20 ms.
fn timed<T>(mut work: impl FnMut() -> T) -> (T, f64) {
    let (begun, mut best) = (Instant::now(), Duration::MAX);
    loop {
        let start = Instant::now();
        let result = std::hint::black_box(work());
        best = best.min(start.elapsed());
        if begun.elapsed() > Duration::from_millis(20) {
            return (result, best.as_secs_f64() * 1e3);
        }
    }
}

fn main() {
    let picked: Vec<String> =
        std::env::args().skip(1).filter(|arg| !arg.starts_with("--")).collect();
    println!(
        "| Family | n | By automaton: ms, states, transitions | By state: ms, states, transitions | `reo!`: ms, steps | Checks: ms |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    for name in families::NAMES
        .into_iter()
        .filter(|name| picked.is_empty() || picked.iter().any(|pick| pick == name))
    {
        // What is past the budget at one size is not tried at the next.
        let mut methods: [Option<Method>; 2] = [Some(by_automaton), Some(by_state)];
        for n in SIZES {
            let circuit = families::family(name, n);
            let (steps, composing) = timed(|| circuit.steps());
            let connector = circuit.with(&steps);
            let factors = connector
                .factors(&mut Vocabulary::default(), &mut { BUDGET })
                .expect("parts are small");
            let [first, second] = methods.each_mut().map(|method| {
                match method.map(|compose| timed(|| compose(&factors))) {
                    Some((Ok(product), ms)) => {
                        format!("{ms:.2}, {}, {}", product.states.len(), product.transition_count())
                    }
                    _ => {
                        *method = None;
                        "–".into()
                    }
                }
            });
            let (is_clear, checking) = timed(|| {
                let budget = &mut { BUDGET };
                connector.dead_ports(budget) == Verdict::Clear
                    && connector.deadlock(budget) == Verdict::Clear
                    && connector.endless_steps(budget) == Verdict::Clear
            });
            assert!(is_clear, "{name} at {n} must pass its checks");
            let own = steps.len();
            println!(
                "| {name} | {n} | {first} | {second} | {composing:.3}, {own} | {checking:.3} |"
            );
        }
    }
}
