//! The node's identities, each kept for one user or agent of one upstream.

use super::{
    Account, Holder, Identity, Source,
    token::{Standing, Token},
};
use crate::{Failure, Fault, links::Links};
use foldhash::{HashMap, HashSet};
use parking_lot::RwLock;
use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};
use tokio::sync::watch;
use toolgate_model::{AccountDirectory, Credential, Forgotten, Rejection, ServerId};

const MOST_CACHED: usize = 20_000;

type Key = (u64, Option<Holder>);
type Ended = Option<Result<Arc<Identity>, Failure>>;

pub(crate) struct Identities {
    pub(super) directory: Arc<dyn AccountDirectory>,
    slots: RwLock<HashMap<Key, Slot>>,
    /// Wakes what waits for someone to connect an account.
    pub forgotten: watch::Sender<()>,
}

struct Slot {
    server: ServerId,
    identity: Option<Arc<Identity>>,
    /// Never sent again, but scrubbed for the account that comes next.
    forgotten: Option<Box<Token>>,
    lookup: Option<Lookup>,
    /// Since the last tending. A call sets this, which is cheaper than reading the clock.
    was_used: AtomicBool,
    last_used: Instant,
}

#[derive(Clone)]
pub(super) struct Lookup {
    pub rejection: Option<Rejection>,
    /// Closes without a value if a change overtook the lookup.
    pub ended: watch::Receiver<Ended>,
}

pub(super) enum Found {
    Cached(Arc<Identity>),
    Pending(Lookup),
}

impl Identities {
    pub fn new(directory: Arc<dyn AccountDirectory>) -> Self {
        Self { directory, slots: RwLock::default(), forgotten: watch::Sender::new(()) }
    }

    pub(super) fn fresh(&self, upstream: u64, holder: Option<&Holder>) -> Option<Arc<Identity>> {
        let slots = self.slots.read();
        let slot = slots.get(&(upstream, holder.cloned()))?;
        slot.was_used.store(true, Relaxed);
        let identity = slot.identity.as_ref()?;
        (identity.account().token.read().standing() == Standing::Fresh).then(|| identity.clone())
    }

    /// Starts a lookup if one is needed and none is under way. A token that is due is used meanwhile.
    pub(super) fn find(
        &self,
        source: &Arc<Source>,
        holder: Option<&Holder>,
        rejection: Option<&Rejection>,
    ) -> Result<Found, Failure> {
        let (key, mut slots) = ((source.upstream, holder.cloned()), self.slots.write());
        if source.is_ended.load(Relaxed) {
            return Err(Failure::server_changed());
        }
        if !slots.contains_key(&key) {
            make_room(&mut slots)?;
        }
        let slot = slots.entry(key.clone()).or_insert_with(|| Slot::new(source));
        let mut usable = None;
        if let Some(identity) = &slot.identity {
            let mut token = identity.account().token.write();
            match token.standing() {
                _ if rejection.is_some_and(|rejection| token.is_refused_by(rejection)) => {}
                Standing::Spent => {}
                Standing::Due if rejection.is_none() => {
                    token.put_off_renewal();
                    usable = Some(identity.clone());
                }
                _ => return Ok(Found::Cached(identity.clone())),
            }
        }
        let lookup = slot.lookup.get_or_insert_with(|| {
            let (end, ended) = watch::channel(None);
            let lookup = Lookup { rejection: rejection.cloned(), ended };
            // Never cancelled: a refresh that is cut short can lose a rotating refresh token.
            tokio::spawn(look_up(source.clone(), key, lookup.clone(), end));
            lookup
        });
        Ok(usable.map_or_else(|| Found::Pending(lookup.clone()), Found::Cached))
    }

    pub fn forget(&self, forgotten: &Forgotten, links: &Links) {
        let (server, holder) = match forgotten.clone() {
            Forgotten::All => (None, None),
            Forgotten::Server(server) => (Some(server), None),
            Forgotten::UserOn(server, user) => (Some(server), Some(Holder::User(user))),
            Forgotten::AgentOn(server, agent) => (Some(server), Some(Holder::Agent(agent))),
            Forgotten::User(user) => (None, Some(Holder::User(user))),
        };
        let is_meant = |((_, own), slot): &(&Key, &mut Slot)| {
            server.as_ref().is_none_or(|it| slot.server == *it)
                && (holder.is_none() || *own == holder)
        };
        retire(
            self.slots.write().iter_mut().filter(is_meant).filter_map(|(_, slot)| slot.forget()),
            links,
        );
        self.forgotten.send_replace(());
    }

