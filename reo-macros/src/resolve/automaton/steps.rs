//! Checks an automaton's names, and works out what each step does with each of its ports.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use reo_automata::shape::Direction;
use syn::{Block, Expr, Ident, Lifetime, Stmt};

use super::bindings;
use crate::errors::{Errors, nearest_ident};
use crate::resolve::Header;
use crate::syntax::automaton::{self as syntax, Cell, State, Time};
use crate::tokens::free_names::{self, Access, Usage, Visitor, located, plain_name, same};

/// A step, with ports and states as numbers. Sets of ports are bit masks.
pub struct Step {
    pub from: usize,
    pub to: usize,
    pub inputs: u64,
    pub outputs: u64,
    /// Outputs come after the inputs here.
    pub closed: u64,
    /// The inputs that the guard names.
    pub sees: u64,
    /// The inputs that the body names and owns.
    pub takes: u64,
    /// The inputs that the body names although they are passed on. It has them by reference.
    pub looks: u64,
    pub passes: Vec<Pass>,
    /// The ports that it lists, as spelt there, but for the `closed` ones.
    pub names: Vec<(Direction, usize, Ident)>,
    pub on: Span,
    pub times: Vec<Time>,
    pub now: Option<Ident>,
    /// Whether it has a `=>`, which starts the time of its target anew.
    pub has_target: bool,
    pub guard: Option<Expr>,
    /// What is left without the passes, if anything is. A `return` in it leaves [`body_label`].
    pub body: Option<Block>,
}

/// A top-level `output = input;`, which the connector carries out itself.
pub struct Pass {
    pub output: usize,
    pub input: usize,
    pub span: Span,
}

pub fn body_label() -> Lifetime {
    Lifetime::new("'body", Span::mixed_site())
}

pub(super) fn steps(
    header: &Header,
    cells: &[&Cell],
    states: &[&State],
    errors: &mut Errors,
) -> Vec<Step> {
    let earlier = errors.count();
    if states.is_empty() {
        errors.at(header.name, "an automaton needs a state: `state Name { on (ports) { ... } }`");
    }
    for (index, state) in states.iter().enumerate() {
        if states[..index].iter().any(|other| same(&other.name, &state.name)) {
            errors.at(&state.name, format!("the state `{}` is declared twice", state.name));
        }
    }
    for (index, Cell { name, .. }) in cells.iter().copied().enumerate() {
        if cells[..index].iter().any(|other| same(&other.name, name)) {
            errors.at(name, format!("the cell `{name}` is declared twice"));
        } else if header.port(name).is_some() {
            errors.at(name, format!("`{name}` is already the name of a port"));
        }
    }
    if errors.count() > earlier {
        return Vec::new();
    }

    let mut steps = Vec::new();
    let mut targets_are_known = true;
    for (from, state) in states.iter().enumerate() {
        for source in &state.steps {
            let to = source.target.as_ref().map_or(Some(from), |name| target(name, states, errors));
            targets_are_known &= to.is_some();
            let mut step = Step::new(from, to.unwrap_or(from), source.on);
            if step.list_ports(source, header, errors) {
                step.add_times(source, header, errors);
                step.add_guard(source, header, errors);
                step.add_body(source, header, errors);
                bindings::explain_in_body(&mut step, header, cells);
            }
            steps.push(step);
        }
    }
    // A misspelt target would also leave its state unreached.
    if targets_are_known {
        report_unreachable(states, &steps, errors);
    }
    steps
}

fn target(name: &Ident, states: &[&State], errors: &mut Errors) -> Option<usize> {
    let found = states.iter().position(|state| same(&state.name, name));
    if found.is_none() {
        let hint = match nearest_ident(name, states.iter().map(|state| &state.name)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("declare it with `state {name} {{}}`"),
        };
        errors.at(name, format!("there is no state `{name}`; {hint}"));
    }
    found
}

