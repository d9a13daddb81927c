//! The routing table: immutable, and swapped whole when the control plane changes something.

mod agent;
#[cfg(test)]
mod tests;

pub(crate) use agent::AgentRoute;

use crate::{load::Load, served::Served};
use agent::Builder;
use arc_swap::ArcSwap;
use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use std::sync::Arc;
use toolgate_model::{AgentId, Attachment, RouteChange, ServerId};
use toolgate_upstream::{Node, Upstream};

const PARTS: usize = 64;

type Servers = HashMap<ServerId, Arc<Served>>;
type Agents = HashMap<AgentId, Arc<AgentRoute>>;

pub(crate) struct Routes {
    pub load: Arc<Load>,
    table: ArcSwap<Table>,
    writing: Mutex<()>,
}

/// A change copies only the maps that it writes to.
#[derive(Clone)]
struct Table {
    servers: Arc<Servers>,
    agents: [Arc<Agents>; PARTS],
}

/// Ids end in random letters.
fn part_of(id: &AgentId) -> usize {
    id.as_str().bytes().last().map_or(0, usize::from) % PARTS
}

impl Routes {
    pub fn new(load: Arc<Load>) -> Self {
        let agents = std::array::from_fn(|_| Arc::default());
        let table = ArcSwap::from_pointee(Table { servers: Arc::default(), agents });
        Self { load, table, writing: Mutex::default() }
    }

    pub fn agent(&self, id: &AgentId) -> Option<Arc<AgentRoute>> {
        self.table.load().agent(id).cloned()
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
                    let old = table.servers.get(&id).map(Arc::as_ref);
                    let served = Served::new(*spec, old);
                    if !old.is_some_and(|old| served.routes_same_as(old)) {
                        changed_servers.insert(id.clone());
                    }
                    Arc::make_mut(&mut table).servers_mut().insert(id, served.into());
                }
                RouteChange::RemoveServer(id) => {
                    if let Some(old) = Arc::make_mut(&mut table).servers_mut().remove(&id) {
                        old.each_upstream(Upstream::end_links);
                    }
                    changed_servers.insert(id);
                }
                RouteChange::PutAgent(spec) => drop(specs.insert(spec.id.clone(), Arc::new(spec))),
                RouteChange::RemoveAgent(id) => {
                    specs.remove(&id);
                    Arc::make_mut(&mut table).agents_beside(&id).remove(&id);
                }
                _ => {}
            }
        }
        if !changed_servers.is_empty() {
            let is_changed = |each: &Attachment| changed_servers.contains(&each.server);
            for (id, agent) in table.all_agents() {
                if agent.spec.attachments.iter().any(is_changed) {
                    specs.entry(id.clone()).or_insert_with(|| agent.spec.clone());
                }
            }
        }
        let servers = table.servers.clone();
        let mut builder = Builder::new(node, &self.load, &servers);
        for (id, spec) in specs {
            if let Some(route) = builder.build(spec, table.agent(&id)) {
                Arc::make_mut(&mut table).agents_beside(&id).insert(id, route);
            }
        }
        self.table.store(table);
    }
}

impl Table {
    fn agent(&self, id: &AgentId) -> Option<&Arc<AgentRoute>> {
        self.agents[part_of(id)].get(id)
    }

    fn all_agents(&self) -> impl Iterator<Item = (&AgentId, &Arc<AgentRoute>)> {
        self.agents.iter().flat_map(|part| part.iter())
    }

    fn agents_beside(&mut self, id: &AgentId) -> &mut Agents {
        Arc::make_mut(&mut self.agents[part_of(id)])
    }

    fn servers_mut(&mut self) -> &mut Servers {
        Arc::make_mut(&mut self.servers)
    }

    /// The removal of each server and agent that `changes` do not put.
    fn others_than(&self, changes: &[RouteChange]) -> Vec<RouteChange> {
        let mut servers: HashSet<_> = self.servers.keys().cloned().collect();
        let mut agents: HashSet<_> = self.all_agents().map(|(id, _)| id.clone()).collect();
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