    pub fn end_all_of(&self, source: &Source, links: &Links) {
        source.is_ended.store(true, Relaxed);
        let mut slots = self.slots.write();
        let gone = slots.extract_if(|(upstream, _), _| *upstream == source.upstream);
        retire(gone.filter_map(|(_, slot)| slot.identity), links);
    }

    pub fn end_idle(&self, idle_time: Duration) {
        let now = Instant::now();
        self.slots.write().retain(|_, slot| {
            if std::mem::take(slot.was_used.get_mut()) || slot.is_in_use() {
                slot.last_used = now;
            }
            now - slot.last_used < idle_time
        });
    }
}

async fn look_up(source: Arc<Source>, key: Key, lookup: Lookup, end: watch::Sender<Ended>) {
    let (node, rejection) = (&source.server.node, lookup.rejection.as_ref());
    let wanted = source.server.wanted(key.1.as_ref());
    let answer = node.identities.directory.credential(&wanted, rejection).await;

    let mut slots = node.identities.slots.write();
    let Some(slot) = slots.get_mut(&key) else { return };
    if slot.lookup.take_if(|own| own.ended.same_channel(&lookup.ended)).is_none() {
        return;
    }
    let found = answer
        .map_err(Failure::from)
        .and_then(|credential| slot.install(&source, key.1.clone(), credential));
    match &slot.identity {
        None if slot.forgotten.is_none() => drop(slots.remove(&key)),
        // Its sessions stay, for the token that a later lookup may bring.
        Some(identity)
            if found.is_err() && rejection.is_some_and(|own| own.challenge.is_unauthorized()) =>
        {
            identity.account().token.write().spend();
        }
        _ => {}
    }
    end.send_replace(Some(found));
}

impl Slot {
    fn new(source: &Source) -> Self {
        Self {
            server: source.server.target.server.clone(),
            identity: None,
            forgotten: None,
            lookup: None,
            was_used: AtomicBool::new(false),
            last_used: Instant::now(),
        }
    }

    /// A new token of the same connection keeps its sessions. A process has read its token for good.
    fn install(
        &mut self,
        source: &Arc<Source>,
        holder: Option<Holder>,
        credential: Credential,
    ) -> Result<Arc<Identity>, Failure> {
        let mut old = self.identity.as_ref().map(|own| (own, own.account().token.write()));
        let replaced = old.as_ref().map(|(_, old)| &**old).or(self.forgotten.as_deref());
        let mut token = Token::new(source, credential, replaced)?;
        self.forgotten = None;
        if let Some((identity, old)) = &mut old {
            let is_unchanged = token.is_same_as(old);
            if is_unchanged {
                token.put_off_renewal();
            }
            let is_same_connection = token.credential.connection == old.credential.connection;
            if is_unchanged || (is_same_connection && !source.server.is_local()) {
                **old = token;
                return Ok(Arc::clone(*identity));
            }
        }
        drop(old);
        let server = source.server.acting_as(Account::new(source.clone(), holder, token));
        let identity = Arc::new(Identity::new(server));
        retire(self.identity.replace(identity.clone()), &source.server.node.links);
        Ok(identity)
    }

    fn forget(&mut self) -> Option<Arc<Identity>> {
        self.lookup = None;
        let identity = self.identity.take()?;
        self.forgotten = Some(identity.account().token.read().clone().into());
        Some(identity)
    }

    fn is_in_use(&self) -> bool {
        // The identity and its link without a session each hold the server.
        let is_held =
            |own: &Arc<Identity>| Arc::strong_count(own) > 1 || Arc::strong_count(&own.server) > 2;
        self.lookup.is_some() || self.identity.as_ref().is_some_and(is_held)
    }
}

/// Each session or process ends with its last call in flight.
fn retire(identities: impl IntoIterator<Item = Arc<Identity>>, links: &Links) {
    let mark = |identity: Arc<Identity>| {
        identity.account().retired.send_replace(true);
        identity.account().number
    };
    let numbers: HashSet<u64> = identities.into_iter().map(mark).collect();
    if !numbers.is_empty() {
        links.end_where(|key| key.account.is_some_and(|number| numbers.contains(&number)));
    }
}

/// At the cap, half of those that nothing uses go.
fn make_room(slots: &mut HashMap<Key, Slot>) -> Result<(), Failure> {
    if slots.len() >= MOST_CACHED {
        let mut keep = [false, true].into_iter().cycle();
        slots.retain(|_, slot| slot.is_in_use() || keep.next() == Some(true));
    }
    if slots.len() >= MOST_CACHED {
        let detail = format!("all {MOST_CACHED} accounts that a node may hold are in use");
        return Err(Failure::new(Fault::Busy, detail));
    }
    Ok(())
}
