//! What `new` does: it flattens the definition's shape, gives each part its arguments, and hands
//! out the ports.
//!
//! Each definition has a hidden function that holds its types and user code. It calls
//! [`Wiring::flatten`], and the hidden functions of the definitions that it uses.

mod primitives;
mod types;

use std::fmt;

use reo_automata::Shared;
use reo_automata::net::{Builder, Fault, Instance, InstanceId, Kind, PartId, Stop};
use reo_automata::shape::{self, Host, LeafId, MAX_PARTS, Ports, Shape, SiteId};

pub use types::{Carries, Type, Types, arrow, clone_for_each_use};

use crate::engine::{Composed, Connector, Engine, State};
use crate::port::{Port, Receiver, Sender};
use crate::sync::Arc;
use crate::values::{Function, Ticket};

/// The arguments of `try_new` give no valid wiring.
///
/// Its message names the definition and the cause: an index out of range, arithmetic that leaves
/// `usize`, arrays of unequal length, a node without an arrow in or out, a buffer with no room, or a
/// size or depth past the limit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildError {
    message: String,
}

impl BuildError {
    fn new(fault: &Fault, root: &Instance, own: &Instance) -> Self {
        let within =
            if own.user.is_some() { format!("in `{}`, ", own.shape.name) } else { String::new() };
        Self { message: format!("cannot build `{}`: {within}{}", root.shape.name, fault.message) }
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(f)
    }
}

impl std::error::Error for BuildError {}

/// Makes `new` of `try_new`.
#[track_caller]
pub fn built<T>(result: Result<T, BuildError>) -> T {
    match result {
        Ok(connector) => connector,
        Err(error) => panic!("{error}"),
    }
}

/// What a site's arguments make of its part.
pub enum Equipment {
    /// Its code.
    Function(Box<dyn Function>),
    /// Its capacity and first values.
    Buffer(usize, Vec<Ticket>),
    /// The ports of the definition that it is.
    Definition(Result<Ports, Stop>),
}

type Equip<'a> = Box<dyn FnMut(&mut Wiring, &[usize]) -> Equipment + 'a>;

/// The code at a site, which gets the variables of the enclosing loops.
pub struct Site<'a>(Option<Equip<'a>>);

impl<'a> Site<'a> {
    /// A primitive that needs no code.
    pub fn plain() -> Self {
        Self(None)
    }

    /// A site in a loop.
    pub fn each(equip: impl FnMut(&mut Wiring, &[usize]) -> Equipment + 'a) -> Self {
        Self(Some(Box::new(equip)))
    }

    /// A site outside loops, which may use up what it captures.
    pub fn once(equip: impl FnOnce(&mut Wiring, &[usize]) -> Equipment + 'a) -> Self {
        let mut equip = Some(equip);
        Self::each(move |wiring, rounds| {
            equip.take().expect("the site is in no loop")(wiring, rounds)
        })
    }
}

/// The value of a leaf of a shape.
pub enum Leaf {
    /// An integer or a truth value.
    Number(i128),
    /// The values of a loop variable.
    Items(Vec<usize>),
}

/// A type that sizes, indices and conditions may have.
#[diagnostic::on_unimplemented(
    message = "a size or index must be an integer, not `{Self}`",
    label = "expected `usize`"
)]
pub trait Whole {
    /// The value.
    fn leaf(self) -> Leaf;
}

macro_rules! whole {
    ($($integer:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Whole for $integer {
            fn leaf(self) -> Leaf {
                Leaf::Number(self as i128)
            }
        }
    )*};
}
whole!(usize u8 u16 u32 u64 u128 isize i8 i16 i32 i64 i128);

impl Leaf {
    /// A condition.
    pub fn truth(value: bool) -> Self {
        Self::Number(value.into())
    }

    /// What a `for` runs over. One item past the limit is enough to refuse it.
    pub fn items(items: impl IntoIterator<Item = usize>) -> Self {
        Self::Items(items.into_iter().take(MAX_PARTS + 1).collect())
    }
}

/// A connector under construction.
pub struct Wiring {
    builder: Builder,
    state: State,
    /// Who uses the definition that is about to be flattened.
    user: Option<(InstanceId, SiteId)>,
    /// How many outputs the primitive has that is about to be equipped.
    outputs: u32,
}

impl Default for Wiring {
    fn default() -> Self {
        Self { builder: Builder::new(MAX_PARTS), state: State::default(), user: None, outputs: 0 }
    }
}

