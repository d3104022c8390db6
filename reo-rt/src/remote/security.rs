//! Zenoh accepts security settings that it then ignores. These checks turn each into an error.

use std::net::ToSocketAddrs;

use super::config::Role;

const DICTIONARY: &str = "transport/auth/usrpwd/dictionary_file";

const KEY_PAIR: [&str; 4] =
    ["public_key_pem", "private_key_pem", "public_key_file", "private_key_file"];

/// Without `verify_name_on_connect`, which is on by default and so asks for nothing.
const TLS: [&str; 12] = [
    "root_ca_certificate",
    "root_ca_certificate_base64",
    "listen_private_key",
    "listen_private_key_base64",
    "listen_certificate",
    "listen_certificate_base64",
    "connect_private_key",
    "connect_private_key_base64",
    "connect_certificate",
    "connect_certificate_base64",
    "enable_mtls",
    "close_link_on_expiration",
];

/// A copy of `config` whose security settings all take effect, or the reason why one would not.
pub(super) fn enforce(config: &zenoh::Config, role: Role) -> zenoh::Result<zenoh::Config> {
    // Unlike a `cfg!` here, this shows the features that other crates have turned on.
    Settings { config, features: zenoh::FEATURES }.enforce(role)
}

struct Settings<'a> {
    config: &'a zenoh::Config,
    features: &'a str,
}

