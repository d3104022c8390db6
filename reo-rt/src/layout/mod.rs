//! All that follows from a connector's wiring alone: its regions, their cells and their steps.
//!
//! It never changes, so the connectors of a definition whose size is known share one. A connector that runs out
//! of seats for its parties moves to another.

mod company;
mod listing;
mod program;
mod spread;

use std::sync::{Arc, OnceLock};

use reo_automata::code::CellId;
use reo_automata::compose::{Budget, Composer};
use reo_automata::net::{Call, End, Kind, Net, PartId};
use reo_automata::partition::{Partition, RegionId};
use reo_automata::party::Seating;
use reo_automata::search::{Choice, Seed};

pub(crate) use listing::{Entrance, FEW, LineId, Listing, Need, Rivalry, Step, StepId, Subject};
pub(crate) use program::{Operands, Outlines, Program, Routine};
pub(crate) use spread::Spread;

/// A cell of some region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) region: RegionId,
    pub(crate) cell: CellId,
}

/// What a cell is for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Purpose {
    pub(crate) part: PartId,
    /// For one end of a ring, the other.
    pub(crate) far: Option<Place>,
}

/// How a region finds its steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// From a list, unless there are too many.
    Listed,
    /// By a search for each.
    Lazy,
}

/// The wiring of one region.
#[derive(Default)]
pub(crate) struct Blueprint {
    pub(crate) cells: Vec<Purpose>,
    /// The steps that it starts with; `None` if it is lazy.
    pub(crate) listing: Option<Arc<Listing>>,
    /// Then its steps depend on who is present, and are listed only once that has lasted.
    pub(crate) has_gates: bool,
    /// Whether it may come to have other steps, by a gate or a `detachable()`.
    pub(crate) may_change: bool,
    /// Whether its rings never lag behind a step that somebody has already seen. Then an operation may
    /// be refused on their word alone.
    pub(crate) is_exact: bool,
}

pub(crate) struct Layout {
    pub(crate) net: Arc<Net>,
    /// What the may-fire analysis takes for the net. See [`Seating::prospect`].
    pub(crate) prospect: Arc<Net>,
    pub(crate) seating: Seating,
    pub(crate) strategy: Strategy,
    pub(crate) regions: Vec<Blueprint>,
    partition: Partition,
    pub(crate) outlines: Outlines,
    /// For each part that has a state, its cell. That of a ring is the reader's.
    cells: Vec<Option<CellId>>,
    /// For each part, whether it is a buffer that one step may read and write.
    pub(crate) joint: Vec<bool>,
    /// Whether several regions have functions that must not run at the same time.
    pub(crate) needs_serial_lock: bool,
    /// Whether several have functions, of which some may.
    pub(crate) has_parallel_functions: bool,
    tested: OnceLock<Vec<bool>>,
    sociable: OnceLock<Vec<bool>>,
    copying: OnceLock<Vec<End>>,
}

/// Whether a part runs users' code when it fires.
fn is_function(kind: Kind) -> bool {
    matches!(kind, Kind::Function(Call::Consume | Call::Update | Call::Inspect) | Kind::Table(_))
}

fn is_parallel(net: &Net, part: PartId) -> bool {
    is_function(net.kind(part)) && net.instance(net.origin(part).instance).shape.is_parallel
}

fn has_cell(kind: Kind) -> bool {
    !matches!(
        kind,
        Kind::Node | Kind::Priority | Kind::Router | Kind::SyncDrain | Kind::Function(Call::Signal)
    )
}

impl Layout {
    pub(crate) fn new(net: Net, seating: Seating, strategy: Strategy, outlines: Outlines) -> Self {
        let net = Arc::new(net);
        let partition = Partition::new(&net, |part| is_parallel(&net, part));
        let regions_with = |is_wanted: &dyn Fn(PartId) -> bool| {
            let functions = net.parts().filter(|&it| is_function(net.kind(it)) && is_wanted(it));
            let mut regions = functions.map(|part| partition.region(part));
            regions.next().map_or(0, |first| 1 + usize::from(regions.any(|other| other != first)))
        };
        let mut layout = Self {
            regions: (0..partition.count).map(|_| Blueprint::default()).collect(),
            cells: vec![None; net.part_count()],
            joint: net.joint_buffers(),
            needs_serial_lock: regions_with(&|part| !is_parallel(&net, part)) > 1,
            has_parallel_functions: regions_with(&|_| true) > 1
                && regions_with(&|part| is_parallel(&net, part)) > 0,
            tested: OnceLock::new(),
            sociable: OnceLock::new(),
            copying: OnceLock::new(),
            prospect: if seating.fans.is_empty() {
                net.clone()
            } else {
                seating.prospect(&net).into()
            },
            net,
            seating,
            strategy,
            partition,
            outlines,
        };
        layout.place_cells();
        if strategy == Strategy::Listed {
            let ungated = (0..).map(RegionId).zip(&layout.regions).filter(|(_, it)| !it.has_gates);
            let listings = layout.list(ungated.map(|(id, _)| id), |_| Some(0));
            let ungated = layout.regions.iter_mut().filter(|it| !it.has_gates);
            ungated.zip(listings).for_each(|(own, it)| own.listing = it);
        }
        layout.find_exact_regions();
        layout
    }

