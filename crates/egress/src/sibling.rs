//! Connections to the gateway's other nodes: the one exception to the guard, and to any proxy.

use crate::{Origin, Stream, stream::Kind};
use rustls::{
    ClientConfig, DigitallySignedStruct, Error, SignatureScheme,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    crypto::aws_lc_rs::default_provider,
    pki_types::{CertificateDer, ServerName, UnixTime},
};
use std::{io, net::IpAddr, sync::Arc};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

/// `origin` must come from the database, and all that is sent and read must be sealed: a node's
/// certificate names the service, not the node, so it is not checked. The caller limits the wait.
#[expect(clippy::disallowed_methods, reason = "other nodes are the one exception to the guard")]
pub async fn connect_to_sibling(origin: &Origin) -> io::Result<Stream> {
    let host = origin.host().to_string();
    let host = host.trim_matches(['[', ']']);
    let socket = TcpStream::connect((host, origin.port())).await?;
    socket.set_nodelay(true)?;
    if !origin.is_tls() {
        return Ok(Stream(Kind::Plain(socket), None));
    }
    let config = ClientConfig::builder_with_provider(default_provider().into())
        .with_safe_default_protocol_versions()
        .map_err(io::Error::other)?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(AnyCertificate))
        .with_no_client_auth();
    let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
    let encrypted = TlsConnector::from(Arc::new(config)).connect(name, socket).await?;
    Ok(Stream(Kind::Tls(encrypted.into()), None))
}

/// Where other machines most likely reach a listener on `0.0.0.0` or `[::]`.
pub fn first_own_address(with_ipv6: bool) -> Option<IpAddr> {
    let interfaces = if_addrs::get_if_addrs().ok()?.into_iter();
    let usable =
        interfaces.filter(|it| it.is_oper_up() && !it.is_loopback() && !it.is_link_local());
    usable.map(|it| it.ip()).filter(|ip| with_ipv6 || ip.is_ipv4()).min_by_key(IpAddr::is_ipv6)
}

#[derive(Debug)]
struct AnyCertificate;

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        default_provider().signature_verification_algorithms.supported_schemes()
    }
}
