//! Resolve, vet, dial: the address that was checked is the address that is dialled.

mod proxied;

use crate::{
    Asker, Authorities, EgressError, Origin, PrivateNetwork, Proxy, Rules, Stream,
    error::no_answer,
    network::{Network, SystemNetwork},
    permission::Permission,
    proxy::Hop,
    rules::Vetted,
    stream::Kind,
    tls::Tls,
};
use futures_util::{StreamExt, TryFutureExt, stream::FuturesUnordered};
use std::{io, net::IpAddr, sync::Arc, time::Duration};
use tokio::{net::TcpStream, sync::watch, time::timeout};
use url::Host;

const LOOKUP_LIMIT: Duration = Duration::from_secs(10);
const CONNECT_LIMIT: Duration = Duration::from_secs(10);
/// How long one address is tried alone before the next joins it.
const HEAD_START: Duration = Duration::from_millis(250);
const ADDRESSES_TRIED: usize = 16;

pub struct Egress {
    rules: watch::Sender<Rules>,
    network: Arc<dyn Network>,
    tls: Tls,
    proxy: Option<Proxy>,
}

impl Egress {
    pub fn new(rules: Rules) -> Self {
        let network = Arc::new(SystemNetwork);
        Self { rules: watch::Sender::new(rules), network, tls: Tls::default(), proxy: None }
    }

    pub fn through(self, proxy: Proxy) -> Self {
        Self { proxy: Some(proxy), ..self }
    }

    /// Besides the system's authorities.
    pub fn trusting(self, authorities: Authorities) -> Self {
        Self { tls: Tls::adding(authorities), ..self }
    }

    /// Open connections that the new list does not allow fail from their next read or write.
    pub fn set_private_networks(&self, private_networks: Vec<PrivateNetwork>) {
        self.rules.send_modify(|rules| rules.private_networks = private_networks);
    }

    pub async fn connect(
        &self,
        asker: impl Into<Asker>,
        origin: &Origin,
    ) -> Result<Stream, EgressError> {
        let stream = self.connect_before_tls(asker, origin).await?;
        self.start_tls(origin, stream).await
    }

    /// For a protocol that asks for TLS in plain text. `start_tls` must follow.
    pub async fn connect_before_tls(
        &self,
        asker: impl Into<Asker>,
        origin: &Origin,
    ) -> Result<Stream, EgressError> {
        let asker = asker.into();
        if let Some(hop) = self.hop_to(origin) {
            return Box::pin(async move { self.connect_by_proxy(asker, origin, &hop).await }).await;
        }
        let vetted = self.vet(&asker, origin).await?;
        self.connect_directly(asker, origin, vetted).await
    }

    fn hop_to(&self, origin: &Origin) -> Option<Box<Hop>> {
        self.proxy.as_ref()?.hop_to(origin).map(Box::new)
    }

    async fn connect_directly(
        &self,
        asker: Asker,
        origin: &Origin,
        vetted: Vec<Vetted>,
    ) -> Result<Stream, EgressError> {
        let (socket, dialled) = (within(CONNECT_LIMIT, self.dial_any(vetted)).await)
            .map_err(|cause| EgressError::Connect { origin: origin.clone(), cause })?;
        let permission = Permission::watch(&self.rules, asker, origin, &[dialled]);
        Ok(Stream(Kind::Plain(socket), permission))
    }

    /// Encrypts `stream`, if `origin` has TLS.
    pub async fn start_tls(&self, origin: &Origin, stream: Stream) -> Result<Stream, EgressError> {
        let (socket, permission) = match stream {
            Stream(Kind::Plain(socket), permission) if origin.is_tls() => (socket, permission),
            ready => return Ok(ready),
        };
        // Boxed, so that its large state is no part of every caller's future.
        let encrypted = Box::pin(self.tls.handshake(origin, socket)).await?;
        Ok(Stream(Kind::Tls(Box::new(encrypted)), permission))
    }

    /// Whether the rules allow a connection now. It makes none.
    pub async fn check(&self, asker: impl Into<Asker>, origin: &Origin) -> Result<(), EgressError> {
        let asker = asker.into();
        match self.hop_to(origin) {
            Some(hop) => self.vet_for_proxy(&asker, origin, &hop).await.map(drop),
            None => self.vet(&asker, origin).await.map(drop),
        }
    }

    async fn vet(&self, asker: &Asker, origin: &Origin) -> Result<Vec<Vetted>, EgressError> {
        let answers = (self.resolve(origin.host()).await)
            .map_err(|cause| EgressError::Lookup { origin: origin.clone(), cause })?;
        (self.rules.borrow().vet(asker, origin, &answers, |ip| self.network.is_local(ip)))
            .map_err(|refusal| EgressError::Refused { origin: origin.clone(), refusal })
    }

    async fn resolve(&self, host: &Host) -> io::Result<Vec<IpAddr>> {
        match host {
            Host::Ipv4(ip) => Ok(vec![(*ip).into()]),
            Host::Ipv6(ip) => Ok(vec![(*ip).into()]),
            Host::Domain(name) => within(LOOKUP_LIMIT, self.network.lookup(name)).await,
        }
    }

    async fn dial_any(&self, vetted: Vec<Vetted>) -> io::Result<(TcpStream, Vetted)> {
        let mut waiting = vetted.into_iter().take(ADDRESSES_TRIED);
        let mut attempts = FuturesUnordered::new();
        let mut failure = io::Error::other("the name has no address");
        let dial = |to| self.network.dial(to).map_ok(move |socket| (socket, to));
        loop {
            attempts.extend(waiting.next().map(dial));
            match timeout(HEAD_START, attempts.next()).await {
                Ok(Some(Ok(connected))) => return Ok(connected),
                Ok(Some(Err(error))) => failure = error,
                Ok(None) => return Err(failure),
                Err(_still_trying) => {}
            }
        }
    }
}

async fn within<T>(limit: Duration, step: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    timeout(limit, step).await.unwrap_or_else(|_| Err(no_answer(limit)))
}

#[cfg(test)]
mod tests;
