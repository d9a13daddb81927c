//! One server in the routing table, with a route of its own for each team that uses it.

use foldhash::HashMap;
use parking_lot::Mutex;
use std::{sync::Arc, time::Duration};
use toolgate_model::{
    Attachment, EMAIL_SERVER_ID, Health, HealthState, ServerLimits, ServerSpec, TeamId,
};
use toolgate_policy::{Catalog, Granted};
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
    pub timeout: Duration,
    pub limits: Option<Box<ServerLimits>>,
    pub is_email: bool,
    pub tally: Arc<ServerTally>,
}

impl Served {
    /// Keeps the lists, sessions and processes of `old` as far as they still apply.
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
                served.routes.lock().insert(team, served.route_over(route.upstream.clone()));
            } else {
                route.upstream.end_links();
            }
        }
        served
    }

    /// `None` for a team that may not use the server, whatever its agent's version says.
    pub fn attach(
        &self,
        node: &Arc<Node>,
        team: &TeamId,
        attachment: Attachment,
    ) -> Option<(Granted, Arc<ServerRoute>)> {
        if !self.spec.is_available_to(team) {
            return None;
        }
        let new = || self.route_over(Upstream::new(node.clone(), &self.spec, team));
        let route = self.routes.lock().entry(team.clone()).or_insert_with(new).clone();
        let (catalog, enabled) = (self.catalog.clone(), self.spec.enabled);
        Some((Granted { attachment, catalog, enabled, turned_off: false }, route))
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
            timeout,
            limits,
            is_email,
            tally: self.tally.clone(),
        })
    }
}
