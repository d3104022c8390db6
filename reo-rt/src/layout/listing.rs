//! All steps of a region, each with what it needs of the region's cells.
//!
//! Whatever else a step depends on is made a cell too, so that there is one kind of need. An input of
//! an automaton that can be `closed` has a cell, and so has each test of a guard. A step of its own,
//! a *judgement*, runs the test and leaves the outcome there until one of its values changes.

use std::collections::HashMap;

use reo_automata::code::{CellId, Op};
use reo_automata::compose::ComposedStep;
use reo_automata::net::{Condition, Gate, Kind, PartId};
use reo_automata::partition::RegionId;
use reo_automata::plan::Command;
use reo_automata::search::Choice;

use super::program::Program;
use super::{Layout, Place};

/// So few steps, or needs, are quickest to go through one by one.
pub(crate) const FEW: usize = 16;

/// Names a step of a [`Listing`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StepId(pub(crate) u32);

/// Names the line in which steps wait for one condition of one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LineId(pub(crate) u32);

/// A cell's level must be among so many in a row, which takes no branch to tell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Need {
    cell: u32,
    least: u32,
    /// 0 for as many as the cell has places.
    levels: u32,
    line: u32,
    pub(crate) of: Subject,
}

/// What a need is about, in the order in which a step's needs are tried.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Subject {
    /// The likeliest to fail.
    Port,
    #[default]
    Part,
    Test,
    /// Another region can meet it at any moment, so it is the dearest to wait for.
    Ring,
}

impl Need {
    #[inline]
    pub(crate) fn cell(&self) -> CellId {
        CellId(self.cell)
    }

    #[inline]
    pub(crate) fn line(&self) -> LineId {
        LineId(self.line)
    }

    #[inline]
    pub(crate) fn is_met(&self, level: u32, capacity: u32) -> bool {
        level.wrapping_sub(self.least) < if self.levels == 0 { capacity } else { self.levels }
    }
}

#[derive(Default)]
pub(crate) struct Step {
    pub(crate) needs: Vec<Need>,
    /// Those that are not of ports or tests, for whoever looks at these itself.
    pub(crate) plain_needs: Vec<Need>,
    /// In a short list, the steps that it may enable, one bit each.
    pub(crate) enables: u64,
    pub(crate) program: Program,
    /// For a judgement, the cell of its test.
    pub(crate) judges: Option<CellId>,
    /// Its judgements, each after those of the guards that its values pass first, and the outcome that
    /// it needs of each.
    pub(crate) guards: Vec<(StepId, u32)>,
    /// Its parts that have a state or a preference.
    pub(crate) choices: Vec<Choice>,
    /// If a part in it would prefer another transition: the steps that go before it.
    pub(crate) beaten_by: Option<Vec<StepId>>,
}

#[derive(Default)]
pub(crate) struct Line {
    pub(crate) need: Need,
    /// What else every step needs that can be in a long line. While one of these is not met, the whole
    /// line waits for that.
    pub(crate) common: Vec<Need>,
    /// Each step with this need has a port and so can be made to wait, and no second choice could fire in its stead.
    pub(crate) may_be_skipped: bool,
}

/// How it is decided between the steps of a port.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Rivalry {
    /// Their guards let at most one of them fire.
    #[default]
    None,
    ByTurn,
    ByPreference,
}

/// The steps of a port that has few, which an operation tries by itself.
#[derive(Default)]
pub(crate) struct Entrance {
    /// None if there are many.
    pub(crate) steps: Vec<StepId>,
    pub(crate) rivalry: Rivalry,
    /// None of them needs another operation or has a preference, and some need a ring. So it matters
    /// to nobody else when exactly an operation arrives.
    pub(crate) may_linger: bool,
    /// The ring into or out of which its only step moves the value, if that is all it does.
    pub(crate) shortcut: Option<CellId>,
}

/// How a cell bears on the steps.
#[derive(Default)]
pub(crate) struct Links {
    /// Its lines are one for each state, or else one for values or operations and one for room.
    pub(crate) first_line: u32,
    pub(crate) has_states: bool,
    /// For a test, the step that runs it, and how many levels the cell has.
    pub(crate) judgement: Option<(StepId, u32)>,
    /// The cells of the tests that read it.
    pub(crate) tests: Vec<CellId>,
    /// For an automaton, the cells of those inputs that can be `closed`.
    pub(crate) inputs: Vec<(u32, CellId)>,
    pub(crate) entrance: Entrance,
    /// For a port: whether some step needs no other.
    pub(crate) has_lone_steps: bool,
    /// In a short list, the steps that a change of it may enable.
    pub(crate) enables: u64,
}

