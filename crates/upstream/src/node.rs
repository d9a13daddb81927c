//! What all of a node's servers share.

use crate::{
    Failure, Fault,
    account::Identities,
    links::{LinkLimits, Links},
    suspects::Suspects,
};
use parking_lot::Mutex;
use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};
use tokio::sync::watch;
use toolgate_egress::{Egress, PrivateNetwork};
use toolgate_mcp::{Budget, Share};
use toolgate_model::{
    AccountDirectory, AllowedNetwork, ConnectionId, Forgotten, Health, Reach, ServerId, TeamId,
};
use toolgate_sandbox::Launcher;
use toolgate_telemetry::Metrics;

pub struct Node {
    pub suspects: Suspects,
    pub(crate) egress: Arc<Egress>,
    pub(crate) launcher: Launcher,
    pub(crate) links: Links,
    pub(crate) identities: Identities,
    /// What a good inspection saw, which stands until a call has seen more.
    pub(crate) inspected: Mutex<HashMap<ServerId, Health>>,
    allows_stdio: watch::Sender<bool>,
    budget: Arc<Budget>,
    shares: Mutex<HashMap<TeamId, Share>>,
}

impl Node {
    pub fn new(
        egress: Arc<Egress>,
        launcher: Launcher,
        limits: LinkLimits,
        accounts: Arc<dyn AccountDirectory>,
    ) -> Arc<Self> {
        let budget = Arc::new(Budget::new(limits.buffer_bytes));
        Arc::new(Self {
            suspects: Suspects::default(),
            egress,
            launcher,
            links: Links::new(limits),
            identities: Identities::new(accounts),
            inspected: Mutex::default(),
            allows_stdio: watch::Sender::new(true),
            budget,
            shares: Mutex::default(),
        })
    }

    pub fn share(&self, team: &TeamId) -> Share {
        let new = || Share::new(self.budget.clone(), self.links.limits.buffer_bytes / 2);
        self.shares.lock().entry(team.clone()).or_insert_with(new).clone()
    }

    pub(crate) fn has_several_teams(&self) -> bool {
        self.shares.lock().len() > 1
    }

    /// From its return, nothing more is sent to what `reach` does not allow.
    pub fn set_reach(&self, reach: &Reach) {
        let parsed = |entry: &AllowedNetwork| {
            let AllowedNetwork { hosts, teams, plain_http, thread_servers } = entry.clone();
            Some(PrivateNetwork { hosts: hosts.parse().ok()?, teams, plain_http, thread_servers })
        };
        self.egress
            .set_private_networks(reach.private_networks.iter().filter_map(parsed).collect());
        *self.suspects.pause.lock() = reach.check_pause;
        self.allows_stdio.send_replace(reach.allow_stdio);
        if !reach.allow_stdio {
            self.links.end_where(|key| key.is_process);
        }
    }

    pub(crate) fn require_stdio(&self) -> Result<(), Failure> {
        if *self.allows_stdio.borrow() { Ok(()) } else { Err(stdio_off()) }
    }

    pub(crate) async fn stdio_turned_off(&self) -> Failure {
        let _ = self.allows_stdio.subscribe().wait_for(|allowed| !allowed).await;
        stdio_off()
    }

    pub fn measure(&self, metrics: &mut Metrics) {
        let (sessions, processes) = (self.links.count(false), self.links.count(true));
        for (name, help, value) in [
            ("toolgate_server_sessions", "Open sessions with remote servers.", sessions),
            ("toolgate_stdio_processes", "Processes of stdio servers.", processes),
            (
                "toolgate_buffered_bytes",
                "The size of large messages in memory.",
                self.budget.used(),
            ),
        ] {
            metrics.gauge(name, help, value as f64);
        }
    }

    pub fn health_when_inspected(&self, server: &ServerId) -> Health {
        self.inspected.lock().get(server).cloned().unwrap_or_default()
    }

    /// Also ends the sessions, processes and subscriptions that used them.
    pub fn forget_credentials(&self, forgotten: &Forgotten) {
        self.identities.forget(forgotten, &self.links);
    }

    pub fn owners_of_links(&self) -> HashSet<String> {
        self.links.owners()
    }

    /// Each session or process ends with its last call. The result says whether any is left.
    pub fn end_links_of(&self, owners: &HashSet<String>) -> impl Fn() -> bool + use<> {
        let ended = self.links.end_open_of(owners);
        move || ended.iter().any(|link| link.strong_count() > 0)
    }

    /// Ends the sessions and processes, and drops the tokens, that have been idle for too long.
    pub fn tend(&self) {
        self.links.end_idle();
        self.identities.end_idle(self.links.limits.idle_time);
    }

    pub async fn connections_with_files(&self) -> Vec<ConnectionId> {
        self.launcher.connections_with_files().await
    }

    pub async fn discard_connections(&self, ended: Vec<ConnectionId>) {
        self.launcher.discard_connection_files(ended.into_iter().collect()).await;
    }

    pub async fn discard_team(&self, team: &TeamId) {
        self.shares.lock().remove(team);
        self.launcher.discard_guest_files(team).await;
    }

    pub async fn discard_files(&self, server: &ServerId) {
        self.inspected.lock().remove(server);
        self.launcher.discard_files(server).await;
    }
}

fn stdio_off() -> Failure {
    Failure::new(Fault::StdioOff, "a platform admin has turned stdio servers off")
}
