//! Gives the ports of a new connector their types.

use std::sync::Arc;

use reo_automata::net::{Kind, PartId};

use crate::port::{Port, Receiver, Sender};
use crate::scheduler::{Connector, Socket};
use crate::task::{AsyncReceiver, AsyncSender};

/// Hands out the ports of a new connector, one declaration after the other.
pub struct Handles {
    pub(super) connector: Arc<Connector>,
    pub(super) declaration: usize,
}

/// A field of a connector's struct.
pub trait Field {
    /// Makes it of the ports of one declaration.
    fn from_ports(ports: &mut impl Iterator<Item = Handle>) -> Self;
}

/// A port that has no type yet.
pub struct Handle(Arc<Connector>, PartId);

fn next_port(ports: &mut impl Iterator<Item = Handle>) -> Arc<Port> {
    let Handle(connector, id) = ports.next().expect("the macro knows how many ports there are");
    let place = connector.layout.place(id).expect("a port has a cell");
    let socket = Socket { place, is_input: connector.layout.net.kind(id) == Kind::Input };
    Port::new(connector, socket, None).into()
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
        let ports = &self.connector.layout.net.ports()[self.declaration];
        self.declaration += 1;
        F::from_ports(&mut ports.iter().map(|&id| Handle(Arc::clone(&self.connector), id)))
    }
}