impl Settings<'_> {
    fn enforce(&self, role: Role) -> zenoh::Result<zenoh::Config> {
        self.check_encryption()?;
        let has_keys = self.check_keys()?;
        let (has_password, has_dictionary) = self.check_password()?;
        let has_mutual_tls = self.is_set("transport/link/tls/enable_mtls")?;
        let authenticates = has_keys || has_password || has_dictionary || has_mutual_tls;
        if authenticates || self.is_set("access_control/enabled")? {
            self.check_unicast()?;
        }
        let mut config = self.config.clone();
        // Only the side that listens checks the other, so whoever answers a scout would get in.
        // Other sites may need to scout for the host, provided that they have a password to show.
        if (authenticates && role == Role::Host) || (has_dictionary && !has_password) {
            config.insert_json5("scouting/multicast/autoconnect", "[]")?;
            config.insert_json5("scouting/gossip/autoconnect", "[]")?;
        }
        // By default a peer listens for plain TCP on every interface, which would be a way round TLS.
        let listeners = |config: &zenoh::Config| config.get_json("listen/endpoints");
        if self.first_set("transport/link/tls", &TLS)?.is_some()
            && listeners(&config)? == listeners(&zenoh::Config::default())?
        {
            config.insert_json5("listen/endpoints", "[]")?;
        }
        Ok(config)
    }

    fn check_encryption(&self) -> zenoh::Result<()> {
        for key in ["listen/endpoints", "connect/endpoints", "transport/link/protocols"] {
            for endpoint in self.strings(key)? {
                if let Some(protocol @ ("tls" | "quic")) = endpoint.split('/').next() {
                    let setting = format!("`{protocol}` in `{key}`");
                    self.require(&format!("transport_{protocol}"), &setting)?;
                }
            }
        }
        // QUIC takes its certificates from the settings for TLS.
        if self.has("transport_quic") {
            return Ok(());
        }
        if let Some(key) = self.first_set("transport/link/tls", &TLS)? {
            self.require("transport_tls", &format!("`{key}`"))?;
        }
        // No link would have such a name, so a rule that denies it would deny nobody.
        if self.is_set("access_control/enabled")?
            && self.config.get_json("access_control/subjects")?.contains(r#""cert_common_names":["#)
        {
            self.require("transport_tls", "`cert_common_names` in `access_control/subjects`")?;
        }
        Ok(())
    }

    /// Tells whether there is a key pair.
    fn check_keys(&self) -> zenoh::Result<bool> {
        let first_set = |names: &[&str]| self.first_set("transport/auth/pubkey", names);
        if let Some(key) = first_set(&KEY_PAIR)? {
            self.require("auth_pubkey", &format!("`{key}`"))?;
            return Ok(true);
        }
        if let Some(key) = first_set(&["known_keys_file", "key_size"])? {
            self.require("auth_pubkey", &format!("`{key}`"))?;
            return Err(format!("`{key}` keeps nobody out without a public and private key").into());
        }
        Ok(false)
    }

    /// Tells whether there is a password to show, and whether there is a dictionary to check others by.
    fn check_password(&self) -> zenoh::Result<(bool, bool)> {
        let has_password = self.is_set("transport/auth/usrpwd/password")?;
        if has_password != self.is_set("transport/auth/usrpwd/user")? {
            return Err("`transport/auth/usrpwd` needs both `user` and `password`".into());
        }
        let Some(path) = self.strings(DICTIONARY)?.pop() else { return Ok((has_password, false)) };
        let users = std::fs::read_to_string(&path)
            .map_err(|cause| format!("cannot read `{DICTIONARY}`, {path}: {cause}"))?;
        // Zenoh takes an empty dictionary for none.
        if users.trim().is_empty() {
            return Err(format!("`{DICTIONARY}`, {path}, names no user").into());
        }
        if !has_password && self.strings("connect/endpoints")?.iter().any(|s| s.contains('/')) {
            return Err(format!(
                "`{DICTIONARY}` does not guard `connect/endpoints`: set `user` and `password` too"
            )
            .into());
        }
        Ok((has_password, true))
    }

    /// Zenoh has neither a handshake nor access control in a multicast group.
    fn check_unicast(&self) -> zenoh::Result<()> {
        for key in ["listen/endpoints", "connect/endpoints"] {
            for endpoint in self.strings(key)? {
                let address =
                    endpoint.strip_prefix("udp/").and_then(|s| s.split(['?', '#']).next());
                let resolved = address.and_then(|address| address.to_socket_addrs().ok());
                if resolved.into_iter().flatten().any(|address| address.ip().is_multicast()) {
                    return Err(format!("anyone can join the multicast group in `{key}`").into());
                }
            }
        }
        Ok(())
    }

    fn has(&self, feature: &str) -> bool {
        self.features.split(' ').any(|name| name.strip_prefix("zenoh/") == Some(feature))
    }

    fn require(&self, feature: &str, setting: &str) -> zenoh::Result<()> {
        if self.has(feature) {
            return Ok(());
        }
        let own =
            if feature == "transport_tls" { ", which `tls` of `reo-rt` turns on" } else { "" };
        Err(format!("{setting} needs the feature `{feature}` of the crate `zenoh`{own}").into())
    }

    fn is_set(&self, key: &str) -> zenoh::Result<bool> {
        Ok(!matches!(&*self.config.get_json(key)?, "null" | "false"))
    }

    /// Asks for each by name, because the JSON of the whole section leaves out secrets.
    fn first_set(&self, section: &str, names: &[&str]) -> zenoh::Result<Option<String>> {
        for name in names {
            let key = format!("{section}/{name}");
            if self.is_set(&key)? {
                return Ok(Some(key));
            }
        }
        Ok(None)
    }

    /// Every string in the JSON of `key`, which is all that Zenoh's stable API shows of a setting.
    fn strings(&self, key: &str) -> zenoh::Result<Vec<String>> {
        let json = self.config.get_json(key)?;
        let mut chars = json.chars();
        let mut strings = Vec::new();
        while chars.any(|c| c == '"') {
            let mut string = String::new();
            while let Some(c) = chars.next().filter(|&c| c != '"') {
                string.push(match c {
                    '\\' => match chars.next() {
                        Some(c @ ('"' | '\\')) => c,
                        Some('n') => '\n',
                        Some('r') => '\r',
                        Some('t') => '\t',
                        _ => return Err(format!("`{key}` has a control character").into()),
                    },
                    c => c,
                });
            }
            strings.push(string);
        }
        Ok(strings)
    }
}

