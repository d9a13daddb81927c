//! The cache of keys that callers have presented.

use crate::{tester::Witness, threads::Thread};
use jiff::Timestamp;
use parking_lot::{Mutex, RwLock};
use std::{
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};
use tokio::sync::Semaphore;
use toolgate_model::{KeyDigest, KeyDirectory, KeyGrant, KeyUse, LookupFailed};
use toolgate_upstream::Owner;

const MOST_CACHED: usize = 100_000;
/// Callers without a valid key can't take more of the database than this.
const MOST_LOOKUPS_AT_ONCE: usize = 4;
const MOST_WAITING: usize = 4096;
const LOOKUP_TIME: Duration = Duration::from_secs(5);

pub(crate) struct Key {
    pub digest: KeyDigest,
    pub grant: KeyGrant,
    pub owner: Owner,
    /// Set when a thread's key first meets an agent that allows thread servers.
    pub thread: OnceLock<Arc<Thread>>,
    /// Set for the tester's, which is stored nowhere and lasts for one call.
    pub witness: Option<Box<Witness>>,
    /// Whether it is among the uses, which spares its further calls that lock.
    is_noted: AtomicBool,
}

pub(crate) struct Keys {
    directory: Arc<dyn KeyDirectory>,
    cache: RwLock<Cache>,
    lookups: Semaphore,
    waiting: Semaphore,
    uses: Mutex<Vec<(Weak<Key>, KeyUse)>>,
}

#[derive(Default)]
struct Cache {
    keys: foldhash::HashMap<KeyDigest, Arc<Key>>,
    /// A lookup that a revocation overtook must not put the key back.
    revocations: u64,
}

impl Key {
    fn new(digest: KeyDigest, grant: KeyGrant) -> Self {
        let (owner, is_noted) = (Owner::of_key(&grant), AtomicBool::new(false));
        Self { digest, grant, owner, thread: OnceLock::new(), witness: None, is_noted }
    }

    pub fn for_tester(grant: KeyGrant) -> Self {
        Self { witness: Some(Box::default()), ..Self::new(KeyDigest([0; 32]), grant) }
    }

    pub fn has_expired(&self) -> bool {
        self.grant.expires_at.is_some_and(|at| at <= Timestamp::now())
    }
}

impl Keys {
    pub fn new(directory: Arc<dyn KeyDirectory>) -> Self {
        let lookups = Semaphore::new(MOST_LOOKUPS_AT_ONCE);
        let waiting = Semaphore::new(MOST_WAITING);
        Self { directory, cache: RwLock::default(), lookups, waiting, uses: Mutex::default() }
    }

    /// `None` for a key that is unknown, revoked or expired.
    pub async fn find(&self, digest: KeyDigest) -> Result<Option<Arc<Key>>, LookupFailed> {
        let key = match self.cached(&digest) {
            Some(key) => Some(key),
            None => Box::pin(self.look_up_in_time(digest)).await?.filter(|key| !key.has_expired()),
        };
        Ok(key.inspect(|key| self.note_use(key)))
    }

    /// Whether it is known to be revoked or deleted.
    pub async fn is_gone(&self, digest: KeyDigest) -> bool {
        self.cached(&digest).is_none() && matches!(self.look_up_in_time(digest).await, Ok(None))
    }

    pub fn forget(&self, digest: &KeyDigest) {
        let mut cache = self.cache.write();
        cache.keys.remove(digest);
        cache.revocations += 1;
    }

    pub fn forget_all(&self) {
        let mut cache = self.cache.write();
        cache.keys.clear();
        cache.revocations += 1;
    }

    pub async fn catch_up(&self) -> Result<(), LookupFailed> {
        self.directory.catch_up().await
    }

    pub fn take_uses(&self) -> Vec<KeyUse> {
        let uses = std::mem::take(&mut *self.uses.lock());
        for key in uses.iter().filter_map(|(key, _)| key.upgrade()) {
            key.is_noted.store(false, Relaxed);
        }
        uses.into_iter().map(|(_, used)| used).collect()
    }

    fn note_use(&self, key: &Arc<Key>) {
        if key.is_noted.load(Relaxed) {
            return;
        }
        let mut uses = self.uses.lock();
        if uses.len() < MOST_CACHED && !key.is_noted.swap(true, Relaxed) {
            let used = KeyUse { key: key.grant.id.clone(), at: Timestamp::now() };
            uses.push((Arc::downgrade(key), used));
        }
    }

    /// One that has expired is looked up again, since it may have been renewed on any node.
    fn cached(&self, digest: &KeyDigest) -> Option<Arc<Key>> {
        let key = self.cache.read().keys.get(digest).cloned();
        key.filter(|key| !key.has_expired())
    }

    async fn look_up_in_time(&self, digest: KeyDigest) -> Result<Option<Arc<Key>>, LookupFailed> {
        tokio::time::timeout(LOOKUP_TIME, self.look_up(digest)).await.map_err(|_| LookupFailed)?
    }

    async fn look_up(&self, digest: KeyDigest) -> Result<Option<Arc<Key>>, LookupFailed> {
        let _place = self.waiting.try_acquire().map_err(|_| LookupFailed)?;
        // A key that is new here may be for an agent that another node has just made.
        self.catch_up().await?;
        let _turn = self.lookups.acquire().await;
        loop {
            if let Some(key) = self.cached(&digest) {
                return Ok(Some(key));
            }
            let revocations = self.cache.read().revocations;
            let Some(grant) = self.directory.find(digest).await? else { return Ok(None) };
            let key = Arc::new(Key::new(digest, grant));
            if key.has_expired() {
                return Ok(Some(key));
            }
            let mut cache = self.cache.write();
            if cache.revocations == revocations {
                if cache.keys.len() == MOST_CACHED {
                    let mut keep = [true, false].into_iter().cycle();
                    cache.keys.retain(|_, _| keep.next() == Some(true));
                }
                cache.keys.insert(digest, key);
            }
        }
    }
}