fn report_unreachable(states: &[&State], steps: &[Step], errors: &mut Errors) {
    let mut reached = vec![false; states.len()];
    for (root, state) in states.iter().enumerate() {
        if root > 0 && !reached[root] {
            let (name, start) = (&state.name, &states[0].name);
            errors.at(
                name,
                format!(
                    "the state `{name}` is unreachable: no steps lead to it \
                from the start, `{start}`"
                ),
            );
        }
        // What only a reported state leads to is part of the same mistake.
        let mut open = vec![root];
        while let Some(state) = open.pop() {
            if !std::mem::replace(&mut reached[state], true) {
                open.extend(steps.iter().filter(|step| step.from == state).map(|step| step.to));
            }
        }
    }
}

impl Step {
    fn new(from: usize, to: usize, on: Span) -> Step {
        let [inputs, outputs, closed, sees, takes, looks] = [0; 6];
        let (passes, names, times, now, has_target, guard, body) = Default::default();
        Step {
            from,
            to,
            inputs,
            outputs,
            closed,
            sees,
            takes,
            looks,
            passes,
            names,
            on,
            times,
            now,
            has_target,
            guard,
            body,
        }
    }

    /// Whether it has neither a guard nor a time.
    pub fn is_unconditional(&self) -> bool {
        self.guard.is_none() && self.times.is_empty()
    }

    /// Tells whether the list is sound.
    fn list_ports(&mut self, source: &syntax::Step, header: &Header, errors: &mut Errors) -> bool {
        let mut sound = true;
        for (index, syntax::Listed { closed, name }) in source.ports.iter().enumerate() {
            let message = match (header.port(name), closed) {
                (None, false) if name == "after" => "`after` needs a `Duration` after it".into(),
                (None, false) if name == "at" => "`at` needs an `Instant` after it".into(),
                (None, false) if name == "now" => "`now` needs a name: `now time`".into(),
                (None, _) => match nearest_ident(name, header.ports().map(|port| &port.name)) {
                    Some(meant) => format!("there is no port `{name}`; did you mean `{meant}`?"),
                    None => {
                        format!("there is no port `{name}`; declare it with `input` or `output`")
                    }
                },
                _ if source.ports[..index].iter().any(|it| same(&it.name, name)) => {
                    format!("this step lists `{name}` twice")
                }
                (Some((side, port)), true) => {
                    if let Some(bit) = end_bit(header, side, port) {
                        self.closed |= bit;
                        continue;
                    }
                    "an output can be `closed` only if it is among the first 64 ports, with the \
                    inputs counted first"
                        .to_owned()
                }
                (Some((side, port)), false) => {
                    *if side == Direction::Input { &mut self.inputs } else { &mut self.outputs } |=
                        1 << port;
                    self.names.push((side, port, name.clone()));
                    continue;
                }
            };
            errors.at(name, message);
            sound = false;
        }
        sound
    }

    fn add_times(&mut self, source: &syntax::Step, header: &Header, errors: &mut Errors) {
        (self.times, self.now, self.has_target) =
            (source.times.clone(), source.now.clone(), source.target.is_some());
        if self.inputs | self.outputs == 0 && !self.has_target {
            if let Some(after) = self.times.iter().find(|time| time.keyword == "after") {
                let message = "with `after` and no port, this step would fire again and again; \
                    add `=> State`, which starts the time anew";
                errors.at(&after.keyword, message);
            } else if let Some(at) = self.times.first().filter(|_| source.body.is_none()) {
                let message = "with `at` and no port, this step would fire again and again; \
                    add `=> State`, or a body that moves the time";
                errors.at(&at.keyword, message);
            }
        }
        for Time { keyword, value } in &self.times {
            let mut mentions = Mentions::new(header);
            free_names::visit_expr(&mut value.clone(), &mut mentions);
            let mut ports = mentions
                .found
                .iter()
                .filter(|it| !matches!(it.access, Access::Callee | Access::Unknown));
            if let Some(Mention { name, .. }) = ports.next() {
                errors.at(
                    name,
                    format!(
                        "the time of `{keyword}` cannot read the port `{name}`; \
                    keep the value in a cell in an earlier step"
                    ),
                );
            } else if let Some(span) = mentions.returns {
                errors.at(syn::Token![return](span), "a time cannot `return`");
            }
        }
        let Some(now) = &self.now else { return };
        if header.port(now).is_some() {
            return errors.at(now, format!("`{now}` is already the name of a port"));
        }
        let mut seen = None;
        for expr in source.guard.iter().chain(self.times.iter().map(|time| &time.value)) {
            free_names::visit_expr(&mut expr.clone(), &mut |name: &Ident, _| {
                seen = seen.take().or_else(|| same(name, now).then(|| name.clone()));
                None
            });
        }
        if let Some(name) = seen {
            errors.at(
                &name,
                format!(
                    "only the body can see the time `{name}`, since nobody would wake \
                a guard; to wait, list `at instant` or `after duration` in `on (...)`"
                ),
            );
        }
    }

