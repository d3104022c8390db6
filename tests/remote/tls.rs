//! TLS, with certificates that the tests make.

use reo_rt::remote::{Config, Error, Site};
use serde_json::{Value, json};
use std::net::TcpListener;

use crate::certificates::Authority;
use crate::relay::Relay;
use crate::security::{Dictionary, QueueSite, Settings, login, with};
use crate::support::{NAME, Queue, large, with_deadline, zenoh_config};

const ADDRESS: &str = "127.0.0.1";

fn config(mode: &str, (side, port): (&str, u16), tls: &Value, more: Settings) -> Config {
    let endpoints = (&*format!("{side}/endpoints"), json!([format!("tls/{ADDRESS}:{port}")]));
    let settings = [&[endpoints, ("transport/link/tls", tls.clone())], more].concat();
    with(zenoh_config(mode, None, None), &settings)
}

fn host(tls: &Value, more: Settings) -> (QueueSite, u16) {
    let start = || {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        Site::host(&config("peer", ("listen", port), tls, more), NAME, Queue::new())
            .map(|it| (it, port))
    };
    (1..8).fold(start(), |result, _| result.or_else(|_| start())).unwrap()
}

fn attach(mode: &str, port: u16, tls: &Value, more: Settings) -> Result<QueueSite, Error> {
    Site::attach(&config(mode, ("connect", port), tls, more), NAME, Queue::new())
}

#[track_caller]
fn assert_kept_out(port: u16, tls: &Value, more: Settings) {
    assert!(matches!(attach("client", port, tls, more), Err(Error::Network(_))), "{tls}");
}

#[track_caller]
fn assert_let_in(host: &QueueSite, port: u16, tls: &Value, more: Settings) {
    let relay = Relay::to(port);
    let writer = attach("client", relay.port, tls, more).unwrap();
    let reader = attach("peer", port, tls, more).unwrap();
    let tx = writer.claim(|c| &c.tx).unwrap();
    relay.cut();
    tx.send(large('a')).unwrap();
    assert!(reader.claim(|c| &c.rx).unwrap().recv() == Ok(large('a')));
    assert_eq!(host.fault(), None);
}

#[test]
fn a_site_joins_only_a_host_whose_certificate_it_trusts_for_that_address() {
    with_deadline(|| {
        let (ours, theirs) = (Authority::new(), Authority::new());
        let site = json!({ "root_ca_certificate": ours.settings(&["site"], &ours, false)["root_ca_certificate"] });
        for (signer, name) in [(&theirs, ADDRESS), (&ours, "elsewhere")] {
            let (_impostor, port) = host(&signer.settings(&[name], &ours, false), &[]);
            assert_kept_out(port, &site, &[]);
        }
        let (host, port) = host(&ours.settings(&[ADDRESS], &ours, false), &[]);
        let plain = with(zenoh_config("client", None, Some(port)), &[]);
        assert!(matches!(QueueSite::attach(&plain, NAME, Queue::new()), Err(Error::Network(_))));
        assert_let_in(&host, port, &site, &[]);
    });
}

#[test]
fn with_mutual_tls_an_untrusted_certificate_gets_nothing() {
    with_deadline(|| {
        let (ours, theirs) = (Authority::new(), Authority::new());
        let (host, port) = host(&ours.settings(&[ADDRESS], &ours, true), &[]);
        let stranger = theirs.settings(&["site"], &ours, true);
        assert_kept_out(port, &stranger, &[]);
        assert_eq!(attach("peer", port, &stranger, &[]).err(), Some(Error::NoHost));
        // It trusts the host, and shows no certificate.
        assert_kept_out(port, &ours.settings(&["site"], &ours, false), &[]);
        assert_let_in(&host, port, &ours.settings(&["site"], &ours, true), &[]);
    });
}

#[test]
fn with_a_certificate_and_a_password_a_site_needs_both() {
    with_deadline(|| {
        let (ours, theirs, users) =
            (Authority::new(), Authority::new(), Dictionary::new("ann:secret"));
        let (host, port) = host(&ours.settings(&[ADDRESS], &ours, true), &[users.setting()]);
        let (trusted, right) = (ours.settings(&["site"], &ours, true), [login("ann", "secret")]);
        assert_kept_out(port, &trusted, &[login("ann", "guess")]);
        assert_kept_out(port, &theirs.settings(&["site"], &ours, true), &right);
        assert_let_in(&host, port, &trusted, &right);
    });
}
