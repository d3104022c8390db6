//! A certificate authority, and Zenoh's settings for a site that it vouches for.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use serde_json::{Value, json};
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    folder: PathBuf,
}

impl Authority {
    pub fn new() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("authority-{}-{}", std::process::id(), COUNT.fetch_add(1, Relaxed));
        let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
        fs::create_dir_all(&folder).unwrap();
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "authority");
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        Self { issuer, folder }
    }

    /// Writes a file that lasts as long as the authority.
    pub fn file(&self, name: &str, text: &str) -> PathBuf {
        let path = self.folder.join(name);
        fs::write(&path, text).unwrap();
        path
    }

    /// The section `transport/link/tls` of a site with these names or addresses, which trusts `trusted`.
    pub fn settings(&self, names: &[&str], trusted: &Self, is_mutual: bool) -> Value {
        let key = KeyPair::generate().unwrap();
        let params =
            CertificateParams::new(Vec::from_iter(names.iter().map(ToString::to_string))).unwrap();
        let certificate = params.signed_by(&key, &self.issuer).unwrap();
        let file = |text: String| self.file(&format!("{}.pem", fastrand::u64(..)), &text);
        let (certificate, key) = (file(certificate.pem()), file(key.serialize_pem()));
        json!({
            "root_ca_certificate": file(trusted.issuer.pem()),
            "listen_certificate": certificate,
            "listen_private_key": key,
            "connect_certificate": certificate,
            "connect_private_key": key,
            "enable_mtls": is_mutual,
        })
    }
}

impl Drop for Authority {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}
