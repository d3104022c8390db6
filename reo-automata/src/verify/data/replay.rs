//! Where the values of a run end up.

use std::collections::BTreeMap;

use super::Vocabulary;
use super::store::Store;
use crate::algebra::{Term, Var};
use crate::net::{Buffer, Kind, PartId};
use crate::verify::Connector;

/// What a buffer holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contents {
    /// The buffer.
    pub buffer: PartId,
    /// How many values.
    pub count: usize,
    /// The oldest few. `a#2` is the second value that was sent to `a`.
    pub values: Vec<String>,
}

impl Connector<'_> {
    /// What each buffer of known size holds after a run from the start.
    pub fn contents_after(self, run: &[usize]) -> Vec<Contents> {
        /// How many values are shown for each buffer.
        const SHOWN: usize = 3;
        let net = self.net;
        let mut vocabulary = Vocabulary::default();
        // No run reads more values than it has steps, so the rest of a long queue is only counted.
        let held = |part| self.arguments.held(part).unwrap_or(0);
        let followed = |part| held(part).min(run.len() + SHOWN);
        let mut store = Store::new(self, &followed);

        let mut sent: Vec<String> = Vec::new();
        let mut counts: BTreeMap<PartId, usize> = BTreeMap::new();
        for step in run.iter().map(|&step| &self.steps[step]) {
            let mut offers = BTreeMap::new();
            for port in step
                .choices
                .iter()
                .map(|choice| choice.part)
                .filter(|&part| net.kind(part) == Kind::Input)
            {
                let count = counts.entry(port).or_default();
                *count += 1;
                offers.insert(port, self.at_port(port, Term::Var(Var::Earlier(sent.len()))));
                sent.push(format!("{}#{count}", net.name(port)));
            }
            store.fire(step, &|port| offers[&port].clone(), &mut vocabulary);
        }

        let name = |var| match var {
            Var::Earlier(number) => sent[number].clone(),
            Var::Cell(cell) => {
                let mut own = Vocabulary::default();
                let value = self.initial_value(cell, &mut own);
                own.show(&value, &|_| String::new())
            }
            Var::Port(_) | Var::Hidden(..) => "_".into(),
        };
        let buffers = net.parts().filter(|&part| {
            matches!(net.kind(part), Kind::Buffer(buffer) if buffer != Buffer::Constant)
                && self.arguments.held(part).is_some()
        });
        let contents = |buffer| {
            let values = store.contents(buffer);
            Contents {
                buffer,
                count: values.len() + held(buffer) - followed(buffer),
                values: values
                    .iter()
                    .take(SHOWN)
                    .map(|value| vocabulary.show(value, &name))
                    .collect(),
            }
        };
        buffers.map(contents).collect()
    }
}
