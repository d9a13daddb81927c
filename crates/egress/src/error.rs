//! Why a connection was not made. In every case, nothing of the request was sent.

use crate::{Origin, ProxyFailure};
use std::{io, time::Duration};

#[derive(Debug, thiserror::Error)]
pub enum EgressError {
    #[error("The URL must start with https:// or http:// and name a host.")]
    NotHttp,
    #[error("{origin} {}", worded_for(origin, refusal.to_string()))]
    Refused { origin: Origin, refusal: Refusal },
    #[error("Could not find the address of {}: {cause}. Check the host name.", origin.host())]
    Lookup { origin: Origin, cause: io::Error },
    #[error(
        "Could not find the address of {}: {cause}. Check the host name. If only the outbound \
         proxy can look names up, restart the gateway with `toolgate serve --proxy-by-name`.",
        origin.host()
    )]
    OwnLookup { origin: Origin, cause: io::Error },
    #[error("Could not connect to {origin}: the outbound proxy {failure}")]
    Proxy { origin: Origin, failure: ProxyFailure },
    #[error(
        "Could not connect to {origin}: {cause}. Check the URL and that the server is running."
    )]
    Connect { origin: Origin, cause: io::Error },
    #[error("Could not set up TLS with {origin}: {cause}. {}", worded_for(origin, tls_advice(cause).into()))]
    Tls { origin: Origin, cause: io::Error },
    #[error(
        "Found no trusted certificates on this machine{0}. Install the system's CA certificates, \
         or restart the gateway with --ca-file naming a bundle."
    )]
    NoTrustStore(String),
}

impl EgressError {
    /// Whether our own rule stopped it, as against the network or TLS.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::NotHttp | Self::Refused { .. })
    }
}

/// Each text follows the origin. None names the address, which would map a private network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("is this gateway's own address. Give the URL of the server itself.")]
    OwnListener,
    #[error("is a cloud metadata address, which is never allowed. Use another address.")]
    Metadata,
    #[error("is a link-local address, which is never allowed. Use another address.")]
    LinkLocal,
    #[error("is a reserved address, which is never allowed. Use another address.")]
    Reserved,
    #[error(
        "is a loopback address, private to the gateway's machine. To allow it, restart the \
         gateway with `toolgate serve --allow-loopback`."
    )]
    Loopback,
    #[error(
        "is a private address. Use a public https address, or ask a platform admin to allow its \
         network with `toolgate settings set --allow-network CIDR`."
    )]
    Private,
    #[error(
        "is a private address, which is closed to thread servers. Use a public https address, or \
         ask a platform admin to run `toolgate settings set --allow-network CIDR --thread-servers`."
    )]
    PrivateInThread,
    #[error(
        "is on a private network that is allowed for https only. Use https, or ask a platform \
         admin to run `toolgate settings set --allow-network CIDR --plain-http`."
    )]
    PlainHttpToPrivate,
    #[error("is a public address, where plain http would expose credentials. Use https.")]
    PlainHttpToPublic,
}

/// Mail is held to the same rules, with TLS where they speak of https.
fn worded_for(origin: &Origin, advice: String) -> String {
    match origin.is_mail() {
        true => advice.replace("https", "TLS").replace("plain http", "plain text"),
        false => advice,
    }
}

pub(crate) fn no_answer(limit: Duration) -> io::Error {
    io::Error::new(io::ErrorKind::TimedOut, format!("no answer within {} s", limit.as_secs()))
}

fn tls_advice(cause: &io::Error) -> &'static str {
    use rustls::{CertificateError::*, Error::InvalidCertificate};
    match cause.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(InvalidCertificate(UnknownIssuer | BadSignature)) => {
            "If a private authority signed its certificate, or a proxy inspects TLS, restart the \
             gateway with `toolgate serve --ca-file FILE`."
        }
        Some(InvalidCertificate(_)) => "The server needs a valid certificate for this host name.",
        _ => "Check that the server speaks https on this port.",
    }
}
