//! The node's open sessions and processes, each kept for its owner.

use crate::{
    Failure, Fault, OwnedTask, Owner,
    link::{Link, Opening},
    server::Server,
};
use parking_lot::Mutex;
use std::{
    sync::Arc,
    time::{Duration, Instant},
};
use tokio::sync::oneshot;
use toolgate_mcp::Capabilities;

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
    Opening { waiters: Vec<oneshot::Sender<Opened>>, _task: OwnedTask },
    Open { link: Arc<Link>, last_used: Instant },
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
                make_room(&mut slots, key.is_process, self.limits)?;
                // A task of its own, so that a slow start outlasts an impatient caller.
                let task = OwnedTask::spawn(open(key.clone(), server.clone(), opening));
                slots.insert(key, Slot::Opening { waiters: vec![waiter], _task: task });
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

/// At the cap, a link that is closed goes, or else the one that has been idle longest.
fn make_room(
    slots: &mut foldhash::HashMap<LinkKey, Slot>,
    is_process: bool,
    limits: LinkLimits,
) -> Result<(), Failure> {
    let (cap, kind) = if is_process {
        (limits.most_processes, "stdio processes")
    } else {
        (MOST_SESSIONS, "sessions")
    };
    let alike = || slots.iter().filter(|(key, _)| key.is_process == is_process);
    if slots.len() < cap || alike().count() < cap {
        return Ok(());
    }
    let idle = alike().filter_map(|(key, slot)| match slot {
        Slot::Open { link, last_used } if Arc::strong_count(link) == 1 => {
            Some((key, (!link.board.is_closed(), *last_used)))
        }
        _ => None,
    });
    let oldest = idle.min_by_key(|(_, worth)| *worth).map(|(key, _)| key.clone());
    let busy =
        || Failure::new(Fault::Busy, format!("all {cap} {kind} that a node may have are in use"));
    slots.remove(&oldest.ok_or_else(busy)?);
    Ok(())
}
