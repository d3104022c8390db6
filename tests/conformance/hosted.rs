//! The corpus behind a `Site`, with every value large. So the scheduler has only the names of values,
//! and must fetch each before code reads it.

use reo_rt::remote::{Config, Error, Remote, Site};
use reo_rt::{Receiver, Sender};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::ports::Ports;
use crate::values::{Digest, Value, value};

type Input<C> = fn(&C) -> &Sender<Value>;
type Output<C> = fn(&C) -> &Receiver<Value>;

pub fn host<C: Remote + 'static>(
    connector: C,
    inputs: &[Input<C>],
    outputs: &[Output<C>],
) -> Ports {
    let site = Site::host(&Config::loopback(0).inline_up_to(0), "corpus", connector).unwrap();
    let senders: Vec<_> = inputs.iter().map(|&port| site.claim(port).unwrap()).collect();
    let receivers: Vec<_> = outputs.iter().map(|&port| site.claim(port).unwrap()).collect();
    // The host answers in order, so any request that changes nothing will do.
    let (input, output) = (inputs.first().copied(), outputs.first().copied());
    let catch_up = move || {
        let refusal = input.map_or_else(|| site.claim(output?).err(), |it| site.claim(it).err());
        assert_eq!((refusal, site.fault()), (Some(Error::Claimed), None));
    };
    Ports { host: Some(Box::new(catch_up)), ..Ports::new(senders, receivers) }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.digest().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u32::deserialize(deserializer).map(value)
    }
}