/// Other builds of Zenoh, and settings with which no test may open a session.
#[cfg(test)]
mod tests {
    use super::*;

    const PASSWORD: &str = "transport: { auth: { usrpwd: { user: 'a', password: 'b' } } }";

    fn enforce(settings: &str, features: &str, role: Role) -> zenoh::Result<zenoh::Config> {
        let scouting = "scouting: { multicast: { enabled: false }, gossip: { enabled: false } }";
        let config = zenoh::Config::from_json5(&format!("{{ {scouting}, {settings} }}")).unwrap();
        Settings { config: &config, features }.enforce(role)
    }

    #[test]
    fn a_setting_passes_with_its_feature() {
        for (settings, feature) in [
            ("listen: { endpoints: ['tls/127.0.0.1:0'] }", "transport_tls"),
            ("listen: { endpoints: ['quic/127.0.0.1:0'] }", "transport_quic"),
            ("transport: { link: { tls: { enable_mtls: true } } }", "transport_tls"),
            ("transport: { link: { tls: { enable_mtls: true } } }", "transport_quic"),
            ("transport: { auth: { pubkey: { public_key_pem: 'a' } } }", "auth_pubkey"),
        ] {
            let features = format!(" zenoh/transport_tcp zenoh/{feature}");
            assert!(enforce(settings, &features, Role::Host).is_ok(), "{settings}");
            assert!(enforce(settings, " zenoh/transport_tcp", Role::Host).is_err(), "{settings}");
        }
    }

    #[test]
    fn without_tls_its_error_names_the_feature_of_this_crate() {
        let error = enforce("connect: { endpoints: ['tls/127.0.0.1:0'] }", "", Role::Member);
        assert!(error.unwrap_err().to_string().contains("`tls` of `reo-rt`"));
    }

    #[test]
    fn a_site_with_tls_listens_only_where_it_is_told_to() {
        let tls = "transport: { link: { tls: { enable_mtls: true } } }";
        let listeners = |settings: &str| {
            let config = enforce(settings, " zenoh/transport_tls", Role::Member).unwrap();
            config.get_json("listen/endpoints").unwrap()
        };
        assert_eq!(listeners(tls), "[]");
        assert!(listeners(PASSWORD).contains("tcp/"));
        let told = format!("{tls}, listen: {{ endpoints: ['tls/127.0.0.1:0'] }}");
        assert!(listeners(&told).contains("tls/"));
    }

    #[test]
    fn known_keys_need_a_key_pair() {
        let settings = "transport: { auth: { pubkey: { known_keys_file: 'a' } } }";
        let error = enforce(settings, " zenoh/auth_pubkey", Role::Host).unwrap_err();
        assert!(error.to_string().contains("keeps nobody out"), "{error}");
    }

    #[test]
    fn a_multicast_group_is_refused_if_anyone_is_to_be_kept_out() {
        let group = "listen: { endpoints: ['udp/224.0.0.224:7447#iface=lo'] }";
        assert!(enforce(group, "", Role::Host).is_ok());
        for guard in [PASSWORD, "access_control: { enabled: true }"] {
            let error = enforce(&format!("{group}, {guard}"), "", Role::Host).unwrap_err();
            assert!(error.to_string().contains("multicast group"), "{error}");
        }
    }

    #[test]
    fn a_host_with_a_password_dials_nobody_that_it_scouts() {
        for (settings, role, expected) in [
            (PASSWORD, Role::Host, "[]"),
            (PASSWORD, Role::Member, "null"),
            ("", Role::Host, "null"),
        ] {
            let config = enforce(settings, "", role).unwrap();
            for key in ["scouting/multicast/autoconnect", "scouting/gossip/autoconnect"] {
                assert_eq!(config.get_json(key).unwrap(), expected);
            }
        }
    }
}
