//! Where the control plane and the data plane meet.

use crate::{
    Accounts, AgentId, AgentLimits, Attachment, BoxFuture, Challenge, ConnectionId, Definitions,
    Dialect, DialectChoice, Globs, KeyDigest, KeyId, NameStyle, Offer, ServerId, ServerLimits,
    Slug, Target, TeamId, ThreadId, UserId,
    api::{Problem, TestCall, TestResult, ToolMatches, ToolQuery},
};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeSet,
    sync::Arc,
    time::{Duration, Instant},
};
use utoipa::ToSchema;

/// What the control plane asks of the data plane.
pub trait DataPlane: Send + Sync {
    /// Swaps in all of `changes` at once. The next request obeys them.
    fn apply(&self, changes: Vec<RouteChange>);

    /// Calls are refused from then on. Until this is first called, the routes hold for ever.
    /// `last_change` is the number of the newest change that they hold.
    fn trust_until(&self, time: Instant, last_change: i64);

    /// Guards the address or starts the command, then reads every definition. Keeps nothing open.
    fn inspect(
        &self,
        target: Target,
        choice: DialectChoice,
    ) -> BoxFuture<'_, Result<Inspection, InspectError>>;

    /// Deletes what a removed server, or one that failed to be added, left on this node's disk.
    fn discard_files(&self, server: ServerId) -> BoxFuture<'_, ()>;

    /// Deletes what a removed team left on this node's disk, in the servers published to it.
    fn discard_team(&self, team: TeamId) -> BoxFuture<'_, ()>;

    /// Waits until servers have reconnected or announced a change, and names each of them once.
    /// Nothing is lost if the wait is given up.
    fn take_suspects(&self) -> BoxFuture<'_, Vec<ServerId>>;

    /// The users' connections that have private folders on this node's disk.
    fn connections_with_files(&self) -> BoxFuture<'_, Vec<ConnectionId>>;

    fn discard_connections(&self, ended: Vec<ConnectionId>) -> BoxFuture<'_, ()>;

    fn health(&self, server: &ServerId) -> Health;

    /// Calls `note` for every server but those of threads.
    fn each_server(&self, note: &mut dyn FnMut(&ServerSpec, HealthState));

    /// Makes one call as if a key with this grant had. The error is for one that could not begin.
    fn test_call(
        self: Arc<Self>,
        grant: KeyGrant,
        call: TestCall,
    ) -> BoxFuture<'static, Result<TestResult, Problem>>;

    /// What `tool_search` would find for this agent, whether or not its list is deferred.
    fn search_tools(
        &self,
        agent: AgentId,
        query: ToolQuery,
    ) -> BoxFuture<'_, Result<ToolMatches, Problem>>;

    /// The first use of each key since the last time that this was called.
    fn take_key_uses(&self) -> Vec<KeyUse>;
}

/// What the data plane asks of the control plane when its key cache misses.
pub trait KeyDirectory: Send + Sync {
    /// `None` for a key that is unknown or revoked.
    fn find(&self, digest: KeyDigest) -> BoxFuture<'_, Result<Option<KeyGrant>, LookupFailed>>;

    /// Waits, for a bounded time, until this node obeys all that other nodes have acknowledged.
    fn catch_up(&self) -> BoxFuture<'_, Result<(), LookupFailed>>;
}

/// What the data plane asks when a thread's key is first used, so that idle threads cost nothing.
pub trait ThreadDirectory: Send + Sync {
    fn servers<'a>(
        &'a self,
        seat: &'a Seat,
    ) -> BoxFuture<'a, Result<Vec<ServerSpec>, LookupFailed>>;
}

