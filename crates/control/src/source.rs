//! Where a request came from, seen through the reverse proxies that the operator trusts.

use http::HeaderMap;
use ipnet::IpNet;
use std::{
    net::{IpAddr, SocketAddr},
    str::FromStr,
};
use toolgate_egress::Hosts;

#[derive(Clone, Debug)]
pub struct TrustedProxy(IpNet);

impl FromStr for TrustedProxy {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().parse() {
            Ok(Hosts::Range(range)) => Ok(Self(range)),
            _ => Err("give an address, or a CIDR such as 10.1.0.0/16"),
        }
    }
}

/// Each proxy appends its own peer. What stands before the first stranger, the stranger wrote.
pub fn source(peer: IpAddr, headers: &HeaderMap, proxies: &[TrustedProxy]) -> IpAddr {
    let lines = headers.get_all("x-forwarded-for").into_iter().rev();
    let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b','));
    let mut source = peer.to_canonical();
    while proxies.iter().any(|proxy| proxy.0.contains(&source))
        && let Some(hop) = hops.next().and_then(address)
    {
        source = hop.to_canonical();
    }
    source
}

/// Some proxies add the port.
fn address(hop: &[u8]) -> Option<IpAddr> {
    let text = str::from_utf8(hop).ok()?.trim();
    text.parse().or_else(|_| text.parse().map(|socket: SocketAddr| socket.ip())).ok()
}
