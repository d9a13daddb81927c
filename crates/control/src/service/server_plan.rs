//! What a request would make of a server. It is worked out twice: before the slow inspection,
//! and again in the transaction that saves it.

use super::server_rules::require_stdio_allowed;
use crate::{
    changes::Finder,
    endpoint::{ClientSecret, Draft, Sealer, admits},
    error::{ApiError, Result},
    input,
    publisher::{Mutation, Touched},
    scope::Scope,
    sign_in::{Found, SignInPlan, finder, record_tools},
};
use toolgate_model::{
    Dialect, DialectChoice, Forgotten, Revision, ServerId, Slug, Transport,
    api::{ServerRequest, SignInMethod},
    limits::{DEFAULT_CALL_TIMEOUT, MAX_CALL_TIMEOUT},
};
use toolgate_store::{
    Binding, Change, Owner, Server, ServerRecord, Snapshot, SnapshotState, TeamTx,
};

const MAX_NAME_CHARACTERS: usize = 100;
const MAX_DESCRIPTION_CHARACTERS: usize = 1000;

pub(crate) struct Plan {
    pub(crate) old: Option<Server>,
    slug: Slug,
    pub(crate) settings: Settings,
    pub(crate) draft: Draft,
    pub(crate) sign_in: SignInPlan,
    pub(crate) destination: Binding,
    /// Whether the server must be inspected: it is new, or is now reached in another way.
    pub(super) is_untried: bool,
    /// Whether its secrets, had it any, would have to be entered again.
    pub(crate) has_moved: bool,
}

pub(crate) struct Settings {
    pub(super) name: String,
    pub(super) description: String,
    stateless: bool,
    limits: toolgate_model::ServerLimits,
    pub(crate) timeout_seconds: u32,
    pub(crate) choice: DialectChoice,
}

impl Scope {
    pub(crate) async fn open_endpoint(
        &self,
        tx: &mut TeamTx,
        record: &ServerRecord,
    ) -> Result<Draft> {
        Draft::open(record, &tx.secrets_of(&record.server.id).await?, self.keyring())
    }

    pub(super) async fn plan(
        &self,
        tx: &mut TeamTx,
        slug: Slug,
        record: Option<ServerRecord>,
        request: &ServerRequest,
    ) -> Result<Plan> {
        let was_local = record.as_ref().is_some_and(|record| record.server.endpoint.is_local());
        if was_local || request.command.is_some() {
            self.require_stdio_admin("add or edit a stdio server")?;
        }
        let current = match &record {
            Some(record) => Some(self.open_endpoint(tx, record).await?),
            None => None,
        };
        let mut draft = Draft::edited(current.clone(), request, tx, self.keyring()).await?;
        let asked = request.sign_in.as_ref();
        let sign_in =
            SignInPlan::edited(record.as_ref(), asked, &mut draft, tx, self.keyring()).await?;
        let old = record.map(|record| record.server);
        let settings = Settings::edited(&slug, old.as_ref(), request, draft.is_local())?;
        let destination = draft.destination(self.signer())?;
        draft.enforce_bindings(&destination)?;

        let (mut is_untried, mut has_moved) = (true, false);
        if let (Some(current), Some(old)) = (current, &old) {
            // A value that is entered again counts as changed, or an edit would confirm a guess at it.
            is_untried = current.endpoint() != draft.endpoint()
                || old.choice != settings.choice
                || sign_in.is_untried
                || !draft.keeps_all_of(&current);
            has_moved = !admits(&current.destination(self.signer())?, &destination);
        }
        if is_untried && draft.is_local() {
            require_stdio_allowed(tx).await?;
        }
        Ok(Plan { old, slug, settings, draft, sign_in, destination, is_untried, has_moved })
    }

    /// Saves the server, with what `found` holds if it was examined. Also gives the warnings.
    pub(super) async fn save_plan(
        &self,
        change: &mut Mutation,
        plan: &Plan,
        id: ServerId,
        found: Option<Found>,
    ) -> Result<(Server, Vec<Touched>, Vec<String>)> {
        let mut server = self.seal_plan(change, plan, id.clone(), found.as_ref()).await?;
        change.put_server(&server).await?;
        if plan.old.is_none() {
            change.put_snapshot(&id, SnapshotState::Accepted, &Snapshot::empty()).await?;
        } else if plan.is_untried {
            // The same tool may now act on another system, or as another account.
            change.expire_approvals_of(&id).await?;
        }
        let (mut touched, mut warnings) = (vec![Touched::Server(id.clone())], Vec::new());
        let stands_in = |server: &Server| server.sign_in.settings.fallback_on_refresh_failure;
        if plan.old.as_ref().is_some_and(|old| stands_in(old) != stands_in(&server)) {
            touched.push(Touched::Credentials(Forgotten::Server(id.clone())));
        }
        let Some(found) = found else { return Ok((server, touched, warnings)) };
        if found.drops_connections {
            touched.extend(change.drop_connections(&id).await?);
            change.forget_challenge(&id).await?;
        }
        if let Some(inspection) = found.inspection {
            (server.dialect, warnings) = (inspection.dialect, inspection.warnings);
            let old = plan.old.as_ref().filter(|_| !found.drops_connections);
            let finder = match old {
                Some(old) => finder(change, old, server.sign_in.reader.as_ref()).await?,
                None => Finder::Person,
            };
            if record_tools(change, &mut server, inspection.snapshot, finder).await?.unseen > 0 {
                server.sign_in.reader = old.and_then(|old| old.sign_in.reader.clone());
            }
            change.put_server(&server).await?;
        }
        if let Some(grant) = found.grant {
            touched.extend(change.save_connection(&server, &Owner::Shared, grant).await?.2);
        }
        Ok((server, touched, warnings))
    }