#[derive(Default)]
pub(crate) struct Listing {
    pub(crate) steps: Vec<Step>,
    pub(crate) lines: Vec<Line>,
    /// For the cells of the blueprint, and then for those that are made here.
    pub(crate) links: Vec<Links>,
    pub(crate) slots: u32,
    /// Whether its steps fit in a word, and few share any need. Then they stand in no lines.
    pub(crate) is_short: bool,
    /// How many parts its steps have in all, which is about what it costs to make.
    pub(crate) size: usize,
    /// Whether a step can fire with no operation, before any input of an automaton has ended.
    pub(crate) has_internal_steps: bool,
    /// In a short list, the steps that need no port, one bit each.
    pub(crate) portless: u64,
}

/// A test, and the outcome of the one before it in its steps. So no test sees a value that an earlier
/// guard would have kept from it.
type TestKey = (Option<(StepId, u32)>, PartId, u32, Vec<Command>);

struct Builder<'a> {
    listing: Listing,
    layout: &'a Layout,
    region: RegionId,
    judgements: HashMap<TestKey, StepId>,
}

impl Listing {
    /// `depths` orders the parts as values pass them.
    pub(super) fn new(
        layout: &Layout,
        region: RegionId,
        steps: Vec<ComposedStep>,
        depths: &[u32],
    ) -> Self {
        let (listing, judgements) = Default::default();
        let mut builder = Builder { listing, layout, region, judgements };
        for purpose in &layout.regions[region.index()].cells {
            let (of, states) = match layout.net.kind(purpose.part) {
                Kind::Input | Kind::Output => (Subject::Port, None),
                Kind::Seq => (Subject::Part, Some(layout.net.part(purpose.part).inputs)),
                // One more for the automaton of a party that is not there.
                Kind::Table(table) => (Subject::Part, Some(layout.net.table(table).states + 1)),
                Kind::Gate(_) => (Subject::Part, Some(Gate::STATES)),
                Kind::Detachable => (Subject::Part, Some(2)),
                _ if purpose.far.is_some() => (Subject::Ring, None),
                _ => (Subject::Part, None),
            };
            builder.add_cell(of, states);
        }
        builder.listing.slots = builder.listing.links.len() as u32;
        for mut step in steps {
            step.tests.sort_by_key(|test| depths[test.part.index()]);
            builder.add_step(step);
        }
        builder.rank_steps();
        builder.link_lines();
        builder.listing
    }

    #[inline]
    pub(crate) fn step(&self, step: StepId) -> &Step {
        &self.steps[step.0 as usize]
    }
}

