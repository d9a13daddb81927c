//! Who holds which lease, as far as this node knows. Only a lease that it does not know costs SQL.

use super::{Nodes, Place, peers::Peer, tenure::LEASE_TIME};
use parking_lot::Mutex;
use std::{
    collections::HashSet,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};
use tokio::sync::Semaphore;
use toolgate_model::{LeaseHolder, LookupFailed, random_bytes};

const MOST_QUERIES_AT_ONCE: u32 = 4;
/// Past this, other nodes' leases are looked up each time.
const MOST_CACHED: usize = 100_000;
const IDLE_TIME: Duration = Duration::from_secs(600);

pub(super) struct Leases {
    cache: Mutex<Cache>,
    /// Giving leases up takes all of these, so that no claim puts one back into the cache.
    queries: Semaphore,
    pub is_draining: AtomicBool,
}

struct Cache {
    known: foldhash::HashMap<String, Known>,
    renewed_at: Instant,
}

struct Known {
    /// `None` for this node.
    holder: Option<String>,
    used_at: Instant,
}

pub(super) enum Location {
    Here,
    At(Arc<Peer>),
}

impl Leases {
    pub fn new() -> Self {
        Self {
            cache: Mutex::new(Cache { known: Default::default(), renewed_at: Instant::now() }),
            queries: Semaphore::new(MOST_QUERIES_AT_ONCE as usize),
            is_draining: AtomicBool::new(false),
        }
    }

    pub fn note_renewal(&self, asked_at: Instant) {
        self.cache.lock().renewed_at = asked_at;
    }

    /// For when the node that was thought to hold it did not take a request.
    pub fn doubt(&self, place: &Place) {
        let known = &mut self.cache.lock().known;
        if let Place::Lease(name) = place
            && known.get(name).is_some_and(|known| known.holder.is_some())
        {
            known.remove(name);
        }
    }

    /// Forgets the leases that `is_meant`, and returns this node's among them.
    fn remove(&self, is_meant: impl Fn(&str, &Known) -> bool) -> Vec<String> {
        let mut cache = self.cache.lock();
        let removed = cache.known.extract_if(|name, known| is_meant(name, known));
        removed.filter(|(_, known)| known.holder.is_none()).map(|(name, _)| name).collect()
    }
}

impl Nodes {
    /// False also if that can't be said without the database.
    pub fn is_here(&self, place: &Place) -> bool {
        matches!(self.recall(place), Some(Ok(Location::Here)))
    }

    /// Takes a lease that nobody holds.
    pub(super) async fn locate(&self, place: &Place) -> Result<Location, LookupFailed> {
        if let Some(known) = self.recall(place) {
            return known;
        }
        let name = match place {
            Place::Lease(name) => name,
            Place::Node(id) => {
                self.refresh_peers().await?;
                // What a node that is gone had parked is gone too, which any node can say.
                return Ok(self.peers.get(id).map_or(Location::Here, Location::At));
            }
        };
        let _turn = self.leases.queries.acquire().await;
        if let Some(known) = self.recall(place) {
            return known;
        }
        let Some(holder) = self.book.claim(name, &self.id).await? else { return self.successor() };
        let peer = (holder.id != self.id).then(|| self.peers.meet(&holder));
        let known = &mut self.leases.cache.lock().known;
        if peer.is_none() || known.len() < MOST_CACHED {
            let holder = peer.is_some().then_some(holder.id);
            known.insert(name.clone(), Known { holder, used_at: Instant::now() });
        }
        Ok(peer.map_or(Location::Here, Location::At))
    }

    fn recall(&self, place: &Place) -> Option<Result<Location, LookupFailed>> {
        let at = |id| self.peers.get(id).map(|peer| Ok(Location::At(peer)));
        let name = match place {
            Place::Node(id) if *id == self.id => return Some(Ok(Location::Here)),
            Place::Node(id) => return at(id),
            Place::Lease(name) => name,
        };
        let Cache { known, renewed_at } = &mut *self.leases.cache.lock();
        let known = known.get_mut(name)?;
        known.used_at = Instant::now();
        match &known.holder {
            Some(id) => self.peers.get(id).map(|peer| Ok(Location::At(peer))),
            None if known.used_at - *renewed_at < LEASE_TIME => Some(Ok(Location::Here)),
            // It may be another node's by now.
            None => Some(Err(LookupFailed)),
        }
    }

    /// The node that takes a free lease in place of a draining one. The last node serves by itself.
    fn successor(&self) -> Result<Location, LookupFailed> {
        if !self.leases.is_draining.load(Relaxed) {
            return Err(LookupFailed);
        }
        let serving = self.peers.serving();
        let chosen = usize::from(random_bytes::<1>()[0]).checked_rem(serving.len());
        Ok(chosen.map_or(Location::Here, |index| Location::At(serving[index].clone())))
    }

    pub(super) async fn refresh_peers(&self) -> Result<(), LookupFailed> {
        let _turn = self.leases.queries.acquire().await;
        self.list_peers().await.map(drop)
    }

    pub(super) async fn list_peers(&self) -> Result<Vec<LeaseHolder>, LookupFailed> {
        let asked_at = Instant::now();
        let mut others = self.book.holders().await?;
        others.retain(|holder| holder.id != self.id);
        self.peers.update(&others, asked_at);
        Ok(others)
    }

    pub(super) async fn release_idle(&self, in_use: &HashSet<String>) {
        let _all = self.leases.queries.acquire_many(MOST_QUERIES_AT_ONCE).await;
        let is_idle = |name: &str, known: &Known| {
            known.used_at.elapsed() > IDLE_TIME && !in_use.contains(name)
        };
        let released = self.leases.remove(is_idle);
        if !released.is_empty() {
            // Those that stay are found again by their next use.
            let _ = self.book.release(&self.id, &released).await;
        }
    }

    /// For leases that the database no longer has. Returns their names.
    pub(super) async fn forget_all(&self) -> HashSet<String> {
        let _all = self.leases.queries.acquire_many(MOST_QUERIES_AT_ONCE).await;
        self.leases.remove(|_, _| true).into_iter().collect()
    }

    /// Returns the names of the leases that it had.
    pub(super) async fn release_all(&self) -> HashSet<String> {
        let _all = self.leases.queries.acquire_many(MOST_QUERIES_AT_ONCE).await;
        self.leases.is_draining.store(true, Relaxed);
        let held = self.leases.remove(|_, _| true);
        if self.book.drain(&self.id).await.is_err() {
            tracing::warn!("this node's leases could not be handed over, and end when it does");
        }
        held.into_iter().collect()
    }
}
