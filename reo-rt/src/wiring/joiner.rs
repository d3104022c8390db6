//! The handle by which parties join a connector.

use std::any::Any;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, Mutex};

use reo_automata::flatten::{MAX_PARTS, Ports};
use reo_automata::net::Stop;
use reo_automata::party::{Core, Fragment};
use reo_automata::shape::{PartyId, SiteId};

use super::error::{JoinError, cause};
use super::{Handles, Wiring};
use crate::lock::lock;
use crate::scheduler::{Closing, Connector, Newcomer, Phase, Rebuff};
use crate::time::Clock;
use crate::types::for_each_tuple;

/// The struct of a `party` block.
pub trait Party {
    /// Takes its fields, in order.
    fn from_handles(handles: Handles) -> Self;
}

/// Is told the type of a port's values.
pub trait Survey<T> {
    /// Takes in one declaration.
    fn port(&mut self);
}

/// The struct of a `party` block, if `S` takes the types of all its ports.
pub trait Declares<S> {
    /// Goes through its fields, in order.
    fn declare(survey: &mut S);
}

/// The seam behind which `remote` takes over a joiner whose connector runs at another site.
pub(crate) trait FarJoiner<Params>: Send + Sync {
    fn join(&self, params: Params) -> Result<Handles, JoinError>;

    fn close(&self);

    fn len(&self) -> usize;
}

type Recipe<Params> = Box<dyn Fn(&mut Wiring, Params) -> Result<Ports, Stop> + Send + Sync>;

/// The code of a `party` block: a [`Recipe`] for its parameters.
pub(super) struct Block {
    id: PartyId,
    recipe: Box<dyn Any + Send + Sync>,
}

impl Wiring {
    /// Adds the code of the `party` block with this number. Each party that joins uses up a clone.
    pub fn party<Params: 'static>(
        &mut self,
        number: u32,
        wire: impl FnOnce(&mut Wiring, Params) -> Result<Ports, Stop> + Clone + Send + 'static,
    ) {
        let wire = Mutex::new(wire);
        let recipe: Recipe<Params> = Box::new(move |wiring, params| {
            let wire = lock(&wire).clone();
            wire(wiring, params)
        });
        self.blocks.push(Block { id: PartyId(number), recipe: Box::new(recipe) });
        self.blocks.sort_by_key(|block| block.id);
    }
}

/// What all clones of a joiner share. It closes when it is dropped.
struct Entrance {
    connector: Arc<Connector>,
    core: Arc<Core>,
    block: Block,
    /// That which the connector was built with.
    clock: Clock,
}

/// Lets parties join a connector. Each `party field: Name(params) { … }` block gives its connector a `field`
/// of the type `Joiner<Name, (params…)>`.
///
/// A party leaves by closing or dropping its ports, which disconnects nobody else while the joiner is open.
/// The joiner closes when its last clone is dropped, or on [`close`](Self::close).
///
/// ```
/// reo_rt::reo! {
///     connector Radio {
///         input say: u32;
///
///         party listeners: Listener(least: u32) {
///             output hear: u32;
///             say -> filter(move |n| *n >= least) -> fifo(8) -> hear;
///         }
///     }
/// }
///
/// let Radio { say, listeners } = Radio::new();
/// say.send(7)?; // Nobody listens yet.
/// let Listener { hear } = listeners.join(5)?;
/// say.send_all([4, 6])?;
/// drop(say);
/// assert_eq!(hear.iter().collect::<Vec<_>>(), [6]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Joiner<P, Params = ()> {
    entrance: Arc<Entrance>,
    party: fn(Handles) -> P,
    /// Takes all calls, if the joiner was claimed from a host.
    far: Option<Arc<dyn FarJoiner<Params>>>,
}

impl Entrance {
    fn join(
        &self,
        wire: impl FnOnce(&mut Wiring) -> Result<Ports, Stop>,
    ) -> Result<Handles, JoinError> {
        if !self.connector.lock().roster.as_ref().is_some_and(|it| it.is_open(self.block.id)) {
            return Err(JoinError::Closed);
        }
        let mut wiring = Wiring::new(None);
        wiring.joining = Some((self.core.clone(), self.block.id));
        // Only aliases lie between the connector and the definition with the block.
        wiring.path = vec![SiteId(0); self.core.instance().0 as usize];
        let wired = self.clock.enter(|| wire(&mut wiring));
        let Wiring { builder, equipment, cloners, .. } = wiring;
        let ports = wired
            .map_err(|stop| JoinError::Invalid(cause(&super::fault(stop), builder.instances())))?;
        let fragment = Arc::new(Fragment::new(self.block.id, builder, &ports));
        match self.connector.join(&mut Newcomer { fragment, equipment, cloners }) {
            Ok(ticket) => Ok(Handles::new(self.connector.clone(), Some(ticket), Vec::new())),
            Err(Rebuff::Closed) => Err(JoinError::Closed),
            Err(Rebuff::Disconnected) => Err(JoinError::Disconnected),
            Err(Rebuff::Invalid(fault, instances)) => {
                Err(JoinError::Invalid(cause(&fault, &instances)))
            }
            Err(Rebuff::TooLarge) => Err(JoinError::Invalid(format!(
                "the connector would grow past the limit of {MAX_PARTS} parts"
            ))),
        }
    }

