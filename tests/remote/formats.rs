//! Types that need a self-describing format.

use reo_rt::remote::{Config, Error, Site};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::net::{IpAddr, Ipv4Addr};

use crate::support::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type")]
enum Tagged {
    Stop,
    Ping { to: IpAddr, times: u64 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Number(f64),
    Text(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Flattened {
    id: u8,
    #[serde(flatten)]
    rest: BTreeMap<String, u8>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Sparse {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    note: Option<u8>,
    bytes: Vec<u8>,
}

/// What arrives of a value that travels inline, and of one that is fetched.
fn carry<T>(value: &T, self_describing: bool) -> [Result<T, Error>; 2]
where
    T: Clone + Serialize + DeserializeOwned + Send + 'static,
{
    [usize::MAX, 0].map(|inline_up_to| {
        let config = |port| {
            Config::loopback(port).self_describing(self_describing).inline_up_to(inline_up_to)
        };
        let host = Site::host(&config(0), NAME, Queue::<T>::new()).unwrap();
        let site =
            Site::attach(&config(host.loopback_port().unwrap()), NAME, Queue::new()).unwrap();
        let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), host.claim(|c| &c.rx).unwrap());
        tx.send(value.clone()).map_err(|_| tx.fault().unwrap())?;
        rx.recv().map_err(|_| rx.fault().unwrap())
    })
}

#[track_caller]
fn assert_refused<T: Debug>(results: [Result<T, Error>; 2]) {
    for result in results {
        let fault = result.unwrap_err();
        assert!(matches!(fault, Error::Encoding(_)), "{fault}");
        assert!(fault.to_string().contains("`Config::self_describing`"), "{fault}");
    }
}

fn needs_the_option<T>(value: T)
where
    T: Clone + Debug + PartialEq + Serialize + DeserializeOwned + Send + 'static,
{
    with_deadline(move || {
        assert_eq!(carry(&value, true), [Ok(value.clone()), Ok(value.clone())]);
        assert_refused(carry(&value, false));
    });
}

#[test]
fn tagged_and_untagged_enums_need_the_option() {
    let ping = Tagged::Ping { to: Ipv4Addr::LOCALHOST.into(), times: u64::MAX };
    needs_the_option(vec![Tagged::Stop, ping]);
    needs_the_option([Untagged::Number(0.1), Untagged::Text("1".into())]);
}

#[test]
fn json_needs_the_option() {
    needs_the_option(json!({ "list": [null, true, -1, u64::MAX, 0.5, {}], "text": large('a') }));
}

#[test]
fn flattened_and_skipped_fields_need_the_option() {
    needs_the_option(Flattened { id: 1, rest: [("two".into(), 2)].into() });
    // Postcard would write 1, 7, 1, 0, 0, and read that as a note of 7, the bytes `[0]`, and an empty list.
    needs_the_option((Sparse { note: None, bytes: vec![7] }, vec![(0u8, 0u8)]));
}

#[test]
fn what_postcard_carries_arrives_in_either_format() {
    with_deadline(|| {
        let keyed = BTreeMap::from([((1u8, 'é'), Some(u128::MAX)), ((2, 'x'), None)]);
        let full = Sparse { note: Some(0), bytes: Vec::new() };
        let value = (keyed, full, (), Ok::<_, ()>(f32::INFINITY), Some(vec![None::<u8>]));
        for self_describing in [false, true] {
            assert_eq!(carry(&value, self_describing), [Ok(value.clone()), Ok(value.clone())]);
        }
    });
}

#[test]
fn a_some_of_nothing_never_arrives_as_none() {
    with_deadline(|| {
        let value = Some(None::<u8>);
        assert_eq!(carry(&value, false), [Ok(value), Ok(value)]);
        assert_refused(carry(&value, true));
        assert_refused(carry(&Some(json!(null)), true));
    });
}

#[test]
fn sites_must_agree_on_the_format() {
    with_deadline(|| {
        for (at_host, difference) in [
            (true, "the host has `Config::self_describing`, and it has not"),
            (false, "it has `Config::self_describing`, and the host has not"),
        ] {
            let own = Config::loopback(0).self_describing(at_host);
            let host = Site::host(&own, NAME, Queue::<u8>::new()).unwrap();
            let site =
                Site::attach(&config(&host).self_describing(!at_host), NAME, Queue::<u8>::new());
            assert_eq!(site.err(), Some(Error::Mismatch(difference.into())));
        }
    });
}