/// One agent in one thread.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Seat {
    pub thread: ThreadId,
    pub agent: AgentId,
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the key could not be looked up")]
pub struct LookupFailed;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyGrant {
    pub id: KeyId,
    pub agent: AgentId,
    pub user: Option<UserId>,
    pub thread: Option<ThreadId>,
    /// For call records, as is the thread's. Empty if there is none.
    pub user_name: Box<str>,
    pub thread_name: Box<str>,
    pub expires_at: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub struct KeyUse {
    pub key: KeyId,
    pub at: Timestamp,
}

#[derive(Clone, Debug)]
pub enum RouteChange {
    /// Also rebuilds the agents that have this server attached.
    PutServer(Box<ServerSpec>),
    RemoveServer(ServerId),
    PutAgent(AgentSpec),
    RemoveAgent(AgentId),
    ForgetKey(KeyDigest),
    /// Drops cached credentials, and ends the sessions, processes and subscriptions that used them.
    /// For when a connection is made, replaced or removed, not for a refresh of its token.
    ForgetCredentials(Forgotten),
    /// Replaces all of them. It rebuilds no agent.
    PutThreadServers(Seat, Vec<ServerSpec>),
    /// Also ends the connections and processes that are no longer allowed.
    PutReach(Reach),
    /// Removes the servers and agents that the other changes do not put, and drops every cached
    /// key, credential and thread server.
    ForgetTheRest,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Forgotten {
    All,
    /// Everyone's on one server.
    Server(ServerId),
    /// One user's on one server, in every team.
    UserOn(ServerId, UserId),
    /// One agent's on one server.
    AgentOn(ServerId, AgentId),
    /// One user's on every server.
    User(UserId),
}

/// What the admin settings let servers be.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    pub allow_stdio: bool,
    /// The least time between two checks of one server for changes.
    pub check_pause: Duration,
    pub private_networks: Vec<AllowedNetwork>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AllowedNetwork {
    /// A CIDR or a host suffix, in its normal form.
    pub hosts: String,
    /// `None` opens it to every team.
    pub teams: Option<Vec<TeamId>>,
    pub plain_http: bool,
    pub thread_servers: bool,
}

/// The teams, besides its own, that may use a server.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Audience {
    /// Every team and workspace, later ones included.
    pub all: bool,
    pub teams: BTreeSet<TeamId>,
}

#[derive(Clone, Debug)]
pub struct ServerSpec {
    pub slug: Slug,
    pub enabled: bool,
    pub audience: Audience,
    /// Whether the agents of one team share sessions and processes.
    pub stateless: bool,
    pub limits: ServerLimits,
    pub target: Target,
    /// Set if its calls need a connection's token.
    pub accounts: Option<Accounts>,
    pub dialect: Dialect,
    /// Whether a person set the revision. If not, the other era is tried when this one is refused.
    pub revision_is_fixed: bool,
    /// The accepted snapshot.
    pub definitions: Arc<Offer>,
}

impl Audience {
    pub fn includes(&self, team: &TeamId) -> bool {
        self.all || self.teams.contains(team)
    }
}

impl ServerSpec {
    pub fn is_available_to(&self, team: &TeamId) -> bool {
        *team == self.target.team || self.audience.includes(team)
    }
}

#[derive(Clone, Debug)]
pub struct AgentSpec {
    pub id: AgentId,
    pub team: TeamId,
    pub team_name: String,
    pub name: String,
    pub names: NameStyle,
    /// The fewest tools with which its list is deferred.
    pub defer_from: Option<u32>,
    pub attachments: Vec<Attachment>,
    /// What its attachment of `email` sends with.
    pub mailing: Option<Arc<crate::Mailing>>,
    /// Whether its version lets a thread add servers of its own.
    pub thread_servers: bool,
    pub globs: Globs,
    /// `None` if it has none.
    pub limits: Option<Box<AgentLimits>>,
    /// The servers whose attachment is turned off for this agent.
    pub turned_off: BTreeSet<ServerId>,
    /// How long `tool_resume` waits.
    pub resume_wait: std::time::Duration,
}

#[derive(Clone, Debug)]
pub struct Inspection {
    pub dialect: Dialect,
    pub definitions: Definitions,
    /// One sentence for each definition that was left out, and why.
    pub warnings: Vec<String>,
}

/// `message` is scrubbed and written for a person: the cause, then the next step.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct InspectError {
    /// One of `bad_url`, `bad_header`, `address_refused`, `unreachable`, `credentials_refused`,
    /// `not_mcp`, `no_tools`, `too_large`, `command_failed`, `path_refused`, `needs_unconfined`,
    /// `stdio_disabled`, `scan_failed`.
    pub code: &'static str,
    pub message: String,
    /// Set if a 401 or 403 was the cause.
    pub challenge: Option<Challenge>,
}

/// What this node has seen of a server since it started.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Health {
    pub state: HealthState,
    pub last_error: Option<String>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub last_error_at: Option<Timestamp>,
    /// The last lines that a stdio server wrote to its standard error, scrubbed.
    pub stderr: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum HealthState {
    /// Not contacted yet.
    #[default]
    Unknown,
    Up,
    Down,
}