    fn close(&self) {
        self.connector.close(Closing::Joiner(self.block.id));
    }
}

impl Drop for Entrance {
    fn drop(&mut self) {
        self.close();
    }
}

impl<P, Params> Joiner<P, Params> {
    pub(super) fn new(connector: Arc<Connector>, block: Block) -> Self
    where
        P: Party,
    {
        let core =
            connector.lock().roster.as_ref().expect("the connector has parties").core.clone();
        let entrance = Arc::new(Entrance { connector, core, block, clock: Clock::entered() });
        Self { entrance, party: P::from_handles, far: None }
    }

    pub(crate) fn join_with(&self, params: Params) -> Result<P, JoinError>
    where
        Params: 'static,
    {
        self.enter(params).map(self.party)
    }

    pub(crate) fn enter(&self, params: Params) -> Result<Handles, JoinError>
    where
        Params: 'static,
    {
        if let Some(far) = &self.far {
            return far.join(params);
        }
        let recipe: &Recipe<Params> =
            self.entrance.block.recipe.downcast_ref().expect("the block has these parameters");
        self.entrance.join(|wiring| recipe(wiring, params))
    }

    /// Its connector and its block, unless it was claimed from a host.
    #[cfg(feature = "remote")]
    pub(crate) fn home(&self) -> Option<(&Arc<Connector>, &Core, PartyId)> {
        let Entrance { connector, core, block, .. } = &*self.entrance;
        self.far.is_none().then_some((connector, core, block.id))
    }

    /// A joiner like this one, whose calls all go to another site.
    #[cfg(feature = "remote")]
    pub(crate) fn twin(&self, far: Arc<dyn FarJoiner<Params>>) -> Self {
        Self { far: Some(far), ..self.clone() }
    }

    /// Lets nobody else join, for all its clones. Those who are present stay. Once they have left too, whatever
    /// needed them is cut off.
    pub fn close(&self) {
        self.far.as_ref().map_or_else(|| self.entrance.close(), |far| far.close());
    }

    /// How many parties have joined and have not yet been freed. One is freed when its ports are closed and what
    /// it had sent is delivered, or when the connector stops.
    #[must_use]
    pub fn len(&self) -> usize {
        if let Some(far) = &self.far {
            return far.len();
        }
        let locked = self.entrance.connector.lock();
        let roster = locked.roster.as_ref().filter(|_| locked.phase == Phase::Running);
        roster.map_or(0, |roster| roster.len(self.entrance.block.id))
    }

    /// Whether [`len`](Self::len) is 0.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

macro_rules! join {
    ($($name:ident $index:tt,)*) => {
        impl<P, $($name: 'static),*> Joiner<P, ($($name,)*)> {
            /// Makes the block's wiring anew with these arguments, between two steps, and gives its ports. It
            /// never waits for another party.
            ///
            /// # Errors
            ///
            /// The joiner is closed, the wiring is not valid, or every port of the party would be disconnected.
            ///
            /// # Panics
            ///
            /// It passes on the panics of the functions that it runs, as an operation does.
            #[allow(non_snake_case, clippy::too_many_arguments, reason = "it is written once for every length")]
            pub fn join(&self, $($name: $name),*) -> Result<P, JoinError> {
                self.join_with(($($name,)*))
            }
        }
    };
}
join!();
for_each_tuple!(join);

impl<P, Params> Clone for Joiner<P, Params> {
    fn clone(&self) -> Self {
        Self { entrance: self.entrance.clone(), party: self.party, far: self.far.clone() }
    }
}

impl<P, Params> fmt::Debug for Joiner<P, Params> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Entrance { core, block, .. } = &*self.entrance;
        f.debug_struct("Joiner")
            .field("party", &core.shape().parties[block.id.index()].name)
            .finish_non_exhaustive()
    }
}

impl<P, Params> UnwindSafe for Joiner<P, Params> {}
impl<P, Params> RefUnwindSafe for Joiner<P, Params> {}
