//! The data plane's state, and what the control plane may ask of it.

use crate::{
    Load, LoadLimits, call::Parked, cut_off::CutOff, freshness::Freshness, keys::Keys,
    nodes::Nodes, quota::Quotas, routes::Routes, search_turns::Searches, session::Sessions,
    threads::Threads,
};
use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};
use tokio::sync::watch;
use toolgate_model::{
    AgentId, ApprovalDesk, BoxFuture, ConnectionId, DataPlane, DialectChoice, Embedder, Forgotten,
    Health, HealthState, InspectError, Inspection, Journal, KeyDirectory, KeyGrant, KeyUse,
    RouteChange, ServerId, ServerSpec, Target, ThreadDirectory,
    api::{Problem, TestCall, TestResult, ToolMatches, ToolQuery},
};
use toolgate_telemetry::Tracer;
use toolgate_upstream::Node;
use toolgate_vault::{AccessTokens, TokenSealer};

const TENDING_PERIOD: Duration = Duration::from_secs(1);

/// What the binary wires in.
pub struct Parts {
    pub node: Arc<Node>,
    pub journal: Arc<dyn Journal>,
    pub approvals: Arc<dyn ApprovalDesk>,
    pub embedder: Arc<dyn Embedder>,
    pub keys: Arc<dyn KeyDirectory>,
    pub threads: Arc<dyn ThreadDirectory>,
    /// For session ids, request state and task ids.
    pub sealer: TokenSealer,
    pub access_tokens: AccessTokens,
    pub tracer: Option<Arc<Tracer>>,
    pub public_base_url: String,
    pub load_limits: LoadLimits,
}

pub struct Gateway {
    pub(crate) node: Arc<Node>,
    pub(crate) journal: Arc<dyn Journal>,
    pub(crate) approvals: Arc<dyn ApprovalDesk>,
    pub(crate) embedder: Arc<dyn Embedder>,
    pub(crate) sealer: TokenSealer,
    pub(crate) access_tokens: AccessTokens,
    pub(crate) tracer: Option<Arc<Tracer>>,
    pub(crate) public_base_url: String,
    pub(crate) routes: Routes,
    pub(crate) freshness: Freshness,
    pub(crate) keys: Keys,
    pub(crate) threads: Threads,
    pub(crate) sessions: Sessions,
    pub(crate) parked: Parked,
    /// Unset on SQLite.
    pub(crate) nodes: OnceLock<Arc<Nodes>>,
    pub(crate) quotas: Quotas,
    pub(crate) searches: Searches,
    pub(crate) cut_off: CutOff,
    /// Wakes whatever outlives a change of routes or keys, to check its grant again.
    pub(crate) changed: watch::Sender<()>,
    changes: AtomicU64,
    numbers: AtomicU64,
    closing: AtomicBool,
}

impl Gateway {
    pub fn new(parts: Parts) -> Arc<Self> {
        Arc::new(Self {
            node: parts.node,
            journal: parts.journal,
            approvals: parts.approvals,
            embedder: parts.embedder,
            sealer: parts.sealer,
            access_tokens: parts.access_tokens,
            tracer: parts.tracer,
            public_base_url: parts.public_base_url,
            routes: Routes::new(Load::new(parts.load_limits)),
            freshness: Freshness::new(),
            keys: Keys::new(parts.keys),
            threads: Threads::new(parts.threads),
            sessions: Sessions::default(),
            parked: Parked::default(),
            nodes: OnceLock::new(),
            quotas: Quotas::new(),
            searches: Searches::default(),
            cut_off: CutOff::default(),
            changed: watch::Sender::new(()),
            changes: AtomicU64::new(0),
            numbers: AtomicU64::new(1),
            closing: AtomicBool::new(false),
        })
    }

    /// Whether calls can be served, which they can't without their records or current routes.
    pub fn is_ready(&self) -> bool {
        self.journal.is_writable() && !self.freshness.is_stale() && !self.is_closing()
    }

    /// Ends the streams that would otherwise keep a shutdown waiting. Calls go on.
    pub fn begin_closing(&self) {
        self.closing.store(true, Ordering::Relaxed);
        self.changed.send_replace(());
    }

    /// For when no client can come back: calls that wait for one to answer are cancelled.
    pub fn end_parked_calls(&self) {
        self.parked.end_those_that_ask();
    }

