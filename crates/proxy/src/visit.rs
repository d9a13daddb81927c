//! Who is calling, and on which endpoint.

use crate::{
    Gateway, keys::Key, nodes::Nodes, problem::Problem, routes::AgentRoute, served::ServerRoute,
};
use http::StatusCode;
use std::sync::Arc;
use toolgate_model::{KeyDigest, LookupFailed, Seat};
use toolgate_policy::{Addressee, Scope, View};

#[derive(Clone)]
pub(crate) struct Visit {
    pub gateway: Arc<Gateway>,
    pub key: Arc<Key>,
    pub agent: Arc<AgentRoute>,
    /// Whether another node sent it here.
    pub is_forwarded: bool,
    scope: Scope,
    changes_seen: u64,
}

pub(crate) fn unauthorized() -> Problem {
    let message = "Sign in, or send an agent's key as `Authorization: Bearer KEY`. This one is \
                   missing, unknown, expired, revoked or for another URL.";
    Problem::http(StatusCode::UNAUTHORIZED, "unauthorized", message)
}

fn unavailable(_: LookupFailed) -> Problem {
    let message = "The key can't be checked right now. Try again.";
    Problem::http(StatusCode::SERVICE_UNAVAILABLE, "unavailable", message)
}

impl Visit {
    /// `server` is the id or slug of a per-server endpoint.
    pub async fn authenticate(
        gateway: Arc<Gateway>,
        digest: KeyDigest,
        server: Option<&str>,
    ) -> Result<Self, Problem> {
        gateway.freshness.require()?;
        let changes_seen = gateway.changes();
        let found = gateway.keys.find(digest).await.map_err(unavailable)?;
        let key = found.ok_or_else(unauthorized)?;
        if server.is_some() && gateway.freshness.can_lag() {
            return Box::pin(Self::catching_up(changes_seen, gateway, key, server)).await;
        }
        Self::of_key(changes_seen, gateway, key, server).await
    }

    /// A server that the agent lacks may have been attached a moment ago, on another node.
    async fn catching_up(
        changes_seen: u64,
        gateway: Arc<Gateway>,
        key: Arc<Key>,
        server: Option<&str>,
    ) -> Result<Self, Problem> {
        let visit = || Self::of_key(changes_seen, gateway.clone(), key.clone(), server);
        match visit().await {
            Err(problem) if problem.code == "unknown_server" => {
                gateway.keys.catch_up().await.map_err(|_| problem)?;
                visit().await
            }
            settled => settled,
        }
    }

    /// `changes_seen` is from before the key was found.
    pub async fn of_key(
        changes_seen: u64,
        gateway: Arc<Gateway>,
        key: Arc<Key>,
        server: Option<&str>,
    ) -> Result<Self, Problem> {
        let mut agent = gateway.routes.agent(&key.grant.agent).ok_or_else(unauthorized)?;
        if let Some(thread) = key.grant.thread.as_ref().filter(|_| agent.spec.thread_servers) {
            let thread = key.thread.get_or_init(|| {
                let seat = Seat { thread: thread.clone(), agent: key.grant.agent.clone() };
                gateway.threads.join(seat, &key.grant)
            });
            let routed = Box::pin(gateway.threads.route(&gateway.node, thread, &agent)).await;
            agent = routed.map_err(unavailable)?;
        }
        let scope = server.map_or(Some(Scope::All), |server| agent.grants.scope_of(server));
        let scope = scope.ok_or_else(|| {
            Problem::http(StatusCode::NOT_FOUND, "unknown_server", "This agent has no such server.")
        })?;
        Ok(Self { gateway, key, agent, is_forwarded: false, scope, changes_seen })
    }

    /// The same caller, under the grants as they are now.
    pub async fn again(&self) -> Result<Self, Problem> {
        let (gateway, server) = (self.gateway.clone(), self.only_server());
        let again = match self.key.witness {
            Some(_) => Self::of_key(gateway.changes(), gateway, self.key.clone(), server).await,
            None => Self::authenticate(gateway, self.key.digest, server).await,
        };
        again.map(|again| Self { is_forwarded: self.is_forwarded, ..again })
    }

    /// Resolves when the key is taken away. One that merely expires may see its call to the end.
    pub async fn revoked(self) -> Problem {
        let mut changed = self.gateway.changed.subscribe();
        changed.mark_changed();
        // The tester's key is stored nowhere, so it would seem to be gone.
        let is_stored = self.key.witness.is_none();
        while is_stored && changed.changed().await.is_ok() && !self.key.has_expired() {
            if self.gateway.keys.is_gone(self.key.digest).await {
                let message = "The key was revoked while this call was running, so its result is \
                               withheld. The call may have had its effect. Do not repeat it.";
                return Problem::of_call("key_revoked", message);
            }
        }
        std::future::pending().await
    }

    /// `None` if the request is for this node alone.
    #[inline]
    pub fn other_nodes(&self) -> Option<&Nodes> {
        self.gateway.nodes.get().filter(|_| !self.is_forwarded).map(Arc::as_ref)
    }

    pub fn is_outdated(&self) -> bool {
        self.changes_seen != self.gateway.changes()
    }

    pub fn view(&self) -> &View {
        self.agent.grants.view(self.scope)
    }

    pub fn server(&self, addressee: &Addressee) -> &ServerRoute {
        &self.agent.servers[addressee.attachment()]
    }

    /// The server's id, on a per-server endpoint.
    pub fn only_server(&self) -> Option<&str> {
        match self.scope {
            Scope::All => None,
            Scope::Server(index) => Some(self.agent.servers[index].catalog.id.as_str()),
        }
    }

    /// What a sealed token is bound to: its purpose, this caller and whatever else is given.
    pub fn binding(&self, purpose: &str, rest: &[&str]) -> Vec<u8> {
        let head = [purpose.as_bytes(), self.key.owner.as_bytes()];
        let parts = head.into_iter().chain(rest.iter().map(|part| part.as_bytes()));
        parts
            .flat_map(|part| {
                (part.len() as u64).to_le_bytes().into_iter().chain(part.iter().copied())
            })
            .collect()
    }
}
