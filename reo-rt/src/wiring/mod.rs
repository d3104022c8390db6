//! What `new` does: it flattens the definition's shape, gives each part its arguments, and hands
//! out the ports.
//!
//! Each definition has a hidden function that holds its types and user code. It calls
//! [`Wiring::flatten`], and the hidden functions of the definitions that it uses. Where the macro knows
//! the sizes, only the first `new` flattens. The others replay the sites that it came to.

mod copies;
mod error;
mod handles;
mod joiner;
mod latest;
mod primitives;
mod site;

use std::sync::{Arc, OnceLock};

use reo_automata::Shared;
use reo_automata::flatten::{self, Host, MAX_PARTS, Ports};
use reo_automata::net::{Builder, Fault, InstanceId, PartId, Stop};
use reo_automata::party::{Core, Seating};
use reo_automata::shape::{LeafId, Mark, PartyId, Shape, SiteId};

pub use copies::Probe;
pub use error::{BuildError, JoinError, built};
pub use handles::Handles;
#[cfg(feature = "remote")]
pub(crate) use joiner::FarJoiner;
pub use joiner::{Declares, Joiner, Party, Survey};
pub use site::{Leaf, Site, Whole};

pub use crate::region::Equipment;
pub use crate::value::Outlet;

use crate::layout::{Layout, Outlines, Strategy};
use crate::lock::SpinLock;
use crate::party::Roster;
use crate::region::{Firing, Regions, Runner};
use crate::scheduler::Connector;
use crate::types::Type;
use crate::value::{Cloners, Copier};
use joiner::Block;
use latest::Clues;

/// One thing that flattening has done with a site, with the variables of the enclosing loops.
enum Visit {
    Primitive(SiteId, PartId, Vec<usize>),
    Definition(SiteId, Vec<usize>),
    /// The definition that was being flattened has no more.
    End,
}

/// What all connectors of a definition with known sizes have in common.
pub struct Recording(OnceLock<(Arc<Layout>, Vec<Visit>)>);

impl Recording {
    /// For a `static`.
    #[must_use]
    #[expect(clippy::new_without_default, reason = "only generated code makes one")]
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }
}

fn fault(stop: Stop) -> Fault {
    let (Stop::Fault(fault) | Stop::Limit(fault)) = stop else {
        unreachable!("the run time knows every size")
    };
    fault
}

/// A connector or party under construction.
pub struct Wiring {
    builder: Builder,
    recording: Option<&'static Recording>,
    /// What is left to replay, if an earlier `new` has finished the recording.
    replay: Option<(&'static Arc<Layout>, &'static [Visit])>,
    visits: Vec<Visit>,
    clues: Clues,
    equipment: Vec<(PartId, Equipment)>,
    cloners: Cloners,
    runner: Runner,
    outlines: Outlines,
    instances: u32,
    /// Who uses the definition that is about to be flattened.
    user: Option<(InstanceId, SiteId)>,
    /// The sites that lead to that definition.
    path: Vec<SiteId>,
    /// How many outputs the primitive has that is about to be equipped.
    outputs: u32,
    blocks: Vec<Block>,
    /// For a party: what it joins, until its block has begun to be flattened.
    joining: Option<(Arc<Core>, PartyId)>,
}

impl Wiring {
    /// Begins a connector. It has a `recording` if its wiring is the same every time.
    #[must_use]
    pub fn new(recording: Option<&'static Recording>) -> Self {
        let replay =
            recording.and_then(|it| it.0.get()).map(|(layout, visits)| (layout, &visits[..]));
        let (visits, clues, equipment, cloners, runner, outlines) = Default::default();
        Self {
            builder: Builder::new(MAX_PARTS),
            recording,
            replay,
            visits,
            clues,
            equipment,
            cloners,
            runner,
            outlines,
            instances: 0,
            user: None,
            path: Vec::new(),
            outputs: 0,
            blocks: Vec::new(),
            joining: None,
        }
    }

