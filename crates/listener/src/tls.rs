//! The listener's certificate, which follows its files.

use crate::identity::{self, TlsError};
use parking_lot::RwLock;
use rustls::{
    ServerConfig,
    client::verify_server_name,
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, ServerName},
    server::{ClientHello, ParsedCertificate, ResolvesServerCert},
    sign::CertifiedKey,
};
use std::{path::PathBuf, sync::Arc, time::Duration};
use tokio::{signal::unix::Signal, task::spawn_blocking, time::timeout};
use tokio_rustls::TlsAcceptor;

const CHECK_PERIOD: Duration = Duration::from_secs(2);

pub struct Tls {
    pub(crate) acceptor: TlsAcceptor,
    files: [PathBuf; 2],
    current: Arc<Current>,
}

#[derive(Debug)]
struct Current(RwLock<Arc<CertifiedKey>>);

impl ResolvesServerCert for Current {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(self.0.read().clone())
    }
}

impl Tls {
    pub fn load(chain_file: PathBuf, key_file: PathBuf) -> Result<Arc<Self>, TlsError> {
        let identity = identity::read(&chain_file, &key_file)?;
        let current = Arc::new(Current(RwLock::new(identity.into())));
        let mut config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()
            .expect("the default provider has the default versions")
            .with_no_client_auth()
            .with_cert_resolver(current.clone());
        config.alpn_protocols = vec![b"http/1.1".into(), b"http/1.0".into()];
        // With tickets, any number of clients resume without memory of ours.
        if let Ok(ticketer) = aws_lc_rs::Ticketer::new() {
            config.ticketer = ticketer;
        }
        let acceptor = Arc::new(config).into();
        Ok(Arc::new(Self { acceptor, files: [chain_file, key_file], current }))
    }

    /// The server's own certificate, as it is now.
    pub fn leaf(&self) -> CertificateDer<'static> {
        self.current.0.read().cert[0].clone()
    }

    /// `host` is a name or an IP address, as it stands in a URL.
    pub fn is_valid_for(&self, host: &str) -> bool {
        let (leaf, name) = (self.leaf(), ServerName::try_from(host.trim_matches(['[', ']'])));
        let both = ParsedCertificate::try_from(&leaf).ok().zip(name.ok());
        both.is_some_and(|(leaf, name)| verify_server_name(&leaf, &name).is_ok())
    }

    /// Runs for as long as it is polled. While the files are unusable, the last good pair serves.
    pub async fn follow_files(self: Arc<Self>, mut requests: Signal) {
        let mut reported = None;
        loop {
            let is_asked = matches!(timeout(CHECK_PERIOD, requests.recv()).await, Ok(Some(())));
            let [chain_file, key_file] = self.files.clone();
            match spawn_blocking(move || identity::read(&chain_file, &key_file)).await {
                Ok(Ok(identity)) => {
                    reported = None;
                    if is_asked || identity.cert != self.current.0.read().cert {
                        *self.current.0.write() = identity.into();
                        tracing::info!("reloaded the TLS certificate");
                    }
                }
                Ok(Err(error)) => {
                    let error = error.to_string();
                    if reported.replace(error.clone()).as_ref() != Some(&error) || is_asked {
                        tracing::warn!("{error} The earlier certificate stays in use.");
                    }
                }
                Err(_) => {}
            }
        }
    }
}
