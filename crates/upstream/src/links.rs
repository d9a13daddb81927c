//! The node's open sessions and processes, each kept for its owner.

use crate::{
    Failure, Fault, OwnedTask, Owner,
    link::{Link, Opening},
    server::Server,
};
use parking_lot::Mutex;
use std::{
    collections::HashSet,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};
use tokio::sync::oneshot;
use toolgate_mcp::Capabilities;
use toolgate_model::{
    TeamId,
    limits::{BUFFER_BYTES, is_within_share},
};

const MOST_SESSIONS: usize = 10_000;
/// A failure that took this long would hold up every caller that met it.
pub(crate) const SLOW_FAILURE: Duration = Duration::from_secs(2);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct LinkKey {
    /// Tells configurations of one server apart, and with them its credentials.
    pub upstream: u64,
    pub account: Option<u64>,
    pub is_process: bool,
    pub owner: Owner,
    pub modern: bool,
    pub capabilities: Capabilities,
}

#[derive(Clone, Copy, Debug)]
pub struct LinkLimits {
    pub most_processes: usize,
    /// After this long without use, a session or process is ended.
    pub idle_time: Duration,
    /// For messages in transit. A team may have half.
    pub buffer_bytes: usize,
}

impl LinkLimits {
    pub const FOR_ONE_INSPECTION: Self =
        Self { most_processes: 1, idle_time: Duration::MAX, buffer_bytes: BUFFER_BYTES };
}

pub(crate) struct Links {
    slots: Mutex<foldhash::HashMap<LinkKey, Slot>>,
    pub limits: LinkLimits,
}

/// How far the furthest of a server's processes has come.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Progress {
    Starting,
    Running,
}

type Opened = Result<Arc<Link>, Failure>;

enum Slot {
    Opening { waiters: Vec<oneshot::Sender<Opened>>, team: TeamId, _task: OwnedTask },
    Open { link: Arc<Link>, last_used: Instant },
}

impl Slot {
    fn team(&self) -> &TeamId {
        match self {
            Self::Opening { team, .. } => team,
            Self::Open { link, .. } => &link.server.user,
        }
    }
}

impl Links {
    pub fn new(limits: LinkLimits) -> Self {
        Self { slots: Mutex::default(), limits }
    }

    pub async fn get(&self, key: LinkKey, server: &Arc<Server>, opening: Opening) -> Opened {
        let opened = {
            let mut slots = self.slots.lock();
            if let Some(Slot::Open { link, last_used }) = slots.get_mut(&key)
                && !link.board.is_closed()
            {
                *last_used = Instant::now();
                return Ok(link.clone());
            }
            if server.is_retired() {
                return Err(Failure::account_changed());
            }
            if key.is_process {
                server.node.require_stdio()?;
            }
            let (waiter, opened) = oneshot::channel();
            if let Some(Slot::Opening { waiters, .. }) = slots.get_mut(&key) {
                waiters.retain(|waiter| !waiter.is_closed());
                waiters.push(waiter);
            } else {
                slots.remove(&key);
                make_room(&mut slots, key.is_process, server)?;
                // A task of its own, so that a slow start outlasts an impatient caller.
                let task = OwnedTask::spawn(open(key.clone(), server.clone(), opening));
                slots.insert(
                    key,
                    Slot::Opening { waiters: vec![waiter], team: server.user.clone(), _task: task },
                );
            }
            opened
        };
        opened.await.unwrap_or_else(|_| match server.is_retired() {
            true => Err(Failure::account_changed()),
            false => Err(Failure::server_changed()),
        })
    }

    pub fn end_idle(&self) {
        self.slots.lock().retain(|_, slot| {
            let Slot::Open { link, last_used } = slot else { return true };
            if Arc::strong_count(link) > 1 {
                *last_used = Instant::now();
            }
            !link.board.is_closed() && last_used.elapsed() < self.limits.idle_time
        });
    }

    pub fn count(&self, is_process: bool) -> usize {
        self.slots.lock().keys().filter(|key| key.is_process == is_process).count()
    }

