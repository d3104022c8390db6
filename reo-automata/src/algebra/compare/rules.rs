//! The moves of the game: which challenges a position has, and which answers each one has.

use std::collections::{BTreeSet, HashSet};

use super::position::{Configuration, Position};
use super::{Mismatch, Observer, Side};
use crate::algebra::{
    Automaton, Budget, Cell, Constraint, Guard, OverBudget, Port, Term, Transition, Var,
};

pub(super) struct Rules<'a> {
    players: [Player<'a>; 2],
    observer: Observer,
}

struct Player<'a> {
    automaton: &'a Automaton,
    /// For each state, the cells whose contents can still reach a port or a guard.
    live: Vec<BTreeSet<Cell>>,
    /// For each state, the transitions that need an answer.
    challenges: Vec<Vec<&'a Transition>>,
}

/// A step of one side, in one case of the guards.
pub(super) struct Challenge<'a> {
    pub side: Side,
    pub ports: &'a BTreeSet<Port>,
    /// The outcomes that make this case, beyond the facts of the position.
    pub guards: Vec<Guard>,
    /// The positions that the other side can choose from, with their history.
    pub answers: Vec<Position>,
    /// What to report if there are none.
    pub mismatch: Mismatch,
}

/// Some steps of one side.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Run {
    end: Configuration,
    /// What it needs of the guards that the position leaves open.
    assumed: Vec<Guard>,
    outputs: Vec<(Port, Term)>,
}

impl<'a> Rules<'a> {
    pub fn new(
        [left, right]: [&'a Automaton; 2],
        observer: Observer,
        budget: &mut Budget,
    ) -> Result<Self, OverBudget> {
        let players = [Player::new(left, observer, budget)?, Player::new(right, observer, budget)?];
        Ok(Self { players, observer })
    }

    pub fn start(&self) -> Position {
        let sides = self.players.each_ref().map(|player| {
            let mut memory = player.automaton.memory.clone();
            memory.retain(|cell, _| player.live[0].contains(cell));
            Configuration { state: 0, memory }
        });
        Position { sides, facts: Vec::new() }
    }

    pub fn challenges(
        &self,
        position: &Position,
        side: Side,
        budget: &mut Budget,
    ) -> Result<Vec<Challenge<'a>>, OverBudget> {
        let [(challenger, here), (defender, there)] = [side, side.other()].map(|side| {
            let end = position.sides[side as usize].clone();
            (&self.players[side as usize], Run { end, assumed: Vec::new(), outputs: Vec::new() })
        });
        let facts = &position.facts;
        let silently = |runs, budget: &mut Budget| match self.observer {
            Observer::Strong => Ok(runs),
            Observer::Weak | Observer::Tasks => defender.silently(runs, facts, budget),
        };
        let ready = silently(vec![there], budget)?;

        let mut challenges = Vec::new();
        for &transition in &challenger.challenges[here.end.state] {
            let Some(step) = challenger.fire(&here, transition, facts, budget)? else {
                continue;
            };
            let ports = &transition.ports;
            // Every state can idle, which answers an internal step.
            let mut replies = if ports.is_empty() { ready.clone() } else { Vec::new() };
            for run in &ready {
                replies.extend(defender.fire_all(run, ports, facts, budget)?);
            }
            let replies = silently(replies, budget)?;
            for (guards, replies) in cases(&step, &replies, budget)? {
                let (right, wrong): (Vec<&Run>, _) =
                    replies.iter().partition(|reply| reply.outputs == step.outputs);
                let position = |reply: &&Run| {
                    let mut sides = [step.end.clone(), reply.end.clone()];
                    sides.swap(0, side as usize);
                    Position { sides, facts: [&facts[..], &guards[..]].concat() }
                };
                let answers = right.iter().map(position).collect();
                let mismatch = mismatch(&step, wrong.first().copied());
                challenges.push(Challenge { side, ports, guards, answers, mismatch });
            }
        }
        Ok(challenges)
    }
}

