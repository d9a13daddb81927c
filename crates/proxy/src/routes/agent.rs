//! One agent in the routing table. Its grants, with the views that calls have built on them,
//! outlast the changes that do not alter them, and agents that have the same ones share them.

use super::Servers;
use crate::{
    load::{Load, TeamLoad},
    served::{Served, ServerRoute},
};
use foldhash::HashMap;
use std::{
    hash::{BuildHasher, Hash, Hasher},
    sync::Arc,
};
use toolgate_mcp::Share;
use toolgate_model::{AgentSpec, Attachment};
use toolgate_policy::{Catalog, Granted, Grants};
use toolgate_upstream::Node;

pub(crate) struct AgentRoute {
    pub spec: Arc<AgentSpec>,
    pub grants: Grants,
    /// In the order of the grants' attachments.
    pub servers: Vec<Arc<ServerRoute>>,
    pub share: Share,
    pub load: Arc<TeamLoad>,
}

/// Builds the agents of one change.
pub(super) struct Builder<'a> {
    node: &'a Arc<Node>,
    load: &'a Arc<Load>,
    servers: &'a Servers,
    /// The last one that was built, by a hash of its team and servers.
    built: HashMap<u64, Arc<AgentRoute>>,
}

impl<'a> Builder<'a> {
    pub fn new(node: &'a Arc<Node>, load: &'a Arc<Load>, servers: &'a Servers) -> Self {
        Self { node, load, servers, built: HashMap::default() }
    }

    /// `None` if `old` stays as it is.
    pub fn build(
        &mut self,
        spec: Arc<AgentSpec>,
        old: Option<&Arc<AgentRoute>>,
    ) -> Option<Arc<AgentRoute>> {
        let routed = spec.attachments.iter().filter_map(|attachment| {
            let served = self.servers.get(&attachment.server)?;
            Some((attachment, served.route_for(self.node, &spec.team)?))
        });
        let (attachments, servers): (Vec<_>, Vec<_>) = routed.unzip();
        if old.is_some_and(|old| Arc::ptr_eq(&old.spec, &spec) && old.has_routes(&servers)) {
            return None;
        }
        let kind = self.kind_of(&spec);
        let mut candidates = old.into_iter().chain(self.built.get(&kind));
        let grants = match candidates.find(|other| other.has_grants_for(&spec, &servers)) {
            Some(other) => other.grants.clone(),
            None => {
                let pairs = attachments.into_iter().zip(&servers);
                grants_of(&spec, pairs.map(|(it, server)| granted(&spec, it, server)).collect())
            }
        };
        let load = self.load.of_team(&spec.team, &spec.team_name);
        let share = self.node.share(&spec.team);
        let route = Arc::new(AgentRoute { spec, grants, servers, share, load });
        self.built.insert(kind, route.clone());
        Some(route)
    }

    fn kind_of(&self, spec: &AgentSpec) -> u64 {
        let mut hasher = self.built.hasher().build_hasher();
        spec.team.hash(&mut hasher);
        spec.attachments.iter().for_each(|each| each.server.hash(&mut hasher));
        hasher.finish()
    }
}

fn granted(spec: &AgentSpec, attachment: &Attachment, server: &ServerRoute) -> Granted {
    let Catalog { id, slug, .. } = &*server.catalog;
    let catalog = match spec.mailing.as_ref().filter(|_| server.is_email) {
        Some(mailing) => Catalog::new(id.clone(), slug.clone(), mailing.definitions.clone()).into(),
        None => server.catalog.clone(),
    };
    let turned_off = spec.turned_off.contains(id);
    Granted { attachment: attachment.clone(), catalog, enabled: server.enabled, turned_off }
}

fn grants_of(spec: &AgentSpec, granted: Vec<Granted>) -> Grants {
    Grants::new(spec.names, spec.globs.clone(), granted).deferring_from(spec.defer_from)
}

/// Every field is named, so that a new one can't be left out by mistake.
fn what_decides_grants(spec: &AgentSpec) -> impl PartialEq {
    let AgentSpec {
        team,
        names,
        defer_from,
        attachments,
        mailing,
        globs,
        turned_off,
        id: _,
        team_name: _,
        name: _,
        thread_servers: _,
        limits: _,
        resume_wait: _,
    } = spec;
    let mail_tool = mailing.as_ref().map(|mailing| &mailing.definitions);
    (team, names, defer_from, attachments, mail_tool, globs, turned_off)
}

impl AgentRoute {
    fn has_routes(&self, servers: &[Arc<ServerRoute>]) -> bool {
        self.servers.iter().map(Arc::as_ptr).eq(servers.iter().map(Arc::as_ptr))
    }

    fn has_grants_for(&self, spec: &AgentSpec, servers: &[Arc<ServerRoute>]) -> bool {
        self.servers.len() == servers.len()
            && self.servers.iter().zip(servers).all(|(own, other)| own.offers_same_as(other))
            && what_decides_grants(&self.spec) == what_decides_grants(spec)
    }

    /// The agent as one thread has it. The thread's servers come last, and one whose slug the
    /// agent uses is left out whole, so that it can neither replace nor pose as the agent's.
    pub fn with_thread_servers(&self, node: &Arc<Node>, own: &[Served]) -> Arc<Self> {
        let had = self.grants.granted();
        let is_free = |server: &&Served| !had.iter().any(|each| each.claims(&server.spec.slug));
        let added = own.iter().filter(is_free).filter_map(|server| {
            let attachment = Attachment::all_tools(server.spec.target.server.clone());
            let route = server.route_for(node, &self.spec.team)?;
            Some((granted(&self.spec, &attachment, &route), route))
        });
        let inherited = had.iter().cloned().zip(self.servers.iter().cloned());
        let (granted, servers): (Vec<Granted>, _) = inherited.chain(added).unzip();
        let grants = grants_of(&self.spec, granted);
        let (share, load) = (self.share.clone(), self.load.clone());
        Arc::new(Self { spec: self.spec.clone(), grants, servers, share, load })
    }
}