    fn place_cells(&mut self) {
        let Self { net, regions, partition, .. } = self;
        for part in net.parts().filter(|&part| has_cell(net.kind(part))) {
            let mut add = |region: RegionId, far| {
                let cells = &mut regions[region.index()].cells;
                cells.push(Purpose { part, far });
                Place { region, cell: CellId(cells.len() as u32 - 1) }
            };
            let own = add(partition.region(part), None);
            self.cells[part.index()] = Some(own.cell);
            if let Some(writer) = partition.far_writer(net, part) {
                let far = add(writer, Some(own));
                regions[own.region.index()].cells[own.cell.index()].far = Some(far);
                self.joint[part.index()] = false;
            }
            let blueprint = &mut regions[own.region.index()];
            blueprint.has_gates |= matches!(net.kind(part), Kind::Gate(_));
            blueprint.may_change |= matches!(net.kind(part), Kind::Gate(_) | Kind::Detachable);
        }
    }

    /// Lists the steps of regions, or finds that there are too many. That decides which are lazy.
    ///
    /// A `detachable()` or a gate seldom changes its state, so a list holds only the steps of the `level`
    /// that it has. Otherwise a broadcast to n readers would have 2ⁿ. A cell without a level is in no step.
    pub(crate) fn list(
        &self,
        regions: impl Iterator<Item = RegionId>,
        level: impl Fn(CellId) -> Option<u32>,
    ) -> Vec<Option<Arc<Listing>>> {
        let net = &*self.net;
        let mut sizes = vec![(0, false); self.regions.len()];
        for part in net.parts() {
            let (ends, has_preference) = &mut sizes[self.partition.region(part).index()];
            *ends += net.part(part).output_ends().end as usize;
            *has_preference |= net.kind(part).has_preference();
        }
        let mut depths = vec![u32::MAX; net.part_count()];
        (0..).zip(net.upstream_first()).for_each(|(depth, part)| depths[part.index()] = depth);
        let mut composer = Composer::new(net, &self.joint);
        let list = |region: RegionId| {
            let (ends, has_preference) = sizes[region.index()];
            // A list may take memory in proportion to its region. Preferences compare all pairs of steps.
            let steps = if has_preference { 64 } else { 64 + ends };
            let budget = Budget { steps, size: 4096 + 32 * ends };
            let cells = (0..).map(CellId).zip(&self.regions[region.index()].cells);
            for (cell, &Purpose { part, .. }) in cells.clone() {
                let level = level(cell);
                if level.is_none() || matches!(net.kind(part), Kind::Detachable | Kind::Gate(_)) {
                    let others = net.alternatives(part).filter(|&it| Some(it) != level);
                    others.for_each(|alternative| composer.omit(Choice { part, alternative }));
                }
            }
            let active = cells.filter(|(_, purpose)| net.kind(purpose.part).is_active());
            let steps = composer.list(active.map(|(it, _)| self.seed(region, it)), budget)?;
            Some(Arc::new(Listing::new(self, region, steps, &depths)))
        };
        regions.map(list).collect()
    }

    fn find_exact_regions(&mut self) {
        // Whatever a step of such a region does to its ring, nobody learns of it before the ring does.
        let is_simple = |blueprint: &Blueprint| {
            let count = |is_wanted: &dyn Fn(&Purpose) -> bool| {
                blueprint.cells.iter().filter(|it| is_wanted(it)).count()
            };
            let needs_port = |it: &Step| it.judges.is_some() || !it.program.code.ports.is_empty();
            blueprint.listing.as_ref().is_some_and(|listing| listing.steps.iter().all(needs_port))
                && count(&|it| it.far.is_some()) == 1
                && count(&|it| self.net.kind(it.part).is_port()) == 1
        };
        let simple: Vec<bool> = self.regions.iter().map(is_simple).collect();
        for blueprint in &mut self.regions {
            let mut neighbours = blueprint.cells.iter().filter_map(|purpose| purpose.far);
            blueprint.is_exact =
                !self.has_parallel_functions && neighbours.all(|far| simple[far.region.index()]);
        }
    }

    /// For each part, whether a guard may look at the values that leave it.
    pub(crate) fn tested(&self) -> &[bool] {
        self.tested.get_or_init(|| self.net.tested_parts())
    }

    /// Whether a step of a port may have to fire for a shy operation at once.
    pub(crate) fn is_sociable(&self, port: PartId) -> bool {
        self.sociable.get_or_init(|| self.find_sociable())[port.index()]
    }

    /// The inputs at which a value may have to be copied.
    pub(crate) fn copying(&self) -> &[End] {
        self.copying.get_or_init(|| self.net.copies(|_| true))
    }

    /// The cell of a part that has one, and then the writer's if it is a ring.
    pub(crate) fn places(&self, part: PartId) -> impl Iterator<Item = Place> + use<> {
        let own = self.place(part);
        own.into_iter().chain(own.and_then(|own| self.purpose(own).far))
    }

    /// The cell of a part that has one. That of a ring is the reader's.
    #[inline]
    pub(crate) fn place(&self, part: PartId) -> Option<Place> {
        Some(Place { region: self.partition.region(part), cell: self.cells[part.index()]? })
    }

    /// The cell of a part that has one in this region.
    #[inline]
    pub(crate) fn cell(&self, region: RegionId, part: PartId) -> Option<CellId> {
        let own = self.place(part)?;
        let is_here = |place: &Place| place.region == region;
        Some(own)
            .filter(is_here)
            .or_else(|| self.purpose(own).far.filter(is_here))
            .map(|it| it.cell)
    }

    #[inline]
    pub(crate) fn purpose(&self, Place { region, cell }: Place) -> Purpose {
        self.regions[region.index()].cells[cell.index()]
    }

    /// Where a search for the steps of a cell starts, so that it stays in the region.
    pub(crate) fn seed(&self, region: RegionId, cell: CellId) -> Seed {
        match self.purpose(Place { region, cell }) {
            Purpose { part, far: None } => Seed::Part(part),
            Purpose { part, far: Some(far) } => {
                Seed::End(End { part, index: u32::from(far.region < region) })
            }
        }
    }
}