impl Builder<'_> {
    fn add_cell(&mut self, of: Subject, states: Option<u32>) -> CellId {
        let Listing { lines, links, .. } = &mut self.listing;
        let (cell, first_line) = (links.len() as u32, lines.len() as u32);
        links.push(Links { first_line, has_states: states.is_some(), ..Links::default() });
        lines.extend((0..states.unwrap_or(2)).map(|nth| {
            let (least, levels) = match (states, nth) {
                (Some(_), state) => (state, 1),
                (None, 0) => (1, u32::MAX),
                (None, _) => (0, 0),
            };
            let need = Need { cell, least, levels, line: first_line + nth, of };
            Line { need, ..Line::default() }
        }));
        CellId(cell)
    }

    fn need(&self, cell: CellId, condition: Condition) -> Need {
        let nth = match condition {
            Condition::Pending | Condition::HasValue => 0,
            Condition::HasRoom => 1,
            Condition::State(state) => state,
        };
        self.listing.lines[(self.listing.links[cell.index()].first_line + nth) as usize].need
    }

    fn has_ended(&mut self, automaton: CellId, input: u32) -> Need {
        let known = self.listing.links[automaton.index()].inputs.iter().find(|it| it.0 == input);
        let cell = known.map(|&(_, cell)| cell).unwrap_or_else(|| {
            let cell = self.add_cell(Subject::Part, Some(2));
            self.listing.links[automaton.index()].inputs.push((input, cell));
            cell
        });
        self.need(cell, Condition::State(1))
    }

    fn push(&mut self, step: Step) -> StepId {
        self.listing.slots = self.listing.slots.max(step.program.code.slots);
        self.listing.steps.push(step);
        StepId(self.listing.steps.len() as u32 - 1)
    }

    fn add_step(&mut self, ComposedStep { mut choices, tests, commands }: ComposedStep) {
        let Self { layout, region, .. } = *self;
        self.listing.size += choices.len();
        // The list is dropped when one of these changes.
        choices.retain(|it| !matches!(layout.net.kind(it.part), Kind::Gate(_)));
        let (mut needs, mut is_internal) = (Vec::new(), true);
        for &Choice { part, alternative } in &choices {
            let transition = layout.net.transition(part, alternative);
            let (Some(cell), Some(need)) = (layout.cell(region, part), transition.needs) else {
                continue;
            };
            needs.push(self.need(cell, need));
            for input in (0..u64::BITS).filter(|input| transition.closed >> input & 1 == 1) {
                needs.push(self.has_ended(cell, input));
            }
            is_internal &= need != Condition::Pending && transition.closed == 0;
        }
        self.listing.has_internal_steps |= is_internal;

        let mut guards = Vec::new();
        for test in tests {
            let key = (guards.last().copied(), test.part, test.guard.test, test.commands);
            let judgement = self.judgement(key, &mut needs);
            let cell = self.listing.step(judgement).judges.expect("it is a judgement");
            needs.push(self.need(cell, Condition::State(1 + test.guard.outcome)));
            guards.push((judgement, test.guard.outcome));
        }
        let mut program = Program::new(layout, region, &commands, None).compiled(layout, region);
        program.note_drops(layout, region, &choices);
        choices.retain(|it| {
            let kind = layout.net.kind(it.part);
            kind.has_preference() || matches!(kind, Kind::Buffer(_) | Kind::Seq | Kind::Table(_))
        });
        self.push(Step { needs, program, guards, choices, ..Step::default() });
    }

    /// The step that runs a test, which is worth doing once all that its users have in common is met.
    fn judgement(&mut self, key: TestKey, needs: &mut [Need]) -> StepId {
        let Self { layout, region, .. } = *self;
        needs.sort_unstable_by_key(Need::line);
        if let Some(&known) = self.judgements.get(&key) {
            let step = &mut self.listing.steps[known.0 as usize];
            let own = step.judges;
            let is_shared =
                |need: &Need| needs.binary_search_by_key(&need.line(), Need::line).is_ok();
            step.needs.retain(|need| Some(need.cell()) == own || is_shared(need));
            return known;
        }
        let (_, part, test, commands) = &key;
        let program =
            Program::new(layout, region, commands, Some((*part, *test))).compiled(layout, region);
        // Level 0 is for no outcome yet, and the highest for one that no step wants.
        let levels = layout.net.alternatives(*part).end.max(2) + 2;
        let cell = self.add_cell(Subject::Test, Some(levels));
        let offers = commands.iter().filter_map(|command| match *command {
            Command::Offered(port) => layout.cell(region, port),
            _ => None,
        });
        let others = program.code.ops.iter().filter(|op| !matches!(op, Op::Call(_)));
        for source in offers.chain(others.filter_map(|op| op.cell())) {
            self.listing.links[source.index()].tests.push(cell);
        }
        let needs = [&*needs, &[self.need(cell, Condition::State(0))]].concat();
        let id = self.push(Step { needs, program, judges: Some(cell), ..Step::default() });
        self.listing.links[cell.index()].judgement = Some((id, levels));
        self.judgements.insert(key, id);
        id
    }

    fn rank_steps(&mut self) {
        let net = &self.layout.net;
        let ranks = |step: &Step| {
            let choices = step.choices.iter().copied();
            choices.filter(|choice| net.kind(choice.part).has_preference()).collect::<Vec<_>>()
        };
        let ranks: Vec<_> = self.listing.steps.iter().map(ranks).collect();
        for (step, own) in self.listing.steps.iter_mut().zip(&ranks) {
            if own.iter().any(|choice| choice.alternative > 0) {
                let better = (0..).map(StepId).zip(&ranks).filter(|(_, other)| beats(other, own));
                step.beaten_by = Some(better.map(|(id, _)| id).collect());
            }
        }
    }

    fn link_lines(&mut self) {
        let Listing { steps, lines, links, is_short, .. } = &mut self.listing;
        let mut users = vec![Vec::new(); lines.len()];
        for (id, step) in (0..).map(StepId).zip(steps.iter_mut()) {
            step.needs.sort_unstable_by_key(|need| (need.of, need.line));
            let is_plain = |need: &&Need| matches!(need.of, Subject::Part | Subject::Ring);
            step.plain_needs = step.needs.iter().filter(is_plain).copied().collect();
            step.needs.iter().for_each(|need| users[need.line as usize].push(id));
        }
        let step = |id: &StepId| &steps[id.0 as usize];
        let has_preferences = steps.iter().any(|step| step.beaten_by.is_some());
        for (Line { need: own, common, may_be_skipped }, users) in lines.iter_mut().zip(&mut users)
        {
            *may_be_skipped =
                !has_preferences && users.iter().all(|it| !step(it).program.code.ports.is_empty());
            if users.len() > FEW {
                common.extend(step(&users[0]).needs.iter().filter(|&need| need != own));
                // Most go at once, so that this takes little time even for wide steps.
                users.iter().for_each(|user| common.retain(|need| step(user).needs.contains(need)));
            }
            users.retain(|user| step(user).judges.is_none());
            if own.of == Subject::Port && !users.is_empty() {
                let is_lone = |user: &StepId| step(user).program.code.ports.len() == 1;
                links[own.cell as usize].has_lone_steps = users.iter().any(is_lone);
                let place = Place { region: self.region, cell: CellId(own.cell) };
                let is_sociable = || self.layout.is_sociable(self.layout.purpose(place).part);
                debug_assert!(users.iter().all(is_lone) || is_sociable());
            }
            if own.of == Subject::Port && (1..=FEW).contains(&users.len()) {
                let entrance = Entrance::new(users.clone(), steps, links, has_preferences);
                links[own.cell as usize].entrance = entrance;
            }
        }
        *is_short = steps.len() <= u64::BITS as usize && users.iter().all(|it| it.len() <= FEW);
        if *is_short {
            self.find_influence(&users);
        }
    }

    /// Notes which steps each cell and each step may enable. `users` has the steps of each line.
    fn find_influence(&mut self, users: &[Vec<StepId>]) {
        let Listing { steps, lines, links, portless, .. } = &mut self.listing;
        let set = |steps: &Vec<StepId>| steps.iter().fold(0, |set, step| set | 1 << step.0);
        let users: Vec<u64> = users.iter().map(set).collect();
        for (line, users) in lines.iter().zip(&users) {
            links[line.need.cell as usize].enables |= users;
        }
        for (place, step) in steps.iter_mut().enumerate() {
            *portless |= u64::from(step.program.code.ports.is_empty()) << place;
            let line = |cell: CellId, nth| users[(links[cell.index()].first_line + nth) as usize];
            let tested = |cell: CellId| {
                links[cell.index()]
                    .tests
                    .iter()
                    .fold(0, |set, test| set | links[test.index()].enables)
            };
            let ops = step.program.code.ops.iter().map(|&op| match op {
                Op::Pop(buffer, _) => line(buffer, 1) | tested(buffer),
                Op::Push(_, buffer) => line(buffer, 0) | tested(buffer),
                Op::Enter(state, part) => line(part, state),
                _ => 0,
            });
            let ports = step.program.code.ports.iter().map(|&port| tested(port));
            step.enables = ops.chain(ports).fold(0, |all, some| all | some);
        }
    }
}