fn mismatch(step: &Run, reply: Option<&Run>) -> Mismatch {
    let mut pairs = step.outputs.iter().zip(reply.into_iter().flat_map(|reply| &reply.outputs));
    match pairs.find(|(given, answered)| given != answered) {
        Some(((port, given), (_, answered))) => {
            Mismatch::Data { port: *port, given: given.clone(), answered: answered.clone() }
        }
        None => Mismatch::Ports,
    }
}

/// How `known` settles a guard, if it does.
fn verdict(guard: &Guard, known: &[Guard]) -> Option<bool> {
    known.iter().find(|fact| fact.same_test(guard)).map(|fact| fact.outcome == guard.outcome)
}

/// Outcomes of guards, and the replies that they allow.
type Case<'r> = (Vec<Guard>, Vec<&'r Run>);

/// Splits a step on the guards of the replies, since each outcome may have another answer.
fn cases<'r>(
    step: &Run,
    replies: &'r [Run],
    budget: &mut Budget,
) -> Result<Vec<Case<'r>>, OverBudget> {
    let mut cases = Vec::new();
    let mut open: Vec<Case> = vec![(step.assumed.clone(), replies.iter().collect())];
    while let Some((known, mut replies)) = open.pop() {
        budget.spend(1 + replies.len())?;
        replies.retain(|reply| reply.assumed.iter().all(|g| verdict(g, &known) != Some(false)));
        let mut needed = replies.iter().flat_map(|reply| &reply.assumed);
        match needed.find(|guard| verdict(guard, &known).is_none()) {
            Some(guard) => open.extend((0..guard.outcomes).map(|outcome| {
                let fact = Guard { outcome, ..guard.clone() };
                (known.iter().cloned().chain([fact]).collect(), replies.clone())
            })),
            None => cases.push((known, replies)),
        }
    }
    Ok(cases)
}

impl<'a> Player<'a> {
    fn new(
        automaton: &'a Automaton,
        observer: Observer,
        budget: &mut Budget,
    ) -> Result<Self, OverBudget> {
        let live = live_cells(automaton, budget)?;
        let mut challenges = Vec::new();
        for transitions in &automaton.states {
            let mut own = Vec::new();
            for transition in transitions {
                if observer != Observer::Tasks
                    || !splits(
                        automaton,
                        transitions,
                        transition,
                        &live[transition.target],
                        budget,
                    )?
                {
                    own.push(transition);
                }
            }
            challenges.push(own);
        }
        Ok(Self { automaton, live, challenges })
    }

    /// Extends a run by a transition, unless what is known of its guards forbids that.
    fn fire(
        &self,
        run: &Run,
        transition: &Transition,
        facts: &[Guard],
        budget: &mut Budget,
    ) -> Result<Option<Run>, OverBudget> {
        budget.spend(1 + run.end.memory.len() + facts.len())?;
        let mut evaluate = |term: &Term| {
            let value = run.end.evaluate(term);
            value.charge(budget).map(|()| value)
        };
        let mut next = run.clone();
        for guard in transition.constraint.guards() {
            let guard = Guard { test: evaluate(&guard.test)?, ..*guard };
            match verdict(&guard, facts).or_else(|| verdict(&guard, &next.assumed)) {
                Some(true) => {}
                Some(false) => return Ok(None),
                None => next.assumed.push(guard),
            }
        }
        next.assumed.sort();
        for (target, term) in transition.constraint.equations() {
            match *target {
                Var::Port(port) => next.outputs.push((port, evaluate(term)?)),
                Var::Cell(cell) => _ = next.end.memory.insert(cell, evaluate(term)?),
                Var::Hidden(..) | Var::Earlier(_) => {}
            }
        }
        next.end.state = transition.target;
        next.end.memory.retain(|cell, _| self.live[transition.target].contains(cell));
        Ok(Some(next))
    }

