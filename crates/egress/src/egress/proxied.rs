//! The way through the operator's proxy, which is asked only for what the rules allow.

use super::{CONNECT_LIMIT, Egress, within};
use crate::{
    Asker, EgressError, Origin, ProxyFailure, Stream,
    error::no_answer,
    permission::Permission,
    proxy::{Hop, open_tunnel},
    rules::Vetted,
    stream::Kind,
};
use std::time::Duration;
use tokio::{net::TcpStream, time::timeout};

/// Where only the proxy resolves names, our own resolver may never answer.
const OPTIONAL_LOOKUP_LIMIT: Duration = Duration::from_secs(3);
const TUNNEL_LIMIT: Duration = Duration::from_secs(10);
const TUNNELS_TRIED: usize = 3;

impl Egress {
    /// Empty only for a name that is left to the proxy.
    pub(super) async fn vet_for_proxy(
        &self,
        asker: &Asker,
        origin: &Origin,
        hop: &Hop,
    ) -> Result<Vec<Vetted>, EgressError> {
        if !hop.by_name {
            return self.vet(asker, origin).await.map_err(|error| match error {
                EgressError::Lookup { origin, cause } => EgressError::OwnLookup { origin, cause },
                other => other,
            });
        }
        let answers = within(OPTIONAL_LOOKUP_LIMIT, self.resolve(origin.host())).await;
        let (answers, rules) = (answers.unwrap_or_default(), self.rules.borrow());
        // The proxy may choose any of the addresses, so each must pass.
        (rules.check_all(asker, origin, &answers))
            .and_then(|()| rules.vet(asker, origin, &answers, |ip| self.network.is_local(ip)))
            .map_err(|refusal| EgressError::Refused { origin: origin.clone(), refusal })
    }

    pub(super) async fn connect_by_proxy(
        &self,
        asker: Asker,
        origin: &Origin,
        hop: &Hop,
    ) -> Result<Stream, EgressError> {
        let mut vetted = self.vet_for_proxy(&asker, origin, hop).await?;
        let is_loopback = |each: &Vetted| each.address().ip().is_loopback();
        if vetted.iter().any(is_loopback) {
            vetted.retain(is_loopback);
            return self.connect_directly(asker, origin, vetted).await;
        }
        let opened = match hop.by_name {
            true => {
                let target = format!("{}:{}", origin.host(), origin.port());
                self.tunnel(hop, &target).await.map(|socket| (socket, vetted))
            }
            false => self.tunnel_to_any(hop, vetted).await.map(|(socket, to)| (socket, vec![to])),
        };
        let (socket, reached) =
            opened.map_err(|failure| EgressError::Proxy { origin: origin.clone(), failure })?;
        Ok(Stream(Kind::Plain(socket), Permission::watch(&self.rules, asker, origin, &reached)))
    }

    async fn tunnel_to_any(
        &self,
        hop: &Hop,
        mut vetted: Vec<Vetted>,
    ) -> Result<(TcpStream, Vetted), ProxyFailure> {
        // The resolver's order suits this machine, and many proxies have no IPv6.
        vetted.sort_by_key(|each| each.address().is_ipv6());
        let mut failure = ProxyFailure::NoTunnel(std::io::Error::other("the name has no address"));
        for to in vetted.into_iter().take(TUNNELS_TRIED) {
            match self.tunnel(hop, &to.address().to_string()).await {
                Err(error) if error.may_differ_by_address() => failure = error,
                outcome => return outcome.map(|socket| (socket, to)),
            }
        }
        Err(failure)
    }

    async fn tunnel(&self, hop: &Hop, target: &str) -> Result<TcpStream, ProxyFailure> {
        let found = self.resolve(hop.proxy.host()).await.map_err(ProxyFailure::Unreachable)?;
        let addresses = found.into_iter().map(|ip| Vetted::of_proxy(hop, ip)).collect();
        let dialled = within(CONNECT_LIMIT, self.dial_any(addresses)).await;
        let (mut socket, _) = dialled.map_err(ProxyFailure::Unreachable)?;
        let opened = timeout(TUNNEL_LIMIT, open_tunnel(&mut socket, hop, target)).await;
        opened.map_err(|_| ProxyFailure::NoTunnel(no_answer(TUNNEL_LIMIT)))??;
        Ok(socket)
    }
}

#[cfg(test)]
mod tests;