impl Entrance {
    fn new(ids: Vec<StepId>, all: &[Step], links: &[Links], has_preferences: bool) -> Self {
        let steps: Vec<&Step> = ids.iter().map(|id| &all[id.0 as usize]).collect();
        let exclude = |one: &Step, other: &Step| {
            one.guards.iter().zip(&other.guards).any(|(own, it)| own.0 == it.0 && own.1 != it.1)
        };
        let is_exclusive =
            (0..steps.len()).all(|at| steps[..at].iter().all(|other| exclude(steps[at], other)));
        let rivalry = match is_exclusive {
            _ if steps.iter().any(|step| step.beaten_by.is_some()) => Rivalry::ByPreference,
            true => Rivalry::None,
            false => Rivalry::ByTurn,
        };
        let may_linger = !has_preferences
            && steps.iter().all(|step| step.program.code.ports.len() == 1)
            && steps.iter().flat_map(|step| &step.needs).any(|need| need.of == Subject::Ring);
        let shortcut = match (&steps[..], &steps[0].program.code.ops[..]) {
            ([only], &[Op::Pop(ring, _) | Op::Push(_, ring)]) if only.needs.len() == 2 => {
                Some(ring).filter(|ring| may_linger && links[ring.index()].tests.is_empty())
            }
            _ => None,
        };
        Self { steps: ids, rivalry, may_linger, shortcut }
    }
}

/// Whether some part that is in both steps prefers the first, and none prefers the second.
fn beats(first: &[Choice], second: &[Choice]) -> bool {
    let shared = first.iter().filter_map(|own| {
        let at = second.binary_search_by_key(&own.part, |other| other.part).ok()?;
        Some(own.alternative.cmp(&second[at].alternative))
    });
    shared.clone().any(|order| order.is_lt()) && shared.clone().all(|order| order.is_le())
}
