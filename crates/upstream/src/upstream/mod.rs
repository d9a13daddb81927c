//! Sends permitted requests to one server.

mod choice;
mod email;
mod lookout;

use crate::{
    Acting, Caller, Failure, Fault, Node, OwnedTask, Owner,
    account::{Identity, Source, explain_refusal},
    link::{Link, Outgoing, in_background},
    links::{Progress, SLOW_FAILURE},
    probe::probe,
    server::{Route, Server},
};
use http::{HeaderName, HeaderValue};
use parking_lot::{Mutex, RwLock};
use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::{Instant, timeout, timeout_at},
};
use toolgate_egress::Origin;
use toolgate_mcp::{Answer, Object, header};
use toolgate_model::{Dialect, Health, Revision, ServerSpec, Target, TeamId, Whose};
use toolgate_policy::Permit;

const MOST_CALLS_IN_FLIGHT: usize = 4096;
/// The first try, one on a rebuilt session, and one in the other era.
const MOST_TRIES: usize = 3;
/// For the ping that follows a call's time-out.
const PING_TIME: Duration = Duration::from_secs(5);

pub struct Upstream {
    pub(crate) server: Arc<Server>,
    number: u64,
    dialect: Dialect,
    revision_is_fixed: bool,
    stateless: bool,
    logs: bool,
    /// Set once the server has turned out to speak only this, whatever was stored.
    only_revision: RwLock<Option<Revision>>,
    /// Whether its last legacy handshake ended without a session id.
    is_sessionless: AtomicBool,
    without_account: Identity,
    /// Set if its calls need an account.
    accounts: Option<Arc<Source>>,
    places: Semaphore,
    lookout: lookout::Lookout,
    probe: Mutex<Option<OwnedTask>>,
}

pub struct Reply {
    pub answer: Answer,
    /// The revision that the server spoke.
    pub revision: Revision,
}

