//! The messages between sites. Any change to a type here, or to [`Error`], needs a new [`VERSION`].
//!
//! A frame is the version in one byte, then a message in postcard's format.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::sync::Arc;

use super::definition::Definition;
use super::error::{Error, WireError};

pub(super) const VERSION: u8 = 1;

/// The most bytes that one serialised value may take: 16 MiB.
pub const MAX_VALUE: usize = 16 << 20;

/// A frame holds at most one value; the rest is room for its header.
pub(super) const MAX_FRAME: usize = MAX_VALUE + (1 << 20);

/// Drawn at random, so that a restarted process is a new site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct SiteId(pub u64);

/// A port's place in the order of declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct PortId(pub usize);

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

/// A serialised value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Payload(Arc<[u8]>);

/// What the `filter` or `route` with this part number says of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Verdict {
    pub part: u32,
    pub choice: u32,
}

/// A message and its place in the stream from one site to another. Greetings, which are repeated, have number 0.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Numbered<M> {
    pub number: u64,
    pub message: M,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum ToHost {
    Hello(Definition),
    Join {
        loopback: Option<u16>,
    },
    /// Gets exactly one [`ToMember::Answer`].
    Request(RequestId, Request),
    /// Asks for the answer now. The host alone decides whether the step came first.
    Withdraw(RequestId),
    /// The value that answered this request no longer needs its holder.
    Fetched(RequestId),
    Leave,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Request {
    Claim(PortId),
    Send(PortId, Patience, Offer),
    Receive(PortId, Patience),
    Close(PortId),
    /// Answered once every port is closed.
    AwaitEnd,
    /// Answered once the port is disconnected.
    Watch(PortId),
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
    Welcome,
    Refused(#[serde(with = "WireError")] Error),
    Answer(RequestId, Answer),
    /// The connector has no more use for this value.
    Forget(ValueId),
    /// The reason for any disconnection from now on.
    Fault(#[serde(with = "WireError")] Error),
    /// The last message. The listed ports had come to an orderly end.
    Goodbye {
        ended: Vec<PortId>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Answer {
    Final(Outcome),
    /// A received value that stays where it is until fetched; without a holder, only a cached copy can serve.
    Fetch(ValueId, Option<Address>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Outcome {
    Done,
    Received(Payload),
    Withdrawn,
    Disconnected,
    Failed(#[serde(with = "WireError")] Error),
}

/// A query for a value. The reply is a frame with its [`Payload`].
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Fetch {
    pub holder: Address,
    pub value: ValueId,
}

/// Tells how many bytes of a message are a user's value.
pub(super) trait Message: Serialize + DeserializeOwned {
    fn payload(&self) -> Option<&Payload>;
}

impl Message for ToHost {
    fn payload(&self) -> Option<&Payload> {
        match self {
            Self::Request(_, Request::Send(_, _, Offer::Inline(payload))) => Some(payload),
            _ => None,
        }
    }
}

impl Message for ToMember {
    fn payload(&self) -> Option<&Payload> {
        match self {
            Self::Answer(_, Answer::Final(Outcome::Received(payload))) => Some(payload),
            _ => None,
        }
    }
}

pub(super) fn frame(message: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(message, vec![VERSION])
        .expect("messages hold only types that postcard supports")
}

/// `None` for a frame that is too long, of another version, or malformed.
pub(super) fn unframe<M: DeserializeOwned>(frame: &[u8]) -> Option<M> {
    match frame {
        [VERSION, message @ ..] if frame.len() <= MAX_FRAME => decode_all(message).ok(),
        _ => None,
    }
}

fn decode_all<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        Ok((_, rest)) => Err(Error::Encoding(format!("{} bytes are left over", rest.len()))),
        Err(cause) => Err(Error::Encoding(cause.to_string())),
    }
}

impl Payload {
    pub fn encode<T: Serialize>(value: &T) -> Result<Self, Error> {
        match postcard::serialize_with_flavor(value, Bounded(Vec::new())) {
            Ok(bytes) => Ok(Self(bytes.into())),
            Err(postcard::Error::SerializeBufferFull) => Err(Error::TooLarge),
            Err(cause) => Err(Error::Encoding(cause.to_string())),
        }
    }

    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, Error> {
        decode_all(&self.0)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

/// Stops serialising at [`MAX_VALUE`], however large the value is.
struct Bounded(Vec<u8>);

impl postcard::ser_flavors::Flavor for Bounded {
    type Output = Vec<u8>;

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        if self.0.len() + bytes.len() > MAX_VALUE {
            return Err(postcard::Error::SerializeBufferFull);
        }
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn finalize(self) -> postcard::Result<Vec<u8>> {
        Ok(self.0)
    }
}

impl Serialize for Payload {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Payload {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Borrowed first, so that a length which the frame does not back allocates nothing.
        let bytes = <&[u8]>::deserialize(deserializer)?;
        if bytes.len() > MAX_VALUE {
            return Err(serde::de::Error::custom(Error::TooLarge));
        }
        Ok(Self(bytes.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn send(offer: Offer) -> Vec<u8> {
        let request = Request::Send(PortId(2), Patience::UntilWithdrawn, offer);
        frame(&Numbered { number: 7, message: ToHost::Request(RequestId(5), request) })
    }

    fn accepted(frame: &[u8]) -> bool {
        unframe::<Numbered<ToHost>>(frame).is_some()
    }

    #[test]
    fn the_format_of_this_version_is_fixed() {
        let frame = send(Offer::Inline(Payload::encode(&"hi").unwrap()));
        assert_eq!(frame, [1, 7, 2, 5, 1, 2, 1, 0, 3, 2, b'h', b'i']);
    }

    #[test]
    fn cut_padded_and_foreign_frames_are_rejected() {
        let verdicts = vec![Verdict { part: 3, choice: 1 }];
        let inline = Offer::Inline(Payload::encode(&[1u8; 20]).unwrap());
        for whole in [Offer::Kept { serial: 900, verdicts }, inline].map(send) {
            assert!(accepted(&whole));
            assert!((0..whole.len()).all(|cut| !accepted(&whole[..cut])));
            assert!(!accepted(&[&whole[..], &[0]].concat()));
            assert!(!accepted(&[&[VERSION + 1], &whole[1..]].concat()));
        }
    }

    #[test]
    fn a_length_that_the_frame_does_not_back_is_rejected() {
        let exabyte = postcard::to_stdvec(&(1u64 << 60)).unwrap();
        let (payload, verdicts) = ([1, 7, 2, 5, 1, 2, 1, 0], [1, 7, 2, 5, 1, 2, 1, 1, 9]);
        assert!(!accepted(&[&payload[..], &exabyte].concat()));
        assert!(!accepted(&[&verdicts[..], &exabyte].concat()));
    }

    #[test]
    fn the_limit_on_values_is_exact_in_both_directions() {
        let prefix = 4;
        let largest = Payload::encode(&"x".repeat(MAX_VALUE - prefix)).unwrap();
        assert_eq!(largest.len(), MAX_VALUE);
        assert!(accepted(&send(Offer::Inline(largest))));
        assert_eq!(Payload::encode(&"x".repeat(MAX_VALUE - prefix + 1)), Err(Error::TooLarge));
        assert!(!accepted(&send(Offer::Inline(Payload(vec![0; MAX_VALUE + 1].into())))));
    }
}
