//! Legacy clients' sessions. The id itself holds what was agreed, so it survives a restart.

use crate::{problem::Problem, routes::AgentRoute, subscription::Subscriptions, visit::Visit};
use http::{HeaderMap, HeaderValue, StatusCode};
use parking_lot::{Mutex, MutexGuard};
use std::{
    sync::{Arc, Weak},
    time::{Duration, Instant},
};
use tokio::sync::oneshot;
use toolgate_mcp::{Answer, Capabilities, Json, LogLevel, Object, header};
use toolgate_model::Revision;
use toolgate_upstream::Owner;

pub(crate) const MOST_REMEMBERED: usize = 50_000;
/// After this, a session that holds nothing but what its id says is forgotten until its next use.
const PLAIN_IDLE_TIME: Duration = Duration::from_secs(60);
pub(crate) const STATEFUL_IDLE_TIME: Duration = Duration::from_secs(24 * 3600);
/// For a client to open its stream, or open it again, before its subscriptions are suspended.
const STREAMLESS_TIME: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Sessions(Mutex<foldhash::HashMap<Box<[u8]>, Remembered>>);

struct Remembered {
    session: Arc<Session>,
    last_used: Instant,
}

pub(crate) struct Session {
    pub number: u64,
    pub revision: Revision,
    pub capabilities: Capabilities,
    pub owner: Owner,
    server: Option<String>,
    state: Mutex<State>,
}

#[derive(Default)]
pub(crate) struct State {
    ended: bool,
    log_level: Option<LogLevel>,
    /// By the client's request id.
    cancels: foldhash::HashMap<Json, oneshot::Sender<()>>,
    /// By the id of our request to the client.
    asks: foldhash::HashMap<Json, oneshot::Sender<Answer>>,
    /// The ids of those that outlived the call they came with. They end with the last call.
    kept_asks: Vec<Json>,
    pub subscriptions: Subscriptions,
    /// The grants that the client has been told of, so that a new stream can tell it the rest.
    pub announced: Weak<AgentRoute>,
}

/// Resolves when the client cancels the request, or ends the session.
pub(crate) struct Cancellation {
    session: Arc<Session>,
    id: Json,
    cancelled: oneshot::Receiver<()>,
}

impl Session {
    pub fn new_id(visit: &Visit, revision: Revision, declared: &Object) -> HeaderValue {
        let capabilities = Capabilities::declared_in(declared) - Capabilities::TASKS;
        let agreed = [&[capabilities.bits()], revision.as_str().as_bytes()].concat();
        visit
            .gateway
            .sealer
            .seal(&agreed, &binding(visit))
            .try_into()
            .expect("base64 fits in a header")
    }

    pub fn named_in(visit: &Visit, headers: &HeaderMap) -> Result<Option<Arc<Self>>, Problem> {
        let Some(id) = headers.get(header::SESSION) else { return Ok(None) };
        let sessions = &visit.gateway.sessions;
        let session = sessions
            .recall(id.as_bytes())
            .or_else(|| Some(sessions.remember(id, Self::open(visit, id)?)));
        let is_own = |own: &Arc<Self>| {
            own.owner == visit.key.owner && own.server.as_deref() == visit.only_server()
        };
        match session.filter(|session| is_own(session) && !session.state().ended) {
            Some(session) => Ok(Some(session)),
            None => Err(Problem::http(
                StatusCode::NOT_FOUND,
                "unknown_session",
                "There is no such session. Send `initialize` again.",
            )),
        }
    }

