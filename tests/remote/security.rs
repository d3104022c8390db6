//! Passwords, access control, and security settings that Zenoh would ignore.

use crate::support::{NAME, Queue, large, with_deadline, zenoh_config};
use reo_rt::remote::{Config, Error, Site, zenoh};
use serde_json::{Value, json};
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

pub type Settings<'a> = &'a [(&'a str, Value)];
pub type QueueSite = Site<Queue<String>>;

const USRPWD: &str = "transport/auth/usrpwd";

pub struct Dictionary(PathBuf);

impl Dictionary {
    pub fn new(users: &str) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        // JSON escapes the quotes, as it does the separators of a Windows path.
        let quote = if cfg!(unix) { "\"" } else { "" };
        let name =
            format!("{quote}users{quote}-{}-{}", std::process::id(), COUNT.fetch_add(1, Relaxed));
        let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
        std::fs::write(&path, users).unwrap();
        Self(path)
    }

    pub fn setting(&self) -> (&'static str, Value) {
        (USRPWD, json!({ "dictionary_file": self.0 }))
    }
}

impl Drop for Dictionary {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0);
    }
}

pub fn login(user: &str, password: &str) -> (&'static str, Value) {
    (USRPWD, json!({ "user": user, "password": password }))
}

pub fn with(mut config: zenoh::Config, settings: Settings) -> Config {
    for (key, value) in settings {
        config.insert_json5(key, &value.to_string()).unwrap();
    }
    Config::zenoh(config).lease(Duration::from_secs(2))
}

fn host(settings: Settings) -> (QueueSite, u16) {
    let start = || {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let config = with(zenoh_config("peer", Some(port), None), settings);
        Site::host(&config, NAME, Queue::new()).map(|host| (host, port))
    };
    (1..8).fold(start(), |result, _| result.or_else(|_| start())).unwrap()
}

fn attach(mode: &str, port: u16, settings: Settings) -> Result<QueueSite, Error> {
    Site::attach(&with(zenoh_config(mode, None, Some(port)), settings), NAME, Queue::new())
}

#[track_caller]
fn assert_kept_out(port: u16, settings: Settings) {
    assert!(matches!(attach("client", port, settings), Err(Error::Network(_))), "{settings:?}");
    assert_eq!(attach("peer", port, settings).err(), Some(Error::NoHost), "{settings:?}");
}

#[track_caller]
fn assert_refused(settings: Settings, reason: &str) {
    let config = with(zenoh_config("peer", None, None), settings);
    for start in [QueueSite::host, QueueSite::attach] {
        match start(&config, NAME, Queue::new()) {
            Err(Error::Network(text)) => assert!(text.contains(reason), "{settings:?}: {text}"),
            other => panic!("{settings:?}: {other:?}"),
        }
    }
}

#[test]
fn only_the_right_password_gets_in() {
    with_deadline(|| {
        let users = Dictionary::new("ann:secret\nbob:other\n");
        let (host, port) = host(&[users.setting()]);
        assert_kept_out(port, &[]);
        assert_kept_out(port, &[login("ann", "other")]);
        assert_kept_out(port, &[login("eve", "secret")]);
        let loopback = Config::loopback(port).lease(Duration::from_secs(1));
        assert_eq!(QueueSite::attach(&loopback, NAME, Queue::new()).err(), Some(Error::NoHost));

        let writer = attach("client", port, &[login("ann", "secret")]).unwrap();
        let reader = attach("peer", port, &[login("bob", "other")]).unwrap();
        writer.claim(|c| &c.tx).unwrap().send(large('a')).unwrap();
        assert!(reader.claim(|c| &c.rx).unwrap().iter().eq([large('a')]));
        assert_eq!(host.fault(), None);
    });
}

#[test]
fn a_host_with_a_password_and_no_dictionary_lets_nobody_in() {
    with_deadline(|| {
        let (_host, port) = host(&[login("ann", "secret")]);
        assert_kept_out(port, &[]);
        assert_kept_out(port, &[login("ann", "secret")]);
    });
}

#[test]
fn a_site_with_a_password_does_not_join_a_host_without() {
    with_deadline(|| {
        let (_host, port) = host(&[]);
        assert_kept_out(port, &[login("ann", "secret")]);
    });
}

