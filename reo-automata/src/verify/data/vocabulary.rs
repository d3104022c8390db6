//! The numbers by which the algebra knows ports and functions, and the way back to their names.

use std::collections::{BTreeMap, BTreeSet};

use crate::algebra::{Function, Guard, Numbering, Port, Term, Var};
use crate::net::{Kind, Net, PartId};
use crate::verify::Code;

/// Shared by connectors that are to be compared: ports match by name, and functions by code.
pub struct Vocabulary {
    ports: Numbering<String>,
    /// Those of them that stand for a time or a close.
    awaited: BTreeSet<Port>,
    functions: Numbering<(u64, String)>,
    /// How each function is shown.
    texts: Vec<String>,
    /// For the functions that guards call, the kind of part that does.
    testers: BTreeMap<Function, Kind>,
}

impl Default for Vocabulary {
    fn default() -> Self {
        Self {
            ports: Numbering::new(),
            awaited: BTreeSet::new(),
            functions: Numbering::new(),
            texts: Vec::new(),
            testers: BTreeMap::new(),
        }
    }
}

impl Vocabulary {
    /// The number of a connector's port.
    pub fn port(&mut self, net: &Net, port: PartId) -> Port {
        Port(self.ports.number(net.name(port)))
    }

    /// A port without data that stands for `after d` or the like. No real port has such a name.
    pub(super) fn awaited(&mut self, text: &str) -> Port {
        let port = Port(self.ports.number(text.to_owned()));
        self.awaited.insert(port);
        port
    }

    /// Whether a port stands for a time or a close.
    pub fn is_awaited(&self, port: Port) -> bool {
        self.awaited.contains(&port)
    }

    /// What the user calls a port.
    pub fn port_name(&self, port: Port) -> &str {
        self.ports.get(port.0).map_or("_", String::as_str)
    }

    /// Result number `nth` of a function. `member` tells the functions of an automaton apart.
    pub(super) fn call(&mut self, code: &Code, member: &str, nth: usize, args: &[Term]) -> Term {
        let function = match code {
            Code::Zip => Function::Tuple,
            Code::Unzip => Function::Field(nth),
            Code::Opaque { text, identity } => {
                let number = self.functions.number((*identity, member.into()));
                if number == self.texts.len() {
                    self.texts.push(format!("{text}{member}"));
                }
                Function::Opaque(number)
            }
        };
        Term::apply(function, args.iter().cloned()).bounded()
    }

    /// Notes how the outcome of a test is to be read.
    pub(super) fn note_test(&mut self, test: &Term, tester: Kind) {
        if let Term::Apply { function, .. } = test {
            self.testers.insert(*function, tester);
        }
    }

    /// Writes a term as Rust would, with `name` for its variables. A vast one is cut short.
    pub fn show(&self, term: &Term, name: &dyn Fn(Var) -> String) -> String {
        const MAX_SYMBOLS: usize = 16;
        self.show_within(term, MAX_SYMBOLS, name)
    }

    fn show_within(&self, term: &Term, room: usize, name: &dyn Fn(Var) -> String) -> String {
        let (function, args) = match term {
            Term::Var(var) => return name(*var),
            Term::Apply { size, args, .. } if room == 0 || args.is_empty() && *size > 1 => {
                return "…".into();
            }
            Term::Apply { function, args, .. } => (*function, args),
        };
        let each = if term.size() <= room { room } else { (room - 1) / args.len().max(1) };
        let shown: Vec<String> = args.iter().map(|arg| self.show_within(arg, each, name)).collect();
        let shown = shown.join(", ");
        match function {
            Function::Tuple => format!("({shown})"),
            Function::Field(index) => format!("{shown}.{index}"),
            Function::Opaque(number) => {
                let text = self.texts.get(number).map_or("_", String::as_str);
                let is_path = text.chars().all(|c| c.is_alphanumeric() || "_:.<>".contains(c));
                match (args.is_empty(), is_path) {
                    (true, _) => text.into(),
                    (false, true) => format!("{text}({shown})"),
                    (false, false) => format!("({text})({shown})"),
                }
            }
        }
    }

    /// The kind of part whose test a guard is.
    pub fn tester(&self, guard: &Guard) -> Option<Kind> {
        match &guard.test {
            Term::Apply { function, .. } => self.testers.get(function).copied(),
            Term::Var(_) => None,
        }
    }

    /// Writes a guard as a condition.
    pub fn show_guard(&self, guard: &Guard, name: &dyn Fn(Var) -> String) -> String {
        let test = self.show(&guard.test, name);
        match (self.tester(guard), guard.outcome) {
            (Some(Kind::Filter), 1) => test,
            (Some(Kind::Filter), _) => format!("!{test}"),
            (Some(Kind::Route), way) => format!("{test} % {} == {way}", guard.outcomes),
            (_, outcome) => format!("{test} == {outcome}"),
        }
    }
}
