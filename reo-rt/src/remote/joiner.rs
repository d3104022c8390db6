//! Joiners across sites: a party's wiring is made at the host, and its ports belong to the site that asked.

use reo_automata::Shared;
use reo_automata::net::{Direction, Role};
use reo_automata::shape::{PartyId, Shape};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::sync::Arc;

use super::Error;
use super::codec::{Codec, decode, encode};
use super::definition::{Claimant, Description, Erased, ErasedJoiner, Port, Sealed, type_name};
use super::member::{FarPort, Member, Twin};
use super::wire::{Format, JoinerId, Outcome, Payload, PortId, Request};
use crate::port;
use crate::scheduler::Connector;
use crate::wiring::{Declares, FarJoiner, Handles, JoinError, Joiner, Survey};

/// The type of values of each of a party's declarations.
#[derive(Default)]
pub struct Types(Vec<(Codec, String)>);

impl<T: Serialize + DeserializeOwned + Send + 'static> Survey<T> for Types {
    fn port(&mut self) {
        self.0.push((Codec::of::<T>(), type_name::<T>()));
    }
}

impl Types {
    fn of<P: Declares<Self>>() -> Self {
        let mut types = Self::default();
        P::declare(&mut types);
        types
    }
}

impl<P: Declares<Types> + 'static, Params: Serialize + DeserializeOwned + 'static> Port
    for Joiner<P, Params>
{
}

impl<P: Declares<Types> + 'static, Params: Serialize + DeserializeOwned + 'static> Sealed
    for Joiner<P, Params>
{
    fn declaration(name: &str) -> String {
        let types = Vec::from_iter(Types::of::<P>().0.into_iter().map(|(_, name)| name));
        format!("party {name}{} {{ {} }}", type_name::<Params>(), types.join(", "))
    }

    fn add_to(&self, description: &mut Description) {
        description.note_connector(self.home().filter(|_| self.is_empty()).map(|home| home.0));
        description.joiners.push(Arc::new(self.clone()));
    }

    fn claim(&self, Claimant { member, description }: Claimant<'_>) -> Result<Self, Error> {
        let is_own = |home: &(&Arc<Connector>, _, _)| {
            description.connector.iter().any(|it| Arc::ptr_eq(it, home.0))
        };
        let (connector, core, block) =
            self.home().filter(is_own).expect("`claim` was given a joiner of another connector");
        if member.has_ended() {
            return Err(Error::HostLost);
        }
        let (member, connector, shape) = (member.clone(), connector.clone(), core.shape().clone());
        Ok(self.twin(Arc::new(Claimed {
            member,
            connector,
            shape,
            block,
            types: Types::of::<P>(),
        })))
    }
}

impl<P: Declares<Types>, Params: DeserializeOwned + 'static> ErasedJoiner for Joiner<P, Params> {
    fn join(&self, arguments: &Payload, format: Format) -> Result<Vec<Vec<Erased>>, JoinError> {
        let mut handles = self.enter(decode(&arguments.0, format).map_err(invalid)?)?;
        let declaration = |(codec, _)| {
            handles.field::<Vec<_>>().into_iter().map(|port| Erased { port, codec }).collect()
        };
        Ok(Types::of::<P>().0.into_iter().map(declaration).collect())
    }

    fn close(&self) {
        Joiner::close(self);
    }

    fn len(&self) -> usize {
        Joiner::len(self)
    }
}

fn invalid(error: Error) -> JoinError {
    JoinError::Invalid(error.to_string())
}

/// What a claimed joiner does in place of calling its connector.
struct Claimed {
    member: Arc<Member>,
    /// The site's own copy.
    connector: Arc<Connector>,
    shape: Shared<Shape>,
    block: PartyId,
    types: Types,
}

impl Claimed {
    fn id(&self) -> JoinerId {
        JoinerId(self.block.index())
    }

    fn handles(&self, number: Option<u64>, ports: Vec<Vec<PortId>>) -> Handles {
        let declarations = self.shape.parties[self.block.index()].ports.iter().zip(&self.types.0);
        let ports = declarations.zip(ports).map(|((&(family, direction), &(codec, _)), ids)| {
            let (is_input, is_array) =
                (direction == Direction::Input, self.shape.family(family).len.is_some());
            let port = |(index, id)| {
                let name =
                    (self.shape.clone(), Role::Named(family, is_array.then_some(index)), number);
                let far = FarPort::new(self.member.clone(), id, codec, Twin::OfParty { is_input });
                port::Port::far(self.connector.clone(), is_input, name, Arc::new(far))
            };
            (0..).zip(ids).map(port).collect()
        });
        Handles::far(self.connector.clone(), ports.collect())
    }
}

impl<Params: Serialize> FarJoiner<Params> for Claimed {
    fn join(&self, params: Params) -> Result<Handles, JoinError> {
        let arguments = encode(&params, self.member.network.config.format).map_err(invalid)?;
        match self.member.call(Request::Join(self.id(), arguments)) {
            Outcome::Joined(number, ports) => Ok(self.handles(number, ports)),
            Outcome::NotJoined(error) => Err(error),
            _ => Err(JoinError::Disconnected),
        }
    }

    fn close(&self) {
        self.member.call(Request::CloseJoiner(self.id()));
    }

    fn len(&self) -> usize {
        match self.member.call(Request::CountParties(self.id())) {
            Outcome::Counted(parties) => parties,
            _ => 0,
        }
    }
}
