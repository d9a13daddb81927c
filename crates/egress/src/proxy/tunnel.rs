//! Asks a proxy for a tunnel. hyper-util's own does not tell a 403 from a 502.

use super::Hop;
use crate::USER_AGENT;
use std::io;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

const HEAD_LIMIT: usize = 16 * 1024;
const HEADERS_LIMIT: usize = 100;

/// Each text follows "the outbound proxy". None names the proxy or quotes it: agents read these.
#[derive(Debug, thiserror::Error)]
pub enum ProxyFailure {
    #[error("can't be reached: {0}. The gateway's operator should check --proxy or HTTPS_PROXY.")]
    Unreachable(io::Error),
    #[error(
        "wants a user and password (407). The gateway's operator can give them in the proxy's \
         URL, as http://USER:PASSWORD@HOST:PORT."
    )]
    WantsCredentials,
    #[error(
        "refused the gateway's user and password. The gateway's operator should check them \
         in the proxy's URL, and that the proxy takes Basic authentication."
    )]
    RefusedCredentials,
    #[error(
        "forbids it (403). Have the proxy allow this host and port, or have the gateway's \
         operator list the host in NO_PROXY.{}",
        if *.by_name { "" } else { " A proxy that filters by name needs `toolgate serve --proxy-by-name`." }
    )]
    Forbidden { by_name: bool },
    #[error(
        "answered {0}. Check the URL and that the server is running. A host that the proxy can't \
         reach belongs in the gateway's NO_PROXY."
    )]
    Status(u16),
    #[error("opened no tunnel: {0}. Check that the server is running, and the proxy's log.")]
    NoTunnel(io::Error),
}

impl ProxyFailure {
    /// A refusal is not repeated: wrong passwords lock accounts.
    pub(crate) fn may_differ_by_address(&self) -> bool {
        matches!(self, Self::Status(500..) | Self::NoTunnel(_))
    }
}

/// `target` is a host or an address, with its port.
pub(crate) async fn open_tunnel(
    socket: &mut TcpStream,
    hop: &Hop,
    target: &str,
) -> Result<(), ProxyFailure> {
    match ask(socket, hop, target).await.map_err(ProxyFailure::NoTunnel)? {
        200..=299 => Ok(()),
        403 => Err(ProxyFailure::Forbidden { by_name: hop.by_name }),
        // Tinyproxy answers a wrong password with 401.
        401 | 407 if hop.credentials.is_some() => Err(ProxyFailure::RefusedCredentials),
        407 => Err(ProxyFailure::WantsCredentials),
        status => Err(ProxyFailure::Status(status)),
    }
}

async fn ask(socket: &mut TcpStream, hop: &Hop, target: &str) -> io::Result<u16> {
    let head =
        format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\nUser-Agent: {USER_AGENT}\r\n");
    let mut request = head.into_bytes();
    if let Some(credentials) = &hop.credentials {
        request.extend([&b"Proxy-Authorization: "[..], credentials.as_bytes(), b"\r\n"].concat());
    }
    request.extend(b"\r\n");
    socket.write_all(&request).await?;

    // In TLS and HTTP the client speaks first, so nothing of the tunnel can be read here.
    let mut reply = Vec::with_capacity(1024);
    while reply.len() < HEAD_LIMIT {
        if socket.read_buf(&mut reply).await? == 0 {
            return Err(io::Error::other("it closed the connection"));
        }
        if let Some(status) = status_in(&reply)? {
            return Ok(status);
        }
    }
    Err(io::Error::other("the head of its reply is over 16 KiB"))
}

/// `None` until the head is whole.
fn status_in(reply: &[u8]) -> io::Result<Option<u16>> {
    let mut headers = [httparse::EMPTY_HEADER; HEADERS_LIMIT];
    let mut head = httparse::Response::new(&mut headers);
    let parsed = head.parse(reply).map_err(|_| io::Error::other("its reply is not HTTP"))?;
    Ok(head.code.filter(|_| parsed.is_complete()))
}