impl Upstream {
    /// Each team that uses a server has an upstream of its own, so teams share nothing of it.
    pub fn new(node: Arc<Node>, spec: &ServerSpec, team: &TeamId) -> Arc<Self> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let server = Server::for_calls(node, team.clone(), spec);
        let number = COUNT.fetch_add(1, Relaxed);
        Arc::new(Self {
            number,
            dialect: spec.dialect.clone(),
            revision_is_fixed: spec.revision_is_fixed,
            stateless: spec.stateless,
            logs: spec.definitions.features.logging,
            only_revision: RwLock::default(),
            is_sessionless: AtomicBool::new(false),
            without_account: Identity::new(server.clone()),
            accounts: spec.accounts.clone().map(|own| Source::new(number, server.clone(), own)),
            places: Semaphore::new(MOST_CALLS_IN_FLIGHT),
            lookout: Default::default(),
            probe: Mutex::default(),
            server,
        })
    }

    /// Whether its sessions and processes are still right for `spec`.
    pub fn serves(&self, spec: &ServerSpec) -> bool {
        let reached_alike = Target { timeout: self.server.target.timeout, ..spec.target.clone() }
            == *self.server.target;
        reached_alike
            && self.accounts.as_ref().map(|source| &source.accounts) == spec.accounts.as_ref()
            && self.dialect == spec.dialect
            && (self.revision_is_fixed, self.stateless) == (spec.revision_is_fixed, spec.stateless)
            && self.logs == spec.definitions.features.logging
    }

    /// Each session or process ends with its last call in flight.
    pub fn end_links(&self) {
        let node = &self.server.node;
        if let Some(source) = &self.accounts {
            node.identities.end_all_of(source, &node.links);
        }
        node.links.end_where(|key| key.upstream == self.number);
        self.probe.lock().take();
        self.lookout.end();
    }

    pub fn health(&self) -> Health {
        self.server.health.report(&self.server.scrubber)
    }

    /// `None` for a command.
    pub fn origin(&self) -> Option<&Origin> {
        match &self.server.route {
            Route::Remote(remote) => Some(&remote.origin),
            _ => None,
        }
    }

    pub fn has_accounts(&self) -> bool {
        self.accounts.is_some()
    }

    /// Settles the account that `owner` acts as, unless `acting` has one that still holds.
    pub async fn choose_account(&self, owner: &Owner, acting: &mut Acting) -> Result<(), Failure> {
        if let Some(source) = &self.accounts
            && acting.0.as_ref().is_none_or(|identity| identity.server.is_retired())
        {
            acting.0 = Some(source.identity_of(owner).await?);
        }
        Ok(())
    }

    /// `None` if no credential goes with the request.
    pub fn whose(&self, acting: &Acting) -> Option<Whose> {
        let server = &self.identity(acting).server;
        let has_own = self.accounts.is_none() && !server.target.credentials.is_empty();
        server.account.as_ref().map(|account| account.whose).or(has_own.then_some(Whose::Shared))
    }

    pub(crate) fn identity<'a>(&'a self, acting: &'a Acting) -> &'a Identity {
        acting.0.as_deref().unwrap_or(&self.without_account)
    }

    /// A request is sent again only when it provably did not run.
    pub async fn call(
        &self,
        permit: &Permit,
        caller: &Caller,
        acting: &mut Acting,
        params: &Object,
        deadline: Instant,
    ) -> Result<Reply, Failure> {
        let mut may_change_account = true;
        loop {
            self.choose_account(&caller.owner, acting).await?;
            if !permit.may_act_as(acting.connection()) {
                return Err(Failure::account_changed());
            }
            let identity = self.identity(acting);
            let failure = match self.call_as(identity, permit, caller, params, deadline).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            match failure.fault {
                Fault::AccountChanged if std::mem::take(&mut may_change_account) => {}
                Fault::CredentialsRefused if self.accounts.is_none() => {
                    return Err(Box::pin(explain_refusal(&self.server, failure)).await);
                }
                _ => return Err(failure),
            }
        }
    }

    fn take_place(&self) -> Result<SemaphorePermit<'_>, Failure> {
        self.places.try_acquire().map_err(|_| {
            Failure::new(
                Fault::Busy,
                format!("the server has its limit of {MOST_CALLS_IN_FLIGHT} calls in flight"),
            )
        })
    }

    async fn call_as(
        &self,
        identity: &Identity,
        permit: &Permit,
        caller: &Caller,
        params: &Object,
        deadline: Instant,
    ) -> Result<Reply, Failure> {
        let Identity { server, modern_http } = identity;
        let _place = self.take_place()?;
        // A command that fails to start is no reason to refuse the processes that are running.
        server.health.refusal().filter(|_| !server.is_local()).map_or(Ok(()), Err)?;
        let headers = mirrored(permit, caller, params);
        let (mut tries, mut link_in_use) = (0, None);
        let attempts = async {
            let mut doubted: Option<Box<Failure>> = None;
            loop {
                tries += 1;
                link_in_use = None;
                let link = self.link(identity, caller).await?;
                // If a new session refuses pings too, the old one's refusal proved nothing.
                if let Some(first) = doubted.take()
                    && Box::pin(link.takes_ping()).await != Some(true)
                {
                    return Err(Failure::new(Fault::Rejected, first.detail));
                }
                if self.logs && caller.listener.log_level.is_some() && !link.revision().is_modern()
                {
                    Box::pin(link.ask_for_all_logs()).await;
                }
                let (link, started) = (link_in_use.insert(link), Instant::now());
                let listener = Some(&caller.listener);
                let request = Outgoing {
                    method: permit.method(),
                    params: permit.addressed(params),
                    headers: &headers,
                    listener,
                    trace: caller.trace.as_deref(),
                    is_described: caller.revision.is_modern()
                        && !permit.is_single_use()
                        && caller.listener.progress_token.is_none(),
                };
                match link.request(request).await {
                    Ok(answer) => return Ok(Reply { answer, revision: link.revision() }),
                    Err(failure) if failure.fault == Fault::Stale && tries < MOST_TRIES => {
                        if Arc::ptr_eq(link, modern_http) && !self.change_era(Revision::MODERN) {
                            server.note_failure(&failure, false);
                            return Err(failure.before_sending());
                        }
                        doubted = failure.may_have_run.then(|| failure.into());
                    }
                    Err(failure) => {
                        if failure.fault == Fault::AddressRefused && !link.revision().is_modern() {
                            link.board.close();
                        }
                        server.note_failure(&failure, started.elapsed() > SLOW_FAILURE);
                        return Err(failure);
                    }
                }
            }
        };
        match timeout_at(deadline, attempts).await {
            Ok(ended) => ended.inspect(|_| {
                server.health.answered();
                self.server.health.answered();
                self.lookout.note_call();
            }),
            Err(_) => Err(timed_out(identity, link_in_use)),
        }
    }

    /// Closes idle connections, and tries a server that is down when that is due.
    pub fn tend(&self) {
        self.tend_lookout();
        if !self.server.is_local()
            && let Ok(remote) = self.server.remote()
        {
            remote.close_idle();
        }
        let (health, is_local) = (&self.server.health, self.server.is_local());
        let is_off = is_local && self.server.node.require_stdio().is_err();
        if is_off || !health.begin_probe() {
            return;
        }
        // No process is started beside another: the two may fight over a port or a lock.
        match is_local.then(|| self.server.node.links.progress_of(self.number)).flatten() {
            Some(Progress::Running) => return health.probed(Ok(()), false),
            Some(Progress::Starting) => return health.put_off_probe(),
            None => {}
        }
        let opening = self.opening(self.revision_for(Revision::MODERN));
        // Never as a user. Without an account, a 401 shows just as well that the server is there.
        let shared = self.accounts.as_ref().filter(|_| !is_local).and_then(|own| own.fresh(None));
        let server = shared.as_ref().map_or(&self.server, |identity| &identity.server).clone();
        *self.probe.lock() = Some(OwnedTask::spawn(probe(server, opening)));
    }
}

impl Drop for Upstream {
    fn drop(&mut self) {
        self.end_links();
    }
}

fn timed_out(identity: &Identity, link: Option<Arc<Link>>) -> Failure {
    let failure = Failure::new(Fault::TimedOut, "the server did not answer within its time-out");
    identity.server.note_failure(&failure, false);
    let Some(link) = link else { return failure.before_sending() };
    if !Arc::ptr_eq(&link, &identity.modern_http) {
        // A process or session that hangs for good must not keep its owner's next call.
        in_background(async move {
            if timeout(PING_TIME, link.ping()).await.is_err() {
                link.board.close();
            }
        });
    }
    failure
}

/// Rebuilt from the frozen schema, since a legacy caller sends none.
fn mirrored(permit: &Permit, caller: &Caller, params: &Object) -> Vec<(HeaderName, HeaderValue)> {
    let own = permit.mirrors().iter().filter_map(|mirror| {
        let text = mirror.text_for(params.get("arguments")).ok()??;
        Some((mirror.header.clone(), header::encode(&text)))
    });
    caller.headers.iter().cloned().chain(own).collect()
}