    fn open(visit: &Visit, id: &HeaderValue) -> Option<Self> {
        let agreed = visit.gateway.sealer.open(id.to_str().ok()?, &binding(visit))?;
        let (capabilities, revision) = agreed.split_first()?;
        let session = Self {
            number: visit.gateway.next_number(),
            revision: std::str::from_utf8(revision).ok()?.parse().ok()?,
            capabilities: Capabilities::from_bits_truncate(*capabilities),
            owner: visit.key.owner.clone(),
            server: visit.only_server().map(Into::into),
            state: Mutex::new(State {
                announced: Arc::downgrade(&visit.agent),
                ..State::default()
            }),
        };
        if let Some(nodes) = visit.gateway.nodes.get() {
            nodes.inherited.give_to(id.as_bytes(), &session);
        }
        Some(session)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub fn log_level(&self) -> Option<LogLevel> {
        self.state().log_level
    }

    pub fn set_log_level(&self, level: LogLevel) {
        self.state().log_level = Some(level);
    }

    pub fn end(&self) {
        let ended =
            std::mem::replace(&mut *self.state(), State { ended: true, ..State::default() });
        for cancel in ended.cancels.into_values() {
            let _ = cancel.send(());
        }
    }

    pub fn cancellation(self: &Arc<Self>, id: &Json) -> Cancellation {
        let (cancel, cancelled) = oneshot::channel();
        self.state().cancels.insert(id.clone(), cancel);
        Cancellation { session: self.clone(), id: id.clone(), cancelled }
    }

    /// False if this node has no such call.
    pub fn cancel(&self, id: &Json) -> bool {
        self.state().cancels.remove(id).map(|cancel| cancel.send(())).is_some()
    }

    pub fn expect_answer(&self, id: Json, answer: oneshot::Sender<Answer>) {
        self.state().asks.insert(id, answer);
    }

    /// Gives back an answer to what this node did not ask.
    pub fn answer(&self, id: &Json, answer: Answer) -> Option<Answer> {
        let Some(asked) = self.state().asks.remove(id) else { return Some(answer) };
        let _ = asked.send(answer);
        None
    }

    pub fn is_ask_abandoned(&self, id: &Json) -> bool {
        self.state().asks.get(id).is_some_and(oneshot::Sender::is_closed)
    }

    /// Takes over `ids` if the session has calls in flight.
    pub fn keep_asks_for_other_calls(&self, ids: &mut Vec<Json>) {
        let State { cancels, asks, kept_asks, .. } = &mut *self.state();
        if !cancels.is_empty() {
            kept_asks.append(ids);
            kept_asks.retain(|id| asks.contains_key(id));
        }
    }

    /// True if the client had not answered yet.
    pub fn withdraw_ask(&self, id: &Json) -> bool {
        self.state().asks.remove(id).is_some()
    }
}

fn binding(visit: &Visit) -> Vec<u8> {
    visit.binding("session", &[visit.only_server().unwrap_or_default()])
}

impl Cancellation {
    pub async fn requested(&mut self) {
        // The sender is dropped if the client uses the id again, which cancels nothing.
        if (&mut self.cancelled).await.is_err() {
            std::future::pending().await
        }
    }
}

impl Drop for Cancellation {
    fn drop(&mut self) {
        self.cancelled.close();
        let State { cancels, asks, kept_asks, .. } = &mut *self.session.state();
        if cancels.get(&self.id).is_some_and(oneshot::Sender::is_closed) {
            cancels.remove(&self.id);
        }
        while cancels.is_empty()
            && let Some(id) = kept_asks.pop()
        {
            asks.remove(&id);
        }
    }
}

impl Sessions {
    pub fn each(&self, mut act: impl FnMut(&[u8], &Arc<Session>)) {
        self.0.lock().iter().for_each(|(id, each)| act(id, &each.session));
    }

    pub fn awaits_answers(&self) -> bool {
        self.0.lock().values().any(|each| !each.session.state().asks.is_empty())
    }

    pub fn recall(&self, id: &[u8]) -> Option<Arc<Session>> {
        let mut all = self.0.lock();
        let remembered = all.get_mut(id)?;
        remembered.last_used = Instant::now();
        Some(remembered.session.clone())
    }

    fn remember(&self, id: &HeaderValue, session: Session) -> Arc<Session> {
        let mut all = self.0.lock();
        if all.len() >= MOST_REMEMBERED {
            let mut uses: Vec<Instant> = all.values().map(|each| each.last_used).collect();
            let (_, &mut median, _) = uses.select_nth_unstable(MOST_REMEMBERED / 2);
            all.retain(|_, each| each.last_used > median || each.is_in_use());
        }
        let new = || Remembered { session: Arc::new(session), last_used: Instant::now() };
        all.entry(id.as_bytes().into()).or_insert_with(new).session.clone()
    }

    pub fn tend(&self) {
        let now = Instant::now();
        self.0.lock().retain(|_, each| {
            if each.is_in_use() {
                each.last_used = now;
                return true;
            }
            let (idle, mut state) = (now - each.last_used, each.session.state());
            if idle > STREAMLESS_TIME {
                state.subscriptions.suspend();
            }
            let stateful =
                state.ended || state.log_level.is_some() || !state.subscriptions.is_empty();
            idle < if stateful { STATEFUL_IDLE_TIME } else { PLAIN_IDLE_TIME }
        });
    }
}

impl Remembered {
    fn is_in_use(&self) -> bool {
        Arc::strong_count(&self.session) > 1
    }
}
