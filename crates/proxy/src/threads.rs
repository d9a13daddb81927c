//! Threads' own servers. They are outside the routing table: loaded when a thread's key is first
//! used, and held by its keys alone, so they go when those do.

use crate::{
    routes::{AgentRoute, Routes},
    served::Served,
};
use jiff::Timestamp;
use parking_lot::Mutex;
use std::{
    sync::{Arc, Weak},
    time::Duration,
};
use tokio::{sync::Semaphore, time::timeout};
use toolgate_model::{KeyGrant, LookupFailed, Seat, ServerSpec, ThreadDirectory};
use toolgate_upstream::{Node, Upstream};

const MOST_LOOKUPS_AT_ONCE: usize = 4;
const LOOKUP_TIME: Duration = Duration::from_secs(5);

pub(crate) struct Threads {
    directory: Arc<dyn ThreadDirectory>,
    lookups: Semaphore,
    /// Those that have been used with an agent that allows thread servers.
    open: Mutex<foldhash::HashMap<Seat, Weak<Thread>>>,
}

pub(crate) struct Thread {
    seat: Seat,
    state: Mutex<State>,
}

struct State {
    /// When the last of its keys expires. A cache may hold on to a key for longer.
    until: Timestamp,
    /// A lookup that a change overtook must not put the old servers back.
    changes: u64,
    /// `None` until they are loaded.
    servers: Option<Vec<Served>>,
    /// The agent's own route, and what the servers made of it.
    built: Option<(Arc<AgentRoute>, Arc<AgentRoute>)>,
}

impl Threads {
    pub fn new(directory: Arc<dyn ThreadDirectory>) -> Self {
        Self { directory, lookups: Semaphore::new(MOST_LOOKUPS_AT_ONCE), open: Mutex::default() }
    }

    /// What all keys of one agent in one thread share.
    pub fn join(&self, seat: Seat, key: &KeyGrant) -> Arc<Thread> {
        let until = key.expires_at.unwrap_or(Timestamp::MAX);
        let mut open = self.open.lock();
        if let Some(thread) = open.get(&seat).and_then(Weak::upgrade) {
            let mut state = thread.state.lock();
            state.until = state.until.max(until);
            drop(state);
            return thread;
        }
        let state = Mutex::new(State { until, changes: 0, servers: None, built: None });
        let thread = Arc::new(Thread { seat: seat.clone(), state });
        open.insert(seat, Arc::downgrade(&thread));
        thread
    }

    /// The agent with the thread's servers. The result stays the same until either changes.
    pub async fn route(
        &self,
        node: &Arc<Node>,
        thread: &Thread,
        agent: &Arc<AgentRoute>,
    ) -> Result<Arc<AgentRoute>, LookupFailed> {
        loop {
            let known = thread.state.lock().route(node, agent);
            match known {
                Some(route) => return Ok(route),
                None => {
                    timeout(LOOKUP_TIME, self.load(thread)).await.map_err(|_| LookupFailed)??
                }
            }
        }
    }

    async fn load(&self, thread: &Thread) -> Result<(), LookupFailed> {
        let changes = thread.state.lock().changes;
        let _turn = self.lookups.acquire().await;
        if thread.state.lock().servers.is_some() {
            return Ok(());
        }
        let servers = self.directory.servers(&thread.seat).await?;
        let mut state = thread.state.lock();
        if state.changes == changes {
            state.replace(Some(servers));
        }
        Ok(())
    }

    /// A thread that is not open will load its servers when it is.
    pub fn put(&self, seat: &Seat, servers: &[ServerSpec]) {
        let thread = self.open.lock().get(seat).and_then(Weak::upgrade);
        if let Some(thread) = thread {
            thread.state.lock().replace(Some(servers.to_vec()));
        }
    }

    pub fn forget_all(&self) {
        let threads: Vec<_> = self.open.lock().values().filter_map(Weak::upgrade).collect();
        threads.iter().for_each(|thread| thread.state.lock().replace(None));
    }

    /// Lets go of the servers that can no longer be used, and tends the others.
    pub fn tend(&self, routes: &Routes) {
        let mut threads = Vec::new();
        self.open.lock().retain(|_, each| each.upgrade().map(|each| threads.push(each)).is_some());
        let now = Timestamp::now();
        for thread in threads {
            let mut state = thread.state.lock();
            if state.servers.as_ref().is_none_or(Vec::is_empty) {
                continue;
            }
            match routes.agent(&thread.seat.agent) {
                Some(agent) if agent.spec.thread_servers && now < state.until => {
                    state.built.take_if(|(base, _)| !Arc::ptr_eq(base, &agent));
                    state
                        .servers
                        .iter()
                        .flatten()
                        .for_each(|each| each.each_upstream(Upstream::tend));
                }
                _ => state.replace(None),
            }
        }
    }
}

impl State {
    fn route(&mut self, node: &Arc<Node>, agent: &Arc<AgentRoute>) -> Option<Arc<AgentRoute>> {
        let servers = self.servers.as_ref()?;
        if servers.is_empty() {
            return Some(agent.clone());
        }
        self.built.take_if(|(base, _)| !Arc::ptr_eq(base, agent));
        let build = || (agent.clone(), agent.with_thread_servers(node, servers));
        Some(self.built.get_or_insert_with(build).1.clone())
    }

    /// The servers that stay keep their sessions.
    fn replace(&mut self, specs: Option<Vec<ServerSpec>>) {
        let mut old = self.servers.take().unwrap_or_default();
        let mut renew = |spec: ServerSpec| {
            let same = |each: &mut Served| each.spec.target.server == spec.target.server;
            let before = old.extract_if(.., same).next();
            Served::new(spec, before.as_ref())
        };
        self.servers = specs.map(|specs| specs.into_iter().map(&mut renew).collect());
        old.iter().for_each(|gone| gone.each_upstream(Upstream::end_links));
        (self.built, self.changes) = (None, self.changes + 1);
    }
}
