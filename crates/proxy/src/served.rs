//! One server in the routing table, with a route of its own for each team that uses it.

use foldhash::HashMap;
use parking_lot::Mutex;
use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};
use toolgate_model::{EMAIL_SERVER_ID, Health, HealthState, ServerLimits, ServerSpec, TeamId};
use toolgate_policy::Catalog;
use toolgate_telemetry::ServerTally;
use toolgate_upstream::{Node, Upstream};

pub(crate) struct Served {
    pub spec: ServerSpec,
    pub tally: Arc<ServerTally>,
    catalog: Arc<Catalog>,
    /// Filled as agents are built, so no call takes this lock.
    routes: Mutex<HashMap<TeamId, Arc<ServerRoute>>>,
}

pub(crate) struct ServerRoute {
    pub catalog: Arc<Catalog>,
    pub upstream: Arc<Upstream>,
    pub enabled: bool,
    /// Set in place, since nothing is built from it.
    timeout_ms: AtomicU64,
    pub limits: Option<Box<ServerLimits>>,
    pub is_email: bool,
    pub tally: Arc<ServerTally>,
}

impl ServerRoute {
    pub fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms.load(Relaxed))
    }

    /// Whether the grants that were built on `other` hold for this one.
    pub fn offers_same_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.catalog, &other.catalog) && self.enabled == other.enabled
    }
}

impl Served {
    /// Keeps the routes, lists, sessions and processes of `old` as far as they still apply.
    pub fn new(mut spec: ServerSpec, old: Option<&Self>) -> Self {
        let catalog = match old.filter(|old| old.catalog.definitions == spec.definitions) {
            Some(old) => old.catalog.clone(),
            None => {
                let (id, slug) = (spec.target.server.clone(), spec.slug.clone());
                Catalog::new(id, slug, spec.definitions.clone()).into()
            }
        };
        spec.definitions = catalog.definitions.clone();
        let tally = match old {
            Some(old) => old.tally.clone(),
            None if spec.target.in_thread => ServerTally::unnamed().into(),
            None => Arc::default(),
        };
        let served = Self { spec, tally, catalog, routes: Mutex::default() };
        let spec = &served.spec;
        for (team, route) in old.map(|old| old.routes.lock().clone()).unwrap_or_default() {
            if spec.enabled && spec.is_available_to(&team) && route.upstream.serves(spec) {
                let new = served.route_over(route.upstream.clone());
                let is_kept = new.offers_same_as(&route) && new.limits == route.limits;
                route.timeout_ms.store(new.timeout_ms.load(Relaxed), Relaxed);
                served.routes.lock().insert(team, if is_kept { route } else { new });
            } else {
                route.upstream.end_links();
            }
        }
        served
    }

    /// Whether no agent can tell it from `old`, which it was made from.
    pub fn routes_same_as(&self, old: &Self) -> bool {
        let routes = self.routes.lock();
        let is_kept = |(team, route)| routes.get(team).is_some_and(|new| Arc::ptr_eq(new, route));
        self.spec.audience == old.spec.audience && old.routes.lock().iter().all(is_kept)
    }

    /// `None` for a team that may not use the server, whatever its agent's version says.
    pub fn route_for(&self, node: &Arc<Node>, team: &TeamId) -> Option<Arc<ServerRoute>> {
        if !self.spec.is_available_to(team) {
            return None;
        }
        let new = || self.route_over(Upstream::new(node.clone(), &self.spec, team));
        Some(self.routes.lock().entry(team.clone()).or_insert_with(new).clone())
    }

    pub fn each_upstream(&self, act: impl Fn(&Upstream)) {
        self.routes.lock().values().for_each(|route| act(&route.upstream));
    }

    /// As the team that has had the most trouble with it sees it. `None` before any call.
    pub fn health(&self) -> Option<Health> {
        let routes = self.routes.lock().clone();
        let reports = routes.values().map(|route| route.upstream.health());
        let trouble = |health: &Health| {
            let Health { state, last_error_at, .. } = *health;
            (state == HealthState::Down, last_error_at, state == HealthState::Up)
        };
        reports.filter(|health| *health != Health::default()).max_by_key(trouble)
    }

    fn route_over(&self, upstream: Arc<Upstream>) -> Arc<ServerRoute> {
        let (catalog, timeout) = (self.catalog.clone(), self.spec.target.timeout);
        let is_published = self.spec.audience != Default::default();
        let limits = if is_published { self.spec.limits.among_teams() } else { self.spec.limits };
        let limits = (limits != ServerLimits::default()).then(|| limits.into());
        let is_email = catalog.id.as_str() == EMAIL_SERVER_ID;
        Arc::new(ServerRoute {
            catalog,
            upstream,
            enabled: self.spec.enabled,
            timeout_ms: AtomicU64::new(timeout.as_millis() as u64),
            limits,
            is_email,
            tally: self.tally.clone(),
        })
    }
}
