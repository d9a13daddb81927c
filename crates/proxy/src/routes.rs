//! The routing table: immutable, and swapped whole when the control plane changes something.

use crate::{
    load::{Load, TeamLoad},
    served::{Served, ServerRoute},
};
use arc_swap::ArcSwap;
use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use std::sync::Arc;
use toolgate_mcp::Share;
use toolgate_model::{AgentId, AgentSpec, Attachment, RouteChange, ServerId};
use toolgate_policy::{Catalog, Granted, Grants};
use toolgate_upstream::{Node, Upstream};

pub(crate) struct Routes {
    pub load: Arc<Load>,
    table: ArcSwap<Table>,
    writing: Mutex<()>,
}

#[derive(Clone, Default)]
struct Table {
    servers: HashMap<ServerId, Arc<Served>>,
    agents: HashMap<AgentId, Arc<AgentRoute>>,
}

pub(crate) struct AgentRoute {
    pub spec: AgentSpec,
    pub grants: Grants,
    /// In the order of the grants' attachments.
    pub servers: Vec<Arc<ServerRoute>>,
    pub share: Share,
    pub load: Arc<TeamLoad>,
}

impl Routes {
    pub fn new(load: Arc<Load>) -> Self {
        Self { load, table: ArcSwap::default(), writing: Mutex::default() }
    }

    pub fn agent(&self, id: &AgentId) -> Option<Arc<AgentRoute>> {
        self.table.load().agents.get(id).cloned()
    }

    pub fn server(&self, id: &ServerId) -> Option<Arc<Served>> {
        self.table.load().servers.get(id).cloned()
    }

    pub fn each_server(&self, act: impl FnMut(&Arc<Served>)) {
        self.table.load_full().servers.values().for_each(act);
    }

    pub fn each_upstream(&self, act: impl Fn(&Upstream)) {
        self.each_server(|server| server.each_upstream(&act));
    }

    /// Changes to anything but servers and agents are not its concern, and copy no table.
    pub fn apply(&self, node: &Arc<Node>, mut changes: Vec<RouteChange>) {
        let _writing = self.writing.lock();
        let mut table = self.table.load_full();
        let (mut changed_servers, mut specs) = (HashSet::default(), HashMap::default());
        if changes.iter().any(|change| matches!(change, RouteChange::ForgetTheRest)) {
            changes.extend(table.others_than(&changes));
        }
        for change in changes {
            match change {
                RouteChange::PutServer(spec) => {
                    let id = spec.target.server.clone();
                    let served = Served::new(*spec, table.servers.get(&id).map(Arc::as_ref));
                    Arc::make_mut(&mut table).servers.insert(id.clone(), served.into());
                    changed_servers.insert(id);
                }
                RouteChange::RemoveServer(id) => {
                    if let Some(old) = Arc::make_mut(&mut table).servers.remove(&id) {
                        old.each_upstream(Upstream::end_links);
                    }
                    changed_servers.insert(id);
                }
                RouteChange::PutAgent(spec) => drop(specs.insert(spec.id.clone(), spec)),
                RouteChange::RemoveAgent(id) => {
                    specs.remove(&id);
                    Arc::make_mut(&mut table).agents.remove(&id);
                }
                _ => {}
            }
        }
        if !changed_servers.is_empty() {
            let is_changed = |each: &Attachment| changed_servers.contains(&each.server);
            for (id, agent) in &table.agents {
                if agent.spec.attachments.iter().any(is_changed) {
                    specs.entry(id.clone()).or_insert_with(|| agent.spec.clone());
                }
            }
        }
        for (id, spec) in specs {
            let load = self.load.of_team(&spec.team, &spec.team_name);
            let route = AgentRoute::new(node, spec, load, &table.servers);
            Arc::make_mut(&mut table).agents.insert(id, route);
        }
        self.table.store(table);
    }
}

impl Table {
    /// The removal of each server and agent that `changes` do not put.
    fn others_than(&self, changes: &[RouteChange]) -> Vec<RouteChange> {
        let mut servers: HashSet<_> = self.servers.keys().cloned().collect();
        let mut agents: HashSet<_> = self.agents.keys().cloned().collect();
        for change in changes {
            match change {
                RouteChange::PutServer(spec) => servers.remove(&spec.target.server),
                RouteChange::PutAgent(spec) => agents.remove(&spec.id),
                _ => false,
            };
        }
        let servers = servers.into_iter().map(RouteChange::RemoveServer);
        servers.chain(agents.into_iter().map(RouteChange::RemoveAgent)).collect()
    }
}

fn grants_of(spec: &AgentSpec, granted: Vec<Granted>) -> Grants {
    Grants::new(spec.names, spec.globs.clone(), granted).deferring_from(spec.defer_from)
}

impl AgentRoute {
    fn new(
        node: &Arc<Node>,
        spec: AgentSpec,
        load: Arc<TeamLoad>,
        all: &HashMap<ServerId, Arc<Served>>,
    ) -> Arc<Self> {
        let attached = spec.attachments.iter().filter_map(|attachment| {
            let (mut granted, server) =
                all.get(&attachment.server)?.attach(node, &spec.team, attachment.clone())?;
            if let Some(mailing) = spec.mailing.as_ref().filter(|_| server.is_email) {
                let (id, slug) = (attachment.server.clone(), server.catalog.slug.clone());
                granted.catalog = Catalog::new(id, slug, mailing.definitions.clone()).into();
            }
            let turned_off = spec.turned_off.contains(&attachment.server);
            Some((Granted { turned_off, ..granted }, server))
        });
        let (granted, servers) = attached.unzip();
        let grants = grants_of(&spec, granted);
        let share = node.share(&spec.team);
        Arc::new(Self { spec, grants, servers, share, load })
    }

    /// The agent as one thread has it. The thread's servers come last, and one whose slug the
    /// agent uses is left out whole, so that it can neither replace nor pose as the agent's.
    pub fn with_thread_servers(&self, node: &Arc<Node>, own: &[Served]) -> Arc<Self> {
        let granted = self.grants.granted();
        let is_free = |server: &&Served| !granted.iter().any(|each| each.claims(&server.spec.slug));
        let added = own.iter().filter(is_free).filter_map(|server| {
            let attachment = Attachment::all_tools(server.spec.target.server.clone());
            server.attach(node, &self.spec.team, attachment)
        });
        let inherited = granted.iter().cloned().zip(self.servers.iter().cloned());
        let (granted, servers): (Vec<Granted>, _) = inherited.chain(added).unzip();
        let grants = grants_of(&self.spec, granted);
        let (share, load) = (self.share.clone(), self.load.clone());
        Arc::new(Self { spec: self.spec.clone(), grants, servers, share, load })
    }
}
