//! Lets the parties of sites join.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::Host;
use super::bridge::Bridge;
use super::ports::Port;
use crate::remote::definition::ErasedJoiner;
use crate::remote::wire::{JoinerId, Outcome, Payload, PortId, SiteId};
use crate::wiring::JoinError;

pub(super) struct Joiner {
    pub real: Arc<dyn ErasedJoiner>,
    pub is_closed: bool,
}

impl Host {
    pub(super) fn join(&mut self, site: SiteId, joiner: JoinerId, arguments: &Payload) -> Outcome {
        let join = || self.joiners[joiner.0].real.join(arguments, self.network.config.format);
        let panicked = |_| Err(JoinError::Invalid("its code panicked at the host".into()));
        let joined = catch_unwind(AssertUnwindSafe(join)).unwrap_or_else(panicked);
        self.report_trouble();
        let declarations = match joined {
            Ok(declarations) => declarations,
            Err(error) => return Outcome::NotJoined(error),
        };
        let number = declarations.iter().flatten().find_map(|it| it.port.name.2);
        let mut add = |real| {
            let id = self.next_port;
            self.next_port = PortId(id.0 + 1);
            let bridge = Bridge::new(real, &self.network.config, &self.keeper);
            self.ports.insert(id, Port::of_party(bridge, site, joiner));
            id
        };
        let ports = declarations.into_iter().map(|ports| ports.into_iter().map(&mut add).collect());
        Outcome::Joined(number, ports.collect())
    }

    pub(super) fn close_joiner(&mut self, joiner: JoinerId) {
        let joiner = &mut self.joiners[joiner.0];
        joiner.is_closed = true;
        let _reported_by_the_hook = catch_unwind(AssertUnwindSafe(|| joiner.real.close()));
        self.report_trouble();
        self.announce_end();
    }
}
