//! Gives the ports of a new connector their types.

use std::sync::Arc;

use super::joiner::{Block, Joiner, Party};
use crate::party::Ticket;
use crate::port::{Port, Receiver, Sender};
use crate::scheduler::Connector;
use crate::task::{AsyncReceiver, AsyncSender};

/// Hands out the ports of a new connector or party, one declaration after the other.
pub struct Handles {
    connector: Arc<Connector>,
    party: Option<Ticket>,
    declaration: usize,
    blocks: std::vec::IntoIter<Block>,
    /// For a party that has joined at another site: the ports of each declaration.
    far: Option<std::vec::IntoIter<Vec<Port>>>,
}

/// A field of a connector's struct.
pub trait Field {
    /// Makes it of the ports of one declaration.
    fn from_ports(ports: &mut impl Iterator<Item = Handle>) -> Self;
}

/// A port that has no type yet.
pub struct Handle(Port);

fn next_port(ports: &mut impl Iterator<Item = Handle>) -> Arc<Port> {
    ports.next().expect("the macro knows how many ports there are").0.into()
}

// These are written out, since rustc quotes them where a port's type is not `Send`.
impl<T: Send + 'static> Field for Sender<T> {
    fn from_ports(ports: &mut impl Iterator<Item = Handle>) -> Self {
        Self::new(next_port(ports).into())
    }
}

impl<T: Send + 'static> Field for Receiver<T> {
    fn from_ports(ports: &mut impl Iterator<Item = Handle>) -> Self {
        Self::new(next_port(ports).into())
    }
}

impl<T: Send + 'static> Field for AsyncSender<T> {
    fn from_ports(ports: &mut impl Iterator<Item = Handle>) -> Self {
        Self::new(next_port(ports).into())
    }
}

impl<T: Send + 'static> Field for AsyncReceiver<T> {
    fn from_ports(ports: &mut impl Iterator<Item = Handle>) -> Self {
        Self::new(next_port(ports).into())
    }
}

/// For a host, which never knows the type.
impl Field for Arc<Port> {
    fn from_ports(ports: &mut impl Iterator<Item = Handle>) -> Self {
        next_port(ports)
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
    pub(super) fn new(
        connector: Arc<Connector>,
        party: Option<Ticket>,
        blocks: Vec<Block>,
    ) -> Self {
        Self { connector, party, declaration: 0, blocks: blocks.into_iter(), far: None }
    }

    #[cfg(feature = "remote")]
    pub(crate) fn far(connector: Arc<Connector>, ports: Vec<Vec<Port>>) -> Self {
        Self { far: Some(ports.into_iter()), ..Self::new(connector, None, Vec::new()) }
    }

    /// The ports of the next declaration.
    pub fn field<F: Field>(&mut self) -> F {
        if let Some(far) = &mut self.far {
            return F::from_ports(&mut far.next().into_iter().flatten().map(Handle));
        }
        let locked = self.connector.lock();
        let seat =
            self.party.zip(locked.roster.as_ref()).map(|(ticket, roster)| roster.seat(ticket));
        let first =
            seat.map_or(Some(0), |seat| Some(locked.layout.seating.seats[seat?].ports.start));
        // A party has been freed by now only if all its arrays are empty.
        let ports = first
            .into_iter()
            .flat_map(|first| &locked.layout.net.ports()[first + self.declaration]);
        let field = F::from_ports(
            &mut ports.map(|&part| Handle(Port::new(&self.connector, &locked, part))),
        );
        self.declaration += 1;
        field
    }

    /// The joiner of the next `party` block.
    pub fn joiner<P: Party, Params: 'static>(&mut self) -> Joiner<P, Params> {
        Joiner::new(
            self.connector.clone(),
            self.blocks.next().expect("the definition has the block"),
        )
    }
}