    pub fn progress_of(&self, upstream: u64) -> Option<Progress> {
        let slots = self.slots.lock();
        let own = slots.iter().filter(|(key, _)| key.upstream == upstream);
        let progress = own.filter_map(|(_, slot)| match slot {
            Slot::Opening { .. } => Some(Progress::Starting),
            Slot::Open { link, .. } => (!link.board.is_closed()).then_some(Progress::Running),
        });
        progress.max()
    }

    pub fn owners(&self) -> HashSet<String> {
        self.slots.lock().keys().map(|key| key.owner.as_str().to_owned()).collect()
    }

    /// Spares those that are opening, since calls wait for them. Returns all that it ended.
    pub fn end_open_of(&self, owners: &HashSet<String>) -> Vec<Weak<Link>> {
        let mut ended = Vec::new();
        self.slots.lock().retain(|key, slot| match slot {
            Slot::Open { link, .. } if owners.contains(key.owner.as_str()) => {
                ended.push(Arc::downgrade(link));
                false
            }
            _ => true,
        });
        ended
    }

    pub fn end_where(&self, is_meant: impl Fn(&LinkKey) -> bool) {
        self.slots.lock().retain(|key, _| !is_meant(key));
    }
}

async fn open(key: LinkKey, server: Arc<Server>, opening: Opening) {
    let opened = async {
        if key.is_process {
            server.health.back_off().await?;
        }
        let started = Instant::now();
        let (mut link, _) = Link::open(&server, opening).await.inspect_err(|failure| {
            server.note_failure(failure, started.elapsed() > SLOW_FAILURE);
        })?;
        link.look_out_for_changes();
        Ok(Arc::new(link))
    };
    let opened: Opened = opened.await;
    let mut slots = server.node.links.slots.lock();
    let Some(Slot::Opening { waiters, .. }) = slots.remove(&key) else { return };
    if let Ok(link) = &opened {
        slots.insert(key, Slot::Open { link: link.clone(), last_used: Instant::now() });
    }
    waiters.into_iter().for_each(|waiter| drop(waiter.send(opened.clone())));
}

/// At the cap, or past the team's share of it, an idle link goes: one that is closed, or else the
/// longest idle one of the team that has the most. No team ends those of a team that has fewer.
fn make_room(
    slots: &mut foldhash::HashMap<LinkKey, Slot>,
    is_process: bool,
    server: &Server,
) -> Result<(), Failure> {
    let (cap, kind) = if is_process {
        (server.node.links.limits.most_processes, "stdio processes")
    } else {
        (MOST_SESSIONS, "sessions")
    };
    if is_within_share(slots.len(), cap.saturating_sub(slots.len())) {
        return Ok(());
    }
    let alike = || slots.iter().filter(|(key, _)| key.is_process == is_process);
    let mut held = foldhash::HashMap::<&TeamId, usize>::default();
    alike().for_each(|(_, slot)| *held.entry(slot.team()).or_default() += 1);
    let own = held.get(&server.user).copied().unwrap_or_default();
    let free = cap.saturating_sub(held.values().sum());
    if free > 0 && (is_within_share(own, free) || !server.node.has_several_teams()) {
        return Ok(());
    }
    let idle = alike().filter_map(|(key, slot)| match slot {
        Slot::Open { link, last_used } if Arc::strong_count(link) == 1 => {
            let (is_open, theirs) = (!link.board.is_closed(), held[slot.team()]);
            (!is_open || theirs > own || *slot.team() == server.user)
                .then_some((key, (is_open, std::cmp::Reverse(theirs), *last_used)))
        }
        _ => None,
    });
    let oldest = idle.min_by_key(|(_, worth)| *worth).map(|(key, _)| key.clone());
    let detail = match free {
        0 => format!("all {cap} {kind} that a node may have are in use"),
        _ => format!("this team's share of the {cap} {kind} that a node may have is in use"),
    };
    slots.remove(&oldest.ok_or_else(|| Failure::new(Fault::Busy, detail))?);
    Ok(())
}