    /// Starts the connector that a definition's hidden function has `wired`.
    ///
    /// # Errors
    ///
    /// The wiring is not valid.
    pub fn finish(
        self,
        wired: Result<Ports, Stop>,
        strategy: Strategy,
    ) -> Result<Handles, BuildError> {
        let Self {
            mut builder, recording, replay, visits, clues, outlines, cloners, blocks, ..
        } = self;
        let ports = wired.map_err(|stop| {
            BuildError::new(
                &fault(stop),
                replay.map_or(builder.instances(), |it| it.0.net.instances()),
            )
        })?;
        let alarm = OnceLock::new();
        let (layout, mut regions, roster) = if blocks.is_empty() {
            let lay_out = || {
                ports.expose(&mut builder);
                let net = builder.check().map_err(|(fault, all)| BuildError::new(&fault, &all))?;
                Ok(Layout::new(net, Seating::default(), strategy, outlines))
            };
            let layout =
                replay.map_or_else(|| clues.layout(strategy, lay_out), |it| Ok(it.0.clone()))?;
            if let Some(Recording(recording)) = recording {
                recording.get_or_init(|| (layout.clone(), visits));
            }
            // Connectors of different types share a layout, so this is asked of each.
            cloners
                .check(&layout.net, || layout.copying())
                .map_err(|fault| BuildError::new(&fault, layout.net.instances()))?;
            let regions = Regions::new(&layout, cloners, 0);
            (layout, regions, None)
        } else {
            ports.expose(&mut builder);
            let mut roster = Box::new(Roster::new(Core::new(builder), cloners));
            let plan = roster
                .plan(None, strategy, outlines)
                .map_err(|(it, all)| BuildError::new(&it, &all))?;
            let (layout, regions) = roster.carry_out(plan, None, (&alarm, 0), |_, _, _| {});
            (Arc::new(layout), regions, Some(roster))
        };
        let (equipment, mut runner) = (self.equipment, self.runner);
        let is_filled = equipment
            .iter()
            .any(|(_, it)| matches!(it, Equipment::Buffer(_, values) if !values.is_empty()));
        let parts = roster.as_ref().map_or(layout.net.part_count(), |it| it.core.part_count());
        regions.equip(&layout, 0..parts as u32, equipment, &alarm);
        let may_need_lock = layout.needs_serial_lock || roster.is_some();
        runner.serial = may_need_lock.then(|| Box::new(SpinLock::new(()).into()));
        let connector = Connector::start(layout, runner, (regions, roster), alarm, is_filled);
        Ok(Handles::new(connector, None, blocks))
    }

    /// Notes that the wiring may clone values of this type.
    pub fn copies<T: Clone + 'static>(&mut self, _: Type<T>) {
        self.cloners.add(Copier::of::<T>());
    }

    /// Adds the macro's typed code for the definition that is flattened next: a routine for each of
    /// these digests of outlines.
    pub fn routines(
        &mut self,
        outlines: &'static [u64],
        routines: impl Fn(Firing<'_>, u32) -> u32 + Sync + 'static,
    ) {
        // It captures only witnesses, which take no memory.
        assert_eq!(size_of_val(&routines), 0);
        self.runner.routines.push(Box::leak(Box::new(routines)));
        if self.replay.is_none() {
            self.clues.add_address(outlines);
            self.outlines.push((InstanceId(self.instances), outlines));
        }
    }

    /// Adds one use of a definition, or the block of a party that is joining.
    ///
    /// # Errors
    ///
    /// The wiring is not valid.
    pub fn flatten(
        &mut self,
        shape: &'static Shape,
        leaves: &mut dyn FnMut(u32, &[usize]) -> Leaf,
        sites: &mut [Site<'_>],
    ) -> Result<Ports, Stop> {
        let (user, instance) = (self.user.take(), InstanceId(self.instances));
        self.instances += 1;
        let mut definition = Definition { wiring: self, leaves, sites };
        if definition.wiring.replay.is_some() {
            return definition.replay(shape, instance).map(|()| Ports::default());
        }
        definition.wiring.clues.add_address(shape);
        let ports = match definition.wiring.joining.take() {
            Some((core, block)) => {
                flatten::flatten_party(Shared::Static(shape), block, core.lens(), &mut definition)
            }
            None => flatten::flatten(Shared::Static(shape), user, &mut definition),
        };
        self.record(|| Visit::End);
        ports
    }

    fn record(&mut self, visit: impl FnOnce() -> Visit) {
        if self.recording.is_some() {
            self.visits.push(visit());
        }
    }
}

/// A definition's code, as its shape is flattened.
struct Definition<'a, 'b> {
    wiring: &'a mut Wiring,
    leaves: &'a mut dyn FnMut(u32, &[usize]) -> Leaf,
    sites: &'a mut [Site<'b>],
}