#[test]
fn a_password_that_is_half_set_is_refused() {
    with_deadline(|| {
        for users in ["", " \n\n"] {
            assert_refused(&[Dictionary::new(users).setting()], "names no user");
        }
        for users in ["ann", "ann:", ":secret"] {
            assert_refused(&[Dictionary::new(users).setting()], "Invalid user-password dictionary");
        }
        let removed = Dictionary::new("ann:secret").setting();
        assert_refused(&[removed], "cannot read");
        for key in ["transport/auth/usrpwd/user", "transport/auth/usrpwd/password"] {
            assert_refused(&[(key, json!("ann"))], "both `user` and `password`");
        }
    });
}

#[test]
fn a_dictionary_alone_is_refused_at_a_site_that_connects() {
    with_deadline(|| {
        let (_stranger, port) = host(&[]);
        let users = Dictionary::new("ann:secret");
        let connect = ("connect/endpoints", json!([format!("tcp/127.0.0.1:{port}")]));
        assert_refused(&[users.setting(), connect], "set `user` and `password`");
    });
}

#[test]
fn access_control_is_enforced() {
    with_deadline(|| {
        let users = Dictionary::new("ann:secret\nbob:other\n");
        let messages =
            ["put", "liveliness_token", "liveliness_query", "declare_liveliness_subscriber"];
        let rules = json!({
            "enabled": true,
            "default_permission": "allow",
            "rules": [{ "id": "no", "permission": "deny", "messages": messages, "key_exprs": ["**"] }],
            "subjects": [{ "id": "bob", "usernames": ["bob"] }],
            "policies": [{ "rules": ["no"], "subjects": ["bob"] }],
        });
        let (_host, port) = host(&[users.setting(), ("access_control", rules)]);
        assert_eq!(attach("client", port, &[login("bob", "other")]).err(), Some(Error::NoHost));
        assert_eq!(attach("client", port, &[login("ann", "secret")]).err(), None);
    });
}

#[test]
fn a_setting_that_this_build_ignores_names_its_feature() {
    with_deadline(|| {
        let needs = |feature: &str, key: &str, value: Value| {
            if !zenoh::FEATURES.contains(feature) {
                assert_refused(&[(key, value)], &format!("the feature `{feature}`"));
            }
        };
        for name in [
            "public_key_pem",
            "private_key_pem",
            "public_key_file",
            "private_key_file",
            "known_keys_file",
        ] {
            needs("auth_pubkey", &format!("transport/auth/pubkey/{name}"), json!("a"));
        }
        needs("auth_pubkey", "transport/auth/pubkey/key_size", json!(2048));
        for name in [
            "root_ca_certificate",
            "listen_private_key",
            "listen_certificate",
            "connect_private_key",
            "connect_certificate",
        ] {
            needs("transport_tls", &format!("transport/link/tls/{name}"), json!("a"));
            needs("transport_tls", &format!("transport/link/tls/{name}_base64"), json!("YQ=="));
        }
        for name in ["enable_mtls", "close_link_on_expiration"] {
            needs("transport_tls", &format!("transport/link/tls/{name}"), json!(true));
        }
        let subjects = json!([{ "id": "ann", "cert_common_names": ["ann"] }]);
        needs("transport_tls", "access_control", json!({ "enabled": true, "subjects": subjects }));
        for protocol in ["tls", "quic"] {
            let feature = format!("transport_{protocol}");
            let endpoints = json!([format!("{protocol}/127.0.0.1:0")]);
            needs(&feature, "transport/link/protocols", json!([protocol]));
            for key in ["listen/endpoints", "connect/endpoints"] {
                needs(&feature, key, endpoints.clone());
                needs(&feature, key, json!({ "peer": endpoints }));
            }
        }
    });
}

#[test]
fn defaults_that_are_spelled_out_are_not_refused() {
    with_deadline(|| {
        let tls = json!({
            "root_ca_certificate": null,
            "enable_mtls": false,
            "verify_name_on_connect": true,
            "close_link_on_expiration": false,
        });
        let settings = [("transport/link/tls", tls), ("access_control/enabled", json!(false))];
        let (_host, port) = host(&settings);
        assert_eq!(attach("client", port, &settings).err(), None);
    });
}

#[test]
fn a_printed_configuration_shows_no_password() {
    let config = with(zenoh_config("peer", None, None), &[login("ann", "secret")]);
    let printed = format!("{config:?}");
    assert!(printed.contains("lease") && !printed.contains("secret"), "{printed}");
}
