//! A node's time among the others: joining, renewing, evicting the dead, handing over and leaving.

use super::{Nodes, leases::Leases};
use crate::Gateway;
use std::{
    collections::HashSet,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::{Duration, Instant},
};
use tokio::time::{sleep, timeout};
use toolgate_model::{LeaseBook, LookupFailed, random_text};
use toolgate_upstream::OwnedTask;
use toolgate_vault::TokenSealer;

const RENEWAL_PERIOD: Duration = Duration::from_millis(500);
pub(super) const LEASE_TIME: Duration = Duration::from_secs(10);
/// For a node whose port refuses. That alone proves nothing: it may be a firewall or a wrong URL.
const REFUSING_LEASE_TIME: Duration = Duration::from_secs(2);
const SWEEP_PERIOD: Duration = Duration::from_secs(60);
/// A database that is down must not hold up the stop.
const RELEASE_TIME: Duration = Duration::from_secs(1);
const HANDOVER_POLL: Duration = Duration::from_millis(25);

impl Gateway {
    /// Makes this one of the nodes that share `book`. They reach it at `url`.
    pub async fn join_nodes(
        self: &Arc<Self>,
        book: Arc<dyn LeaseBook>,
        sealer: TokenSealer,
        url: String,
    ) -> Result<(), LookupFailed> {
        let new = || Nodes {
            id: random_text::<16>(),
            evictions: Default::default(),
            inherited: Default::default(),
            url,
            book,
            sealer,
            peers: Default::default(),
            leases: Leases::new(),
            renewal: Default::default(),
        };
        let nodes = self.nodes.get_or_init(|| new().into());
        nodes.book.enrol(&nodes.id, &nodes.url).await?;
        let (own, gateway) = (nodes.clone(), self.clone());
        *nodes.renewal.lock() = Some(OwnedTask::spawn(async move {
            tokio::join!(own.keep_renewing(&gateway), own.keep_sweeping(&gateway));
        }));
        Ok(())
    }

    /// Lets the other nodes take over, then waits for the calls that may yet need to hear from
    /// their clients. The listener must be open meanwhile, and the caller limits the wait.
    pub async fn hand_over(&self) {
        let Some(nodes) = self.nodes.get() else { return };
        if nodes.refresh_peers().await.is_err() || nodes.peers.serving().is_empty() {
            return;
        }
        nodes.bequeath(self).await;
        let is_in_use = self.node.end_links_of(&nodes.release_all().await);
        while is_in_use() || self.parked.awaits_answers() || self.sessions.awaits_answers() {
            sleep(HANDOVER_POLL).await;
        }
    }

    /// For when the listener has closed. A node that had nobody to hand over to would otherwise
    /// keep one that starts now from its leases, with no way to be reached.
    pub async fn release_leases(&self) {
        if let Some(nodes) = self.nodes.get().filter(|it| !it.leases.is_draining.load(Relaxed)) {
            let _ = timeout(RELEASE_TIME, nodes.release_all()).await;
        }
    }

    pub async fn leave_nodes(&self) {
        if let Some(nodes) = self.nodes.get() {
            nodes.renewal.lock().take();
            let _ = nodes.book.evict(&nodes.id, Duration::ZERO).await;
        }
    }

    /// Changes when this node loses its leases.
    pub(crate) fn tenure(&self) -> u64 {
        self.nodes.get().map_or(0, |nodes| nodes.evictions.load(Relaxed))
    }
}

impl Nodes {
    async fn keep_renewing(&self, gateway: &Gateway) {
        let mut troubled_at = None::<Instant>;
        loop {
            let asked_at = Instant::now();
            let renewed = self.renew(gateway).await;
            if renewed.is_err() || asked_at.elapsed() > REFUSING_LEASE_TIME {
                troubled_at = Some(Instant::now());
            }
            // After an outage of the database, the others get time to renew too.
            if troubled_at.is_none_or(|at| at.elapsed() > REFUSING_LEASE_TIME) {
                let _ = self.evict_the_silent().await;
            }
            sleep(RENEWAL_PERIOD).await;
        }
    }

    async fn renew(&self, gateway: &Gateway) -> Result<(), LookupFailed> {
        let asked_at = Instant::now();
        if !self.book.renew(&self.id).await? {
            let lost = self.forget_all().await;
            tracing::warn!(
                leases = lost.len(),
                "other nodes took this one for dead, so it ends its sessions and processes"
            );
            let _ = gateway.node.end_links_of(&lost);
            self.evictions.fetch_add(1, Relaxed);
            gateway.changed.send_replace(());
            if !self.leases.is_draining.load(Relaxed) {
                self.book.enrol(&self.id, &self.url).await?;
            }
        }
        self.leases.note_renewal(asked_at);
        Ok(())
    }

    async fn evict_the_silent(&self) -> Result<(), LookupFailed> {
        for holder in self.list_peers().await? {
            let refuses = self.peers.get(&holder.id).is_some_and(|peer| peer.refuses.load(Relaxed));
            let limit = if refuses { REFUSING_LEASE_TIME } else { LEASE_TIME };
            if holder.silent_for >= limit && self.book.evict(&holder.id, limit).await? {
                tracing::warn!(
                    url = holder.url,
                    "a node has stopped renewing its leases, which are now free"
                );
            }
        }
        Ok(())
    }

    async fn keep_sweeping(&self, gateway: &Gateway) {
        loop {
            sleep(SWEEP_PERIOD).await;
            let mut in_use: HashSet<String> = gateway.node.owners_of_links();
            gateway.sessions.each(|_, session| {
                if Arc::strong_count(session) > 1 || !session.state().subscriptions.is_empty() {
                    in_use.insert(session.owner.as_str().to_owned());
                }
            });
            self.release_idle(&in_use).await;
            self.inherited.tend();
        }
    }
}
