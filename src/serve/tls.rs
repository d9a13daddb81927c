//! The flags for TLS on the listener, and the URL that follows from them.

use anyhow::Result;
use clap::Args;
use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
    sync::Arc,
};
use tokio::signal::unix::{SignalKind, signal};
use toolgate_listener::Tls;
use url::Url;

#[derive(Args)]
pub struct TlsFiles {
    /// Serve HTTPS with the certificate chain in this PEM file, which is read again when it changes
    #[arg(long, env = "TOOLGATE_TLS_CERT", value_name = "FILE")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, unless it is in the same file
    #[arg(long, env = "TOOLGATE_TLS_KEY", requires = "tls_cert", value_name = "FILE")]
    tls_key: Option<PathBuf>,
}

impl TlsFiles {
    pub fn scheme(&self) -> &'static str {
        if self.tls_cert.is_some() { "https" } else { "http" }
    }

    pub fn chain_file(&self) -> Option<&Path> {
        self.tls_cert.as_deref()
    }

    pub fn key_file(&self) -> Option<&Path> {
        self.tls_key.as_deref().or(self.tls_cert.as_deref())
    }

    pub fn load(&self) -> Result<Option<Arc<Tls>>> {
        let Some((chain, key)) = self.tls_cert.clone().zip(self.key_file()) else {
            return Ok(None);
        };
        let tls = Tls::load(chain, key.to_owned())?;
        tokio::spawn(tls.clone().follow_files(signal(SignalKind::hangup())?));
        Ok(Some(tls))
    }
}

/// Where a client on this machine finds the gateway, by a name in its certificate if there is one.
pub fn own_url(address: SocketAddr, tls: Option<&Tls>, public: Option<&Url>) -> String {
    let Some(tls) = tls else { return format!("http://{address}") };
    let ip = address.ip().to_string();
    let by_name =
        !tls.is_valid_for(&ip) && address.ip().is_loopback() && tls.is_valid_for("localhost");
    if public.is_none() && !by_name && !tls.is_valid_for(&ip) {
        tracing::warn!(
            "the TLS certificate is not for {ip}, so clients will refuse the gateway's links. \
             Give its name with --public-base-url"
        );
    }
    match by_name {
        true => format!("https://localhost:{}", address.port()),
        false => format!("https://{address}"),
    }
}
