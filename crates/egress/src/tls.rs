//! TLS against the system's trust store and the operator's own authorities.

use crate::{Authorities, EgressError, Origin, error::no_answer};
use rustls::{
    ClientConfig, RootCertStore,
    pki_types::{CertificateDer, ServerName},
};
use std::{io, sync::Arc, time::Duration};
use tokio::{net::TcpStream, sync::OnceCell, time::timeout};
use tokio_rustls::{TlsConnector, client::TlsStream};
use url::Host;

const HANDSHAKE_LIMIT: Duration = Duration::from_secs(10);

/// Reads the trust store on first use, so a gateway with no https server never pays for it.
#[derive(Default)]
pub(crate) struct Tls {
    connector: OnceCell<TlsConnector>,
    added: Authorities,
}

impl Tls {
    pub(crate) fn adding(added: Authorities) -> Self {
        Self { connector: OnceCell::new(), added }
    }

    #[cfg(test)]
    pub(crate) fn trusting(roots: Vec<CertificateDer<'static>>) -> Self {
        Self { connector: OnceCell::new_with(connector(roots)), ..Self::default() }
    }

    pub(crate) async fn handshake(
        &self,
        origin: &Origin,
        socket: TcpStream,
    ) -> Result<TlsStream<TcpStream>, EgressError> {
        let failed = |cause| EgressError::Tls { origin: origin.clone(), cause };
        let name = match origin.host() {
            Host::Domain(name) => {
                ServerName::try_from(name.clone()).map_err(|e| failed(io::Error::other(e)))?
            }
            Host::Ipv4(ip) => ServerName::from(*ip),
            Host::Ipv6(ip) => ServerName::from(*ip),
        };
        let load = || async {
            let added = self.added.clone();
            let loading = tokio::task::spawn_blocking(move || system_connector(&added));
            loading.await.map_err(|e| failed(e.into()))?
        };
        let handshake = async {
            let connector = self.connector.get_or_try_init(load).await?;
            let encrypted = match origin.is_mail() {
                // A mail server may refuse a client that offers HTTP.
                true => connector.with_alpn(Vec::new()).connect(name, socket).await,
                false => connector.connect(name, socket).await,
            };
            encrypted.map_err(failed)
        };
        timeout(HANDSHAKE_LIMIT, handshake).await.map_err(|_| failed(no_answer(HANDSHAKE_LIMIT)))?
    }
}

fn system_connector(added: &Authorities) -> Result<TlsConnector, EgressError> {
    let mut found = rustls_native_certs::load_native_certs();
    found.certs.extend_from_slice(&added.0);
    connector(found.certs).ok_or_else(|| {
        let cause = found.errors.first().map(|error| format!(" ({error})"));
        EgressError::NoTrustStore(cause.unwrap_or_default())
    })
}

fn connector(certificates: Vec<CertificateDer<'static>>) -> Option<TlsConnector> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    if roots.is_empty() {
        return None;
    }
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let mut config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .expect("the default provider supports the default versions")
        .with_root_certificates(roots)
        .with_no_client_auth();
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Some(Arc::new(config).into())
}
