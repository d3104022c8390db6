//! Counts a definition's parts without making them, so that too many are refused before they take memory.

use super::Flattener;
use crate::net::Stop;
use crate::shape::{Block, Body, Element, Mark, Statement};

impl Flattener<'_> {
    /// Refuses a definition whose own ports and primitives pass the limit, without making them.
    pub(super) fn refuse_if_too_large(&mut self, has_own_ports: bool) -> Result<(), Stop> {
        let shape = self.shape;
        let (Body::Circuit(block), true) = (&shape.body, self.host.counts_first()) else {
            return Ok(());
        };
        let (limit, mut count) = (self.host.builder().limit(), 0_usize);
        let ports = &shape.families[..if has_own_ports { shape.ports.len() } else { 0 }];
        for len in ports.iter().filter_map(|port| port.len.as_ref()) {
            // Flattening itself reports a faulty size, and an array that is too long on its own.
            let Some(len) = self.size(len).ok().filter(|&len| len <= limit) else { return Ok(()) };
            count += len;
        }
        let _ = self.count(block, limit, &mut count);
        self.rounds.clear();
        if count <= limit {
            return Ok(());
        }
        let message = format!("the connector would grow past the limit of {limit} parts");
        Err(Stop::Limit(self.fault(Mark::NAME, message)))
    }

    /// Adds a block's primitives to `count`, until that passes `limit` or something is wrong.
    fn count(&mut self, block: &Block, limit: usize, count: &mut usize) -> Result<(), Stop> {
        for statement in block.statements.iter() {
            match statement {
                Statement::Chain(elements) => {
                    let is_primitive = |(_, element): &&(Mark, Element)| matches!(element, Element::Part(site) if self.shape.site(*site).primitive.is_some());
                    *count += elements.iter().filter(is_primitive).count();
                }
                Statement::For(rounds, body) => {
                    let (values, mark) = self.values(rounds)?;
                    for value in values {
                        if *count > limit {
                            break;
                        }
                        self.spend(mark)?;
                        self.rounds.push(value);
                        self.count(body, limit, count)?;
                        self.rounds.pop();
                    }
                }
                Statement::If(condition, then, otherwise) => {
                    let block = if self.size(condition)? != 0 { then } else { otherwise };
                    self.count(block, limit, count)?;
                }
            }
        }
        Ok(())
    }
}