    /// Extends a run in every way that fires just `ports`.
    fn fire_all(
        &self,
        run: &Run,
        ports: &BTreeSet<Port>,
        facts: &[Guard],
        budget: &mut Budget,
    ) -> Result<Vec<Run>, OverBudget> {
        let transitions = &self.automaton.states[run.end.state];
        budget.spend(transitions.len())?;
        let fitting = transitions.iter().filter(|transition| transition.ports == *ports);
        fitting
            .filter_map(|transition| self.fire(run, transition, facts, budget).transpose())
            .collect()
    }

    /// The runs, and all their extensions by internal steps.
    fn silently(
        &self,
        mut open: Vec<Run>,
        facts: &[Guard],
        budget: &mut Budget,
    ) -> Result<Vec<Run>, OverBudget> {
        let mut seen = HashSet::new();
        let mut runs = Vec::new();
        while let Some(run) = open.pop() {
            if seen.insert(run.clone()) {
                open.extend(self.fire_all(&run, &BTreeSet::new(), facts, budget)?);
                runs.push(run);
            }
        }
        Ok(runs)
    }
}

/// Whether two observable transitions in a row, the first among `siblings`, do what `whole` does.
fn splits(
    automaton: &Automaton,
    siblings: &[Transition],
    whole: &Transition,
    live: &BTreeSet<Cell>,
    budget: &mut Budget,
) -> Result<bool, OverBudget> {
    if whole.ports.len() < 2 {
        return Ok(false);
    }
    let matters =
        |(target, _): &&(Var, Term)| !matches!(target, Var::Cell(cell) if !live.contains(cell));
    let has_effect_of_whole = |both: Constraint| {
        let [own, wanted] =
            [&both, &whole.constraint].map(|it| it.equations().iter().filter(matters));
        both.guards() == whole.constraint.guards() && own.eq(wanted)
    };
    budget.spend(siblings.len())?;
    for first in siblings {
        let rest = &whole.ports - &first.ports;
        if first.ports.is_empty() || rest.is_empty() || !first.ports.is_subset(&whole.ports) {
            continue;
        }
        budget.spend(automaton.states[first.target].len())?;
        if automaton.states[first.target].iter().any(|second| {
            second.target == whole.target
                && second.ports == rest
                && first.constraint.then(&second.constraint).is_ok_and(has_effect_of_whole)
        }) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Liveness, by the usual backward flow: a cell is live where a guard or a port reads it, and
/// before a transition that keeps it, or stores a value made from it in a live cell.
fn live_cells(
    automaton: &Automaton,
    budget: &mut Budget,
) -> Result<Vec<BTreeSet<Cell>>, OverBudget> {
    let mut incoming = vec![Vec::new(); automaton.states.len()];
    let mut open = Vec::new();
    let reads = |term: &Term, state: usize, open: &mut Vec<(usize, Cell)>| {
        term.for_each_var(&mut |var| {
            if let Var::Cell(cell) = var {
                open.push((state, cell));
            }
        });
    };
    for (state, transitions) in automaton.states.iter().enumerate() {
        for Transition { constraint, target, .. } in transitions {
            incoming[*target].push((state, constraint));
            constraint.guards().iter().for_each(|guard| reads(&guard.test, state, &mut open));
            for (target, term) in constraint.equations() {
                if let Var::Port(_) = target {
                    reads(term, state, &mut open);
                }
            }
        }
    }
    let mut live = vec![BTreeSet::new(); automaton.states.len()];
    while let Some((state, cell)) = open.pop() {
        if live[state].insert(cell) {
            budget.spend(incoming[state].len())?;
            for &(source, constraint) in &incoming[state] {
                match constraint.value(Var::Cell(cell)) {
                    Some(term) => reads(term, source, &mut open),
                    None => open.push((source, cell)),
                }
            }
        }
    }
    Ok(live)
}
