//! The messages between sites, in postcard's format. Any change to a type here, to [`Error`] or to a frame needs a
//! new [`VERSION`].

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::sync::Arc;

use super::definition::Definition;
use super::error::{Error, WireError};
use crate::wiring::JoinError;

pub(super) const VERSION: u8 = 2;

/// The most bytes that one serialised value may take: 16 MiB.
pub const MAX_VALUE: usize = 16 << 20;

/// A message takes no further value once it has so many bytes of them, or so many values.
const BATCH_BYTES: usize = 1 << 20;
const BATCH_VALUES: usize = 4096;

/// Room for a full batch, a last value, and all else.
pub(super) const MAX_MESSAGE: usize = BATCH_BYTES + MAX_VALUE + (1 << 20);

pub(super) fn batch_has_room(values: usize, bytes: usize) -> bool {
    values < BATCH_VALUES && bytes < BATCH_BYTES
}

/// Drawn at random, so that a restarted process is a new site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct SiteId(pub u64);

/// A port's place in the order of declaration. Those of parties follow, and none is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct PortId(pub usize);

/// A joiner's place in the order of declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct JoinerId(pub usize);

/// Pairs a request with its answer; counts up within one site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct RequestId(pub u64);

/// Names a large value, and all its clones, on every site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct ValueId {
    pub origin: SiteId,
    pub serial: u64,
}

/// Where a site serves its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Address {
    pub site: SiteId,
    /// Its TCP port on 127.0.0.1. Only a number, so that no message can send a site anywhere else.
    pub loopback: Option<u16>,
}

/// How values are serialised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Format {
    Postcard,
    MessagePack,
}

/// A serialised value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Payload(pub Arc<Vec<u8>>);

