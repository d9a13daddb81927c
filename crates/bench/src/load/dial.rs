//! Opens connections to the gateway, with TLS or without.

use anyhow::{Context, Result};
use bytes::Bytes;
use http_body_util::Full;
use hyper::{Uri, client::conn::http1};
use hyper_util::rt::TokioIo;
use rustls::{
    ClientConfig, RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
};
use std::{net::SocketAddr, path::Path, sync::Arc};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::TlsConnector;

pub type Sender = http1::SendRequest<Full<Bytes>>;

pub struct Dialler {
    pub address: SocketAddr,
    tls: Option<TlsConnector>,
}

impl Dialler {
    pub fn new(url: &Uri, certificate: Option<&Path>) -> Result<Self> {
        let address = url.authority().and_then(|host| host.as_str().parse::<SocketAddr>().ok());
        let address = (address.filter(|address| address.ip().is_loopback()))
            .context("--url must be on loopback, like http://127.0.0.1:8000/mcp")?;
        if url.scheme_str() != Some("https") {
            return Ok(Self { address, tls: None });
        }
        let mut roots = RootCertStore::empty();
        roots.add(CertificateDer::from_pem_file(certificate.context("give --certificate")?)?)?;
        let provider = rustls::crypto::aws_lc_rs::default_provider().into();
        let config =
            ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let config = config.with_root_certificates(roots).with_no_client_auth();
        Ok(Self { address, tls: Some(Arc::new(config).into()) })
    }

    pub async fn open(&self) -> Result<Sender> {
        #[expect(clippy::disallowed_methods, reason = "the rig is a client of the gateway")]
        let stream = tokio::net::TcpStream::connect(self.address).await?;
        stream.set_nodelay(true)?;
        match &self.tls {
            Some(tls) => speak_http(tls.connect(self.address.ip().into(), stream).await?).await,
            None => speak_http(stream).await,
        }
    }
}

async fn speak_http(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
) -> Result<Sender> {
    let (sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    Ok(sender)
}