    fn add_guard(&mut self, source: &syntax::Step, header: &Header, errors: &mut Errors) {
        let Some(mut guard) = source.guard.clone() else { return };
        let mut mentions = Mentions::new(header);
        free_names::visit_expr(&mut guard, &mut mentions);
        if let Some(keyword) = mentions.returns {
            errors.at(syn::Token![return](keyword), "a guard cannot `return`");
        }
        for Mention { side, port, name, access } in self.listed(mentions.found, header, errors) {
            match side {
                Direction::Input => self.sees |= 1 << port,
                Direction::Output if matches!(access, Access::Callee | Access::Unknown) => {}
                Direction::Output => errors.at(
                    &name,
                    format!(
                        "a guard cannot see the output \
                    `{name}`, which has no value until the body runs"
                    ),
                ),
            }
        }
        self.guard = Some(guard);
    }

    fn add_body(&mut self, source: &syntax::Step, header: &Header, errors: &mut Errors) {
        let mut body = source
            .body
            .clone()
            .unwrap_or(Block { brace_token: Default::default(), stmts: Vec::new() });
        let mut mentions = Mentions::new(header);
        free_names::visit_block(&mut body, &mut mentions);
        let may_leave = mentions.returns.is_some();
        let mentions = self.listed(mentions.found, header, errors);

        for (_, port, name) in self.names.iter().filter(|(side, ..)| *side == Direction::Output) {
            // Whether every path assigns it once is for rustc to say.
            if !mentions.iter().any(|it| it.is(Direction::Output, *port)) {
                errors.at(
                    name,
                    format!(
                        "this step does not assign its output `{name}`; add \
                    `{name} = ...;` to its body"
                    ),
                );
            }
        }

        let mut index = 0;
        while index < body.stmts.len() && !may_leave {
            match pass(&body, index, &mentions, header) {
                Some(pass) if self.may_pass(&pass) => {
                    self.passes.push(pass);
                    body.stmts.remove(index);
                }
                _ => index += 1,
            }
        }

        let passed: u64 = self.passes.iter().fold(0, |mask, pass| mask | 1 << pass.input);
        free_names::visit_block(&mut body, &mut |name: &Ident, _| {
            let bit = match header.port(name) {
                Some((Direction::Input, port)) => self.inputs & 1 << port,
                _ => 0,
            };
            self.takes |= bit & !passed;
            self.looks |= bit & passed;
            (bit & passed != 0).then(|| quote_spanned!(located(name.span())=> (*#name)))
        });
        self.body = (!body.stmts.is_empty()).then_some(body);
    }

    /// An input can move only once. A second assignment of it stays in the body, as a `Copy`.
    fn may_pass(&self, pass: &Pass) -> bool {
        let is_listed = self.inputs >> pass.input & self.outputs >> pass.output & 1 == 1;
        is_listed && self.passes.iter().all(|earlier| earlier.input != pass.input)
    }

    /// Keeps the mentions of listed ports, and reports the first of each other port.
    fn listed(&self, mentions: Vec<Mention>, header: &Header, errors: &mut Errors) -> Vec<Mention> {
        let is_listed = |it: &Mention| self.names.iter().any(|(side, port, _)| it.is(*side, *port));
        let (listed, mut others): (Vec<_>, Vec<_>) = mentions.into_iter().partition(is_listed);
        // These may well be a function and a word of some macro that have a port's name.
        others.retain(|it| !matches!(it.access, Access::Callee | Access::Unknown));
        for (index, Mention { side, port, name, .. }) in others.iter().enumerate() {
            if others[..index].iter().any(|it| it.is(*side, *port)) {
                continue;
            }
            let is_closed = self.closed & end_bit(header, *side, *port).unwrap_or(0) != 0;
            errors.at(
                name,
                match side {
                    Direction::Input if is_closed => {
                        format!("`{name}` is closed in this step, so it has no value")
                    }
                    Direction::Output if is_closed => {
                        format!("`{name}` is closed in this step, so it takes no value")
                    }
                    _ => format!(
                        "this step uses the port `{name}` but does not list it; add it to \
                    `on (...)`"
                    ),
                },
            );
        }
        listed
    }
}

/// A port's bit in [`Step::closed`], if it has one.
fn end_bit(header: &Header, side: Direction, port: usize) -> Option<u64> {
    let first = if side == Direction::Output { header.inputs.len() } else { 0 };
    1_u64.checked_shl((first + port) as u32)
}

/// The statement at `index` as a pass, if the output is sure to be the very value that came in.
fn pass(body: &Block, index: usize, mentions: &[Mention], header: &Header) -> Option<Pass> {
    let Stmt::Expr(Expr::Assign(assignment), _) = &body.stmts[index] else { return None };
    let names = [plain_name(&assignment.left)?, plain_name(&assignment.right)?];
    let [Some((Direction::Output, output)), Some((Direction::Input, input))] =
        names.map(|it| header.port(it))
    else {
        return None;
    };

    // An earlier `let` may have taken over either name.
    let lets = body.stmts[..index].iter().filter(|it| matches!(it, Stmt::Local(_)));
    let mut probe = Block { brace_token: body.brace_token, stmts: lets.cloned().collect() };
    let count = |probe: &mut Block| {
        let mut mentions = Mentions::new(header);
        free_names::visit_block(probe, &mut mentions);
        mentions.found.len()
    };
    let before = count(&mut probe);
    probe.stmts.push(body.stmts[index].clone());
    let are_ports = count(&mut probe) == before + 2;

    let changes =
        |it: &Mention| matches!(it.access, Access::Assign | Access::Change | Access::Unknown);
    let is_changed = mentions.iter().any(|it| it.is(Direction::Input, input) && changes(it));
    let is_reused = mentions.iter().filter(|it| it.is(Direction::Output, output)).count() > 1;
    // `Box<T>` becomes `Box<dyn Trait>` in an assignment, and that is another value.
    let is_dyn = |ty: &syn::Type| ty.to_token_stream().to_string().contains("dyn ");
    let coerces = is_dyn(&header.outputs[output].ty) && !is_dyn(&header.inputs[input].ty);
    (are_ports && !is_changed && !is_reused && !coerces).then(|| Pass {
        output,
        input,
        span: names[1].span(),
    })
}

/// One use of a port's name.
struct Mention {
    side: Direction,
    port: usize,
    name: Ident,
    access: Access,
}

impl Mention {
    fn is(&self, side: Direction, port: usize) -> bool {
        (self.side, self.port) == (side, port)
    }
}

struct Mentions<'a> {
    header: &'a Header<'a>,
    found: Vec<Mention>,
    returns: Option<Span>,
}

impl<'a> Mentions<'a> {
    fn new(header: &'a Header<'a>) -> Self {
        Mentions { header, found: Vec::new(), returns: None }
    }
}

impl Visitor for Mentions<'_> {
    fn name(&mut self, name: &Ident, Usage { access, .. }: Usage) -> Option<TokenStream> {
        let (side, port) = self.header.port(name)?;
        self.found.push(Mention { side, port, name: name.clone(), access });
        None
    }

    fn leave(&mut self, keyword: Span) -> Option<Lifetime> {
        self.returns = Some(keyword);
        Some(body_label())
    }
}