/// What the `filter` or `route` with this part number says of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Verdict {
    pub part: u32,
    pub choice: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Message {
    ToHost(ToHost),
    ToMember(ToMember),
    /// Asks for a large value: of its holder, or of the host, which then relays it.
    Fetch(ValueId, Address),
    /// Without a payload, the value is not to be had.
    Value(ValueId, Option<Payload>),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum ToHost {
    /// Gets exactly one [`ToMember::Answer`].
    Request(RequestId, Request),
    /// Asks for the answer now. The host alone decides whether the step came first.
    Withdraw(RequestId),
    /// The value at this place in the answer to this request no longer needs its holder.
    Fetched(RequestId, usize),
    Leave,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Request {
    /// A site's first message.
    Attach {
        definition: Definition,
        format: Format,
        loopback: Option<u16>,
    },
    Claim(PortId),
    /// One send after the other, until one does not complete.
    Send(PortId, Patience, Vec<Offer>),
    /// One receive, and then those that complete at once, up to so many in all.
    Receive(PortId, Patience, usize),
    Close(PortId),
    /// Answered once every port and joiner is closed.
    AwaitEnd,
    /// Answered once the port is disconnected.
    Watch(PortId),
    /// With the tuple of the party's arguments.
    Join(JoinerId, Payload),
    CloseJoiner(JoinerId),
    CountParties(JoinerId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Patience {
    /// Withdrawn at once unless it completes at once.
    None,
    UntilWithdrawn,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Offer {
    Inline(Payload),
    /// The sender keeps the value, until a site that reads it asks for it.
    Kept {
        serial: u64,
        verdicts: Vec<Verdict>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum ToMember {
    Answer(RequestId, Answer),
    /// The connector has no more use for this value.
    Forget(ValueId),
    /// The reason for any disconnection from now on.
    Fault(#[serde(with = "WireError")] Error),
    /// The last message. The listed ports had come to an orderly end.
    Goodbye {
        ended: Vec<PortId>,
    },
    /// A site has been lost, whose parties have left without disconnecting anybody.
    PartiesLost,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Answer {
    pub outcome: Outcome,
    /// How many of the offers were taken.
    pub sent: usize,
    pub received: Vec<Delivery>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Outcome {
    Done,
    Withdrawn,
    Disconnected,
    Failed(#[serde(with = "WireError")] Error),
    /// The party's number, and the ports of each of its declarations.
    Joined(Option<u64>, Vec<Vec<PortId>>),
    NotJoined(#[serde(with = "WireJoinError")] JoinError),
    Counted(usize),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "JoinError")]
enum WireJoinError {
    Closed,
    Disconnected,
    Invalid(String),
}

/// What one receive has taken from the connector.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Delivery {
    Inline(Payload),
    /// It stays where it is until fetched; without a holder, only a cached copy can serve.
    Kept(ValueId, Option<Address>),
    Failed(#[serde(with = "WireError")] Error),
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, sent: 0, received: Vec::new() }
    }
}

impl Offer {
    fn inline_bytes(&self) -> usize {
        if let Self::Inline(payload) = self { payload.len() } else { 0 }
    }
}

impl Delivery {
    pub fn inline_bytes(&self) -> usize {
        if let Self::Inline(payload) = self { payload.len() } else { 0 }
    }
}

impl Message {
    /// How many of its bytes are users' values.
    pub fn value_bytes(&self) -> usize {
        match self {
            Self::ToHost(ToHost::Request(_, Request::Send(_, _, offers))) => {
                offers.iter().map(Offer::inline_bytes).sum()
            }
            Self::ToMember(ToMember::Answer(_, answer)) => {
                answer.received.iter().map(Delivery::inline_bytes).sum()
            }
            Self::Value(_, Some(payload)) => payload.len(),
            _ => 0,
        }
    }

    /// Whether it only frees memory, and so can wait to travel with the next message.
    pub fn can_wait(&self) -> bool {
        matches!(self, Self::ToHost(ToHost::Fetched(..)) | Self::ToMember(ToMember::Forget(_)))
    }
}

pub(super) fn append(item: &impl Serialize, bytes: &mut Vec<u8>) {
    postcard::to_io(item, bytes).expect("messages hold only types that postcard supports");
}

/// `None` unless the bytes are exactly one `T`.
pub(super) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::take_from_bytes(bytes).ok().and_then(|(item, rest)| rest.is_empty().then_some(item))
}

impl Payload {
    pub fn len(&self) -> usize {
        self.0.len()
    }
}

impl From<Vec<u8>> for Payload {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Arc::new(bytes))
    }
}

impl Serialize for Payload {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Payload {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Borrowed first, so that a length which the message does not back allocates nothing.
        let bytes = <&[u8]>::deserialize(deserializer)?;
        if bytes.len() > MAX_VALUE {
            return Err(serde::de::Error::custom(Error::TooLarge));
        }
        Ok(bytes.to_vec().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn send(offer: Offer) -> Vec<u8> {
        let request = Request::Send(PortId(2), Patience::UntilWithdrawn, vec![offer]);
        postcard::to_stdvec(&Message::ToHost(ToHost::Request(RequestId(5), request))).unwrap()
    }

    fn accepted(message: &[u8]) -> bool {
        parse::<Message>(message).is_some()
    }

    #[test]
    fn the_format_of_this_version_is_fixed() {
        let message = send(Offer::Inline(b"hi".to_vec().into()));
        assert_eq!((VERSION, &message[..]), (2, &[0, 0, 5, 2, 2, 1, 1, 0, 2, b'h', b'i'][..]));
    }

    #[test]
    fn cut_and_padded_messages_are_rejected() {
        let verdicts = vec![Verdict { part: 3, choice: 1 }];
        let inline = Offer::Inline(vec![1; 20].into());
        for whole in [Offer::Kept { serial: 900, verdicts }, inline].map(send) {
            assert!(accepted(&whole));
            assert!((0..whole.len()).all(|cut| !accepted(&whole[..cut])));
            assert!(!accepted(&[&whole[..], &[0]].concat()));
        }
    }

    #[test]
    fn a_length_that_the_message_does_not_back_is_rejected() {
        let exabyte = postcard::to_stdvec(&(1u64 << 60)).unwrap();
        for rest in [&[][..], &[1, 0], &[1, 1, 9]] {
            assert!(!accepted(&[&[0, 0, 5, 2, 2, 1], rest, &exabyte].concat()));
        }
    }

    #[test]
    fn the_limit_on_values_is_exact() {
        assert!(accepted(&send(Offer::Inline(vec![0; MAX_VALUE].into()))));
        assert!(!accepted(&send(Offer::Inline(vec![0; MAX_VALUE + 1].into()))));
    }
}