impl Definition<'_, '_> {
    fn replay(&mut self, shape: &Shape, instance: InstanceId) -> Result<(), Stop> {
        while let Some((layout, visits)) = &mut self.wiring.replay {
            let (net, visit) = (&layout.net, visits.split_off_first());
            let (id, part, rounds) = match visit {
                Some(Visit::Primitive(site, part, rounds)) => (*site, Some(*part), rounds),
                Some(Visit::Definition(site, rounds)) => (*site, None, rounds),
                Some(Visit::End) | None => break,
            };
            // A capacity may differ from one connector to the next, and so be wrong in this one.
            let site = shape.sites.get(id.0 as usize);
            for size in site.iter().flat_map(|site| site.sizes.iter()) {
                flatten::evaluate(size, instance, rounds, &mut |leaf| self.leaf(leaf, rounds))?;
            }
            let Some(part) = part else {
                self.run_definition(id, rounds)?;
                continue;
            };
            self.run_primitive(id, part, net.part(part).outputs, rounds).map_err(|message| {
                let mark = site.map_or(Mark::NAME, |site| site.mark);
                Stop::Fault(Fault { instance, mark, message })
            })?;
        }
        Ok(())
    }

    fn run(&mut self, site: SiteId, rounds: &[usize]) -> Option<Equipment> {
        self.sites[site.0 as usize].0.as_mut().map(|equip| equip(self.wiring, rounds))
    }

    fn run_primitive(
        &mut self,
        site: SiteId,
        part: PartId,
        outputs: u32,
        rounds: &[usize],
    ) -> Result<(), String> {
        self.wiring.outputs = outputs;
        let equipment = self.run(site, rounds);
        match &equipment {
            Some(Equipment::Buffer(capacity, values)) => {
                flatten::check_buffer(*capacity, values.len())?
            }
            Some(Equipment::Refusal(message)) => return Err(message.clone()),
            _ => {}
        }
        self.wiring.equipment.extend(equipment.map(|equipment| (part, equipment)));
        Ok(())
    }

    fn run_definition(&mut self, site: SiteId, rounds: &[usize]) -> Result<Ports, Stop> {
        self.wiring.path.push(site);
        let Some(Equipment::Definition(ports)) = self.run(site, rounds) else {
            unreachable!("the site is a definition")
        };
        self.wiring.path.pop();
        ports
    }
}

impl Host for Definition<'_, '_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.wiring.builder
    }

    fn counts_first(&self) -> bool {
        true
    }

    fn leaf(&mut self, leaf: LeafId, rounds: &[usize]) -> Result<i128, Stop> {
        let Leaf::Number(number) = (self.leaves)(leaf.0, rounds) else {
            unreachable!("the leaf is a number")
        };
        self.wiring.clues.add(self.wiring.replay.is_none().then_some(number));
        Ok(number)
    }

    fn items(&mut self, leaf: LeafId, rounds: &[usize]) -> Result<Vec<usize>, Stop> {
        let Leaf::Items(items) = (self.leaves)(leaf.0, rounds) else {
            unreachable!("the leaf is an iterator")
        };
        self.wiring.clues.add([&items.len()].into_iter().chain(&items).map(|&it| it as i128));
        Ok(items)
    }

    fn equip(&mut self, site: SiteId, part: PartId, rounds: &[usize]) -> Result<(), String> {
        if self.sites[site.0 as usize].0.is_some() {
            self.wiring.record(|| Visit::Primitive(site, part, rounds.to_vec()));
        }
        self.run_primitive(site, part, self.wiring.builder.part(part).outputs, rounds)
    }

    fn instantiate(&mut self, user: (InstanceId, SiteId), rounds: &[usize]) -> Result<Ports, Stop> {
        self.wiring.record(|| Visit::Definition(user.1, rounds.to_vec()));
        self.wiring.user = Some(user);
        self.run_definition(user.1, rounds)
    }
}