    /// Each call that is still running is recorded and answered as it stands.
    pub fn cut_off_calls(&self) {
        self.cut_off.announce();
    }

    pub fn load(&self) -> &Load {
        &self.routes.load
    }

    /// Ends what is idle and retries what is down, for as long as it is polled.
    pub async fn tend(&self) {
        loop {
            tokio::time::sleep(TENDING_PERIOD).await;
            self.routes.each_upstream(|upstream| upstream.tend());
            self.threads.tend(&self.routes);
            self.node.tend();
            self.sessions.tend();
            self.parked.tend();
            self.quotas.tend();
            self.load().tend();
        }
    }

    pub(crate) fn is_closing(&self) -> bool {
        self.closing.load(Ordering::Relaxed)
    }

    pub(crate) async fn closing(&self) {
        let _ = self.changed.subscribe().wait_for(|()| self.is_closing()).await;
    }

    /// How many changes there have been.
    pub(crate) fn changes(&self) -> u64 {
        self.changes.load(Ordering::Acquire)
    }

    /// Unique in this process.
    pub(crate) fn next_number(&self) -> u64 {
        self.numbers.fetch_add(1, Ordering::Relaxed)
    }
}

impl DataPlane for Gateway {
    fn apply(&self, changes: Vec<RouteChange>) {
        for change in &changes {
            match change {
                RouteChange::ForgetKey(digest) => self.keys.forget(digest),
                RouteChange::PutThreadServers(seat, servers) => self.threads.put(seat, servers),
                RouteChange::ForgetCredentials(whose) => self.node.forget_credentials(whose),
                RouteChange::PutReach(reach) => self.node.set_reach(reach),
                RouteChange::ForgetTheRest => {
                    self.keys.forget_all();
                    self.threads.forget_all();
                    self.node.forget_credentials(&Forgotten::All);
                }
                _ => {}
            }
        }
        self.routes.apply(&self.node, changes);
        self.changes.fetch_add(1, Ordering::Release);
        self.changed.send_replace(());
    }

    fn trust_until(&self, time: Instant, last_change: i64) {
        self.freshness.trust_until(time, last_change);
    }

    fn inspect(
        &self,
        target: Target,
        choice: DialectChoice,
    ) -> BoxFuture<'_, Result<Inspection, InspectError>> {
        Box::pin(self.node.inspect(target, choice))
    }

    fn discard_files(&self, server: ServerId) -> BoxFuture<'_, ()> {
        Box::pin(async move { self.node.discard_files(&server).await })
    }

    fn connections_with_files(&self) -> BoxFuture<'_, Vec<ConnectionId>> {
        Box::pin(self.node.connections_with_files())
    }

    fn discard_connections(&self, ended: Vec<ConnectionId>) -> BoxFuture<'_, ()> {
        Box::pin(self.node.discard_connections(ended))
    }

    fn discard_team(&self, team: toolgate_model::TeamId) -> BoxFuture<'_, ()> {
        Box::pin(async move { self.node.discard_team(&team).await })
    }

    fn take_suspects(&self) -> BoxFuture<'_, Vec<ServerId>> {
        Box::pin(self.node.suspects.take())
    }

    fn health(&self, server: &ServerId) -> Health {
        let seen = self.routes.server(server).and_then(|served| served.health());
        seen.unwrap_or_else(|| self.node.health_when_inspected(server))
    }

    fn each_server(&self, note: &mut dyn FnMut(&ServerSpec, HealthState)) {
        let state = |spec: &ServerSpec| self.health(&spec.target.server).state;
        self.routes.each_server(|served| note(&served.spec, state(&served.spec)));
    }

    fn test_call(
        self: Arc<Self>,
        grant: KeyGrant,
        call: TestCall,
    ) -> BoxFuture<'static, Result<TestResult, Problem>> {
        Box::pin(async move { Ok(crate::tester::call(self, grant, call).await?) })
    }

    fn search_tools(
        &self,
        agent: AgentId,
        query: ToolQuery,
    ) -> BoxFuture<'_, Result<ToolMatches, Problem>> {
        Box::pin(async move { Ok(crate::search::try_out(self, &agent, &query).await?) })
    }

    fn take_key_uses(&self) -> Vec<KeyUse> {
        self.keys.take_uses()
    }
}