impl Wiring {
    /// Starts the connector that a definition's hidden function has `wired`.
    ///
    /// # Errors
    ///
    /// The wiring is not valid.
    pub fn finish(
        mut self,
        wired: Result<Ports, Stop>,
        composed: &'static Composed,
    ) -> Result<Handles, BuildError> {
        let fault = match wired {
            Ok(ports) => {
                ports.expose(&mut self.builder);
                self.builder.dangling().next()
            }
            Err(Stop::Fault(fault) | Stop::Limit(fault)) => Some(fault),
            Err(Stop::Unknown) => unreachable!("the run time knows every size"),
        };
        if let Some(fault) = fault {
            let instances = self.builder.instances();
            return Err(BuildError::new(
                &fault,
                &instances[0],
                &instances[fault.instance.0 as usize],
            ));
        }
        let Self { builder, mut state, .. } = self;
        let net = builder.finish();
        match composed {
            Composed::Whole(program) => {
                assert_eq!(net.fingerprint(), program.fingerprint, "the macro composed another net")
            }
            Composed::Partly(_) => {
                if let Some(fault) = net.guard_faults().next() {
                    return Err(BuildError::new(
                        &fault,
                        net.instance(InstanceId(0)),
                        net.instance(fault.instance),
                    ));
                }
            }
        }
        state.grow(net.part_count());
        let connector = Arc::new(Connector::new(Engine::new(net, state, composed)));
        connector.lock().start();
        Ok(Handles { connector, declaration: 0 })
    }

    /// Notes that the wiring may clone values of this type.
    pub fn copies<T: Clone + 'static>(&mut self, _: Type<T>) {
        self.state.values.allow_copies::<T>();
    }

    /// Adds one use of a definition.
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
        let user = self.user.take();
        shape::flatten(Shared::Static(shape), user, &mut Definition { wiring: self, leaves, sites })
    }
}

/// A definition's code, as its shape is flattened.
struct Definition<'a, 'b> {
    wiring: &'a mut Wiring,
    leaves: &'a mut dyn FnMut(u32, &[usize]) -> Leaf,
    sites: &'a mut [Site<'b>],
}

impl Definition<'_, '_> {
    fn run(&mut self, site: SiteId, rounds: &[usize]) -> Option<Equipment> {
        self.sites[site.0 as usize].0.as_mut().map(|equip| equip(self.wiring, rounds))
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
        Ok(number)
    }

    fn items(&mut self, leaf: LeafId, rounds: &[usize]) -> Result<Vec<usize>, Stop> {
        let Leaf::Items(items) = (self.leaves)(leaf.0, rounds) else {
            unreachable!("the leaf is an iterator")
        };
        Ok(items)
    }

    fn equip(&mut self, site: SiteId, part: PartId, rounds: &[usize]) -> Result<(), String> {
        let made = *self.wiring.builder.part(part);
        self.wiring.outputs = made.outputs;
        let equipment = self.run(site, rounds);
        let state = &mut self.wiring.state;
        state.grow(part.index() + 1);
        match equipment {
            Some(Equipment::Function(function)) => {
                state.extras[part.index()].function = Some(function)
            }
            Some(Equipment::Buffer(capacity, values)) => {
                shape::check_buffer(capacity, values.len())?;
                state.slots[part.index()].capacity = u32::try_from(capacity).unwrap_or(u32::MAX);
                values.into_iter().for_each(|value| state.push(part.0, value));
                if state.has(part.0) {
                    state.touch(part);
                }
            }
            Some(Equipment::Definition(_)) => unreachable!("the site is a primitive"),
            None => {
                state.slots[part.index()].capacity = matches!(made.kind, Kind::Buffer(_)).into()
            }
        }
        Ok(())
    }

    fn instantiate(&mut self, user: (InstanceId, SiteId), rounds: &[usize]) -> Result<Ports, Stop> {
        self.wiring.user = Some(user);
        let Some(Equipment::Definition(ports)) = self.run(user.1, rounds) else {
            unreachable!("the site is a definition")
        };
        ports
    }
}

/// Hands out the ports of a new connector, one declaration after the other.
pub struct Handles {
    connector: Arc<Connector>,
    declaration: usize,
}

/// A field of a connector's struct.
pub trait Field {
    /// Makes it of the ports of one declaration.
    fn from_ports(ports: &mut impl Iterator<Item = Handle>) -> Self;
}

/// A port that has no type yet.
pub struct Handle(Arc<Connector>, PartId);

fn next_port<T: Send + 'static>(ports: &mut impl Iterator<Item = Handle>) -> Port {
    let Handle(connector, id) = ports.next().expect("the macro knows how many ports there are");
    Port::new::<T>(connector, id)
}

impl<T: Send + 'static> Field for Sender<T> {
    fn from_ports(ports: &mut impl Iterator<Item = Handle>) -> Self {
        Self::new(next_port::<T>(ports))
    }
}

impl<T: Send + 'static> Field for Receiver<T> {
    fn from_ports(ports: &mut impl Iterator<Item = Handle>) -> Self {
        Self::new(next_port::<T>(ports))
    }
}

impl<F: Field, const N: usize> Field for [F; N] {
    fn from_ports(ports: &mut impl Iterator<Item = Handle>) -> Self {
        std::array::from_fn(|_| F::from_ports(ports))
    }
}

impl<F: Field> Field for Vec<F> {
    fn from_ports(ports: &mut impl Iterator<Item = Handle>) -> Self {
        ports.map(|port| F::from_ports(&mut std::iter::once(port))).collect()
    }
}

impl Handles {
    /// The ports of the next declaration.
    pub fn field<F: Field>(&mut self) -> F {
        let ports = &self.connector.net.ports()[self.declaration];
        self.declaration += 1;
        F::from_ports(&mut ports.iter().map(|&id| Handle(Arc::clone(&self.connector), id)))
    }
}
