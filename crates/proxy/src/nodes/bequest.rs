//! What legacy clients have set in their sessions, which a draining node passes to the others.

use super::{Nodes, wire::Errand};
use crate::{
    Gateway,
    session::{MOST_REMEMBERED, STATEFUL_IDLE_TIME, Session},
};
use futures_util::future::join_all;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::{collections::HashMap, time::Instant};
use toolgate_mcp::{Json, LogLevel};
use toolgate_model::{TeamId, limits::MIB};

/// A batch is sent once it is this large.
const BATCH_BYTES: usize = MIB;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Settings {
    session: String,
    log_level: Option<String>,
    subscriptions: Vec<String>,
}

/// Those of sessions that this node has not met yet.
#[derive(Default)]
pub(crate) struct Inherited(Mutex<HashMap<Vec<u8>, (Settings, Instant)>>);

impl Settings {
    /// Also suspends the subscriptions, which would keep their processes running.
    fn take_from(id: &[u8], session: &Session) -> Option<Self> {
        let level = session.log_level().map(LogLevel::to_json);
        let log_level = level.and_then(|level| level.as_str().map(String::from));
        let subscriptions = &mut session.state().subscriptions;
        subscriptions.suspend();
        (log_level.is_some() || !subscriptions.is_empty()).then(|| Self {
            session: String::from_utf8_lossy(id).into_owned(),
            log_level,
            subscriptions: subscriptions.by_uri.keys().cloned().collect(),
        })
    }

    fn apply_to(self, session: &Session) {
        let level = self.log_level.and_then(|level| LogLevel::parse(&Json::string(&level)));
        if let Some(level) = level.filter(|_| session.log_level().is_none()) {
            session.set_log_level(level);
        }
        let by_uri = &mut session.state().subscriptions.by_uri;
        self.subscriptions.into_iter().for_each(|uri| _ = by_uri.entry(uri).or_default());
    }

    fn size(&self) -> usize {
        self.session.len() + self.subscriptions.iter().map(String::len).sum::<usize>()
    }
}

impl Inherited {
    pub fn give_to(&self, id: &[u8], session: &Session) {
        let found = self.0.lock().remove(id);
        if let Some((settings, _)) = found {
            settings.apply_to(session);
        }
    }

    pub(super) fn receive(&self, gateway: &Gateway, all: Vec<Settings>) {
        for mut settings in all {
            let id = settings.session.as_bytes().to_vec();
            if let Some(session) = gateway.sessions.recall(&id) {
                settings.apply_to(&session);
                continue;
            }
            let mut waiting = self.0.lock();
            if let Some((earlier, _)) = waiting.remove(&id) {
                settings.subscriptions.extend(earlier.subscriptions);
                settings.subscriptions.sort_unstable();
                settings.subscriptions.dedup();
            }
            if waiting.len() < MOST_REMEMBERED {
                waiting.insert(id, (settings, Instant::now()));
            }
        }
    }

    pub(super) fn tend(&self) {
        self.0.lock().retain(|_, (_, since)| since.elapsed() < STATEFUL_IDLE_TIME);
    }
}

impl Nodes {
    pub(super) async fn bequeath(&self, gateway: &Gateway) {
        let mut all: Vec<_> =
            self.inherited.0.lock().values().map(|(own, _)| own.clone()).collect();
        gateway.sessions.each(|id, session| all.extend(Settings::take_from(id, session)));
        let (mut heirs, team) = (self.peers.serving(), TeamId::platform());
        while !all.is_empty() {
            let (mut batch, mut size) = (Vec::new(), 0);
            while size < BATCH_BYTES
                && let Some(settings) = all.pop()
            {
                size += settings.size();
                batch.push(settings);
            }
            let packed = Errand::Inherit(batch).pack(&[]);
            let told = heirs.iter().map(|heir| self.tell(gateway, heir, &team, &packed));
            let mut heard = join_all(told).await.into_iter();
            heirs.retain(|_| heard.next() == Some(true));
        }
    }
}