    async fn seal_plan(
        &self,
        change: &mut Change,
        plan: &Plan,
        id: ServerId,
        found: Option<&Found>,
    ) -> Result<Server> {
        let Plan { old, slug, settings, draft, destination, .. } = plan;
        if !draft.unbound().is_empty() {
            return Err(ApiError::changed_meanwhile());
        }
        let (keyring, secret) = (self.keyring(), plan.sign_in.client_secret.as_ref());
        let sealer = Sealer { change, keyring, slug, destination };
        let kept = secret.and_then(ClientSecret::kept);
        let endpoint = draft.save(sealer, old.as_ref().map(|old| &old.id), kept).await?;
        let mut sign_in = found.map_or(&plan.sign_in.stored, |found| &found.sign_in).clone();
        if sign_in.settings.method == SignInMethod::Auto {
            sign_in.settings.method = SignInMethod::None;
        }
        sign_in.client_secret = match secret.zip(found.and_then(|it| it.token_origin.as_ref())) {
            Some((secret, destination)) => {
                Some(secret.save(Sealer { change, keyring, slug, destination }).await?)
            }
            None => kept.map(|secret| secret.id.clone()),
        };
        let same_kind = old.as_ref().filter(|old| old.endpoint.is_local() == draft.is_local());
        Ok(Server {
            endpoint,
            id,
            layer: self.layer(),
            slug: slug.clone(),
            name: settings.name.clone(),
            description: settings.description.clone(),
            enabled: old.as_ref().is_none_or(|old| old.enabled),
            system: old.as_ref().is_some_and(|old| old.system),
            stateless: settings.stateless,
            limits: settings.limits,
            timeout_seconds: settings.timeout_seconds,
            dialect: same_kind.map_or_else(|| plan.guessed_dialect(), |old| old.dialect.clone()),
            choice: settings.choice,
            sign_in,
        })
    }
}

impl Plan {
    /// For a server that can't be inspected before a sign-in.
    fn guessed_dialect(&self) -> Dialect {
        let DialectChoice { transport, revision } = self.settings.choice;
        let usual = if self.draft.is_local() { Transport::Stdio } else { Transport::Http };
        let revisions = vec![revision.unwrap_or(Revision::MODERN)];
        Dialect { transport: transport.unwrap_or(usual), revisions }
    }

    /// Refuses to save an endpoint other than the one that was inspected.
    pub(super) fn confirm(&self, inspected: &Self) -> Result<()> {
        let same = self.draft.endpoint() == inspected.draft.endpoint()
            && self.settings.choice == inspected.settings.choice
            && self.sign_in.stored == inspected.sign_in.stored;
        same.then_some(()).ok_or_else(ApiError::changed_meanwhile)
    }
}

impl Settings {
    fn edited(
        slug: &Slug,
        old: Option<&Server>,
        request: &ServerRequest,
        is_local: bool,
    ) -> Result<Self> {
        let name = request.name.as_deref().or(old.map(|old| &*old.name)).unwrap_or(slug.as_str());
        let name = input::line("name", name, MAX_NAME_CHARACTERS)?;
        if name.is_empty() {
            let message = "The name is empty. Give one, or leave it out.";
            return Err(ApiError::invalid("missing_name", message));
        }
        let description = request.description.as_deref().or(old.map(|old| &*old.description));
        let description = description.unwrap_or_default();
        let timeout = request.timeout_seconds.or(old.map(|old| old.timeout_seconds.into()));
        let limits = request.limits.applied_to(old.map(|old| old.limits).unwrap_or_default());
        Ok(Self {
            name,
            limits: super::use_limits::checked_server_limits(limits)?,
            description: input::line("description", description, MAX_DESCRIPTION_CHARACTERS)?,
            stateless: request.stateless.unwrap_or(old.is_some_and(|old| old.stateless)),
            timeout_seconds: timeout_seconds(timeout.unwrap_or(DEFAULT_CALL_TIMEOUT.as_secs()))?,
            choice: choice(old.map(|old| old.choice).unwrap_or_default(), request, is_local)?,
        })
    }
}

fn timeout_seconds(seconds: u64) -> Result<u32> {
    let max = MAX_CALL_TIMEOUT.as_secs();
    u32::try_from(seconds).ok().filter(|_| (1..=max).contains(&seconds)).ok_or_else(|| {
        ApiError::invalid("bad_timeout", format!("The time-out must be from 1 to {max} seconds."))
    })
}

fn choice(old: DialectChoice, request: &ServerRequest, is_local: bool) -> Result<DialectChoice> {
    let fits = |transport: &Transport| (*transport == Transport::Stdio) == is_local;
    let transport = request.transport.unwrap_or(old.transport.filter(fits));
    if !transport.iter().all(fits) {
        let message = "A URL's transport is `http` or `sse`, and a command's is `stdio`.";
        return Err(ApiError::invalid("wrong_kind", message));
    }
    Ok(DialectChoice { transport, revision: request.revision.unwrap_or(old.revision) })
}
