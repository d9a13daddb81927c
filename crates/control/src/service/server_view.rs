//! Showing servers. Nothing here opens a secret.

use super::{find_server, publications::publication};
use crate::{
    changes::review,
    error::{ApiError, Result},
    scope::Scope,
};
use std::collections::BTreeMap;
use toolgate_model::{
    Definition, DefinitionKind, Judgement, Lack,
    api::{
        AvailableServer, AvailableServerDetail, Flagged, Layer, Page, SecretReference,
        ServerDetail, ServerView, TeamServer, ToolView,
    },
};
use toolgate_policy::{description, estimated_tokens, input_schema};
use toolgate_store::{
    Server, ServerRecord, Snapshot, SnapshotState, StoredEndpoint, StoredSecret, TeamTx, ValueRef,
    Window,
};

impl Scope {
    pub(crate) async fn servers(&self, window: &Window) -> Result<Page<ServerView>> {
        let page = self.read().await?.counted_servers(window).await?;
        Ok(page.map(|each| self.server_view(each.record, each.agents)))
    }

    pub(crate) async fn server(&self, slug: &str) -> Result<ServerDetail> {
        self.server_detail(&mut self.read().await?, slug).await
    }

    pub(crate) async fn all_servers(&self, window: &Window) -> Result<Page<TeamServer>> {
        let page = self.read().await?.all_servers(window).await?;
        Ok(page.map(|each| TeamServer {
            team: each.team_name,
            server: self.server_view(each.record, each.agents),
        }))
    }

    pub(crate) async fn available_servers(&self, window: &Window) -> Result<Page<AvailableServer>> {
        let page = self.read().await?.available_servers(window).await?;
        Ok(page.map(|record| self.available_view(record)))
    }

    pub(crate) async fn available_server(&self, slug: &str) -> Result<AvailableServerDetail> {
        let mut tx = self.read().await?;
        let record = tx.available_server(slug).await?;
        let record = record.ok_or_else(|| ApiError::not_found("server", slug))?;
        let accepted = tx.accepted(&record.server.id).await?;
        Ok(AvailableServerDetail {
            tools: tools(&accepted),
            prompts: names(&accepted.definitions.prompts),
            resource_templates: names(&accepted.definitions.resource_templates),
            agents: tx.agents_using(&record.server.id).await?.0,
            server: self.available_view(record),
        })
    }

    fn available_view(&self, record: ServerRecord) -> AvailableServer {
        let Server { id, slug, name, description, layer, enabled, sign_in, .. } = record.server;
        let (sign_in_method, per_user) = (sign_in.settings.method, sign_in.settings.per_user);
        let (health, tool_count) = (self.plane().health(&id).state, record.tool_count);
        AvailableServer {
            id,
            slug,
            name,
            description,
            layer,
            enabled,
            tool_count,
            health,
            sign_in_method,
            per_user,
            toolkit: sign_in.settings.toolkit,
        }
    }

    fn server_view(&self, record: ServerRecord, agent_count: u64) -> ServerView {
        let server = record.server;
        let (url, command, confined) = match server.endpoint {
            StoredEndpoint::Remote { url, .. } => (Some(url.shown), None, None),
            StoredEndpoint::Local { command, confined, .. } => {
                (None, Some(command.shown), Some(confined))
            }
        };
        ServerView {
            health: self.plane().health(&server.id),
            agent_count,
            id: server.id,
            slug: server.slug,
            name: server.name,
            description: server.description,
            layer: server.layer,
            enabled: server.enabled,
            system: server.system,
            stateless: server.stateless,
            limits: server.limits,
            transport: server.dialect.transport,
            revisions: server.dialect.revisions,
            url,
            command,
            confined,
            timeout_seconds: server.timeout_seconds.into(),
            sign_in_method: server.sign_in.settings.method,
            per_user: server.sign_in.settings.per_user,
            toolkit: server.sign_in.settings.toolkit,
            next_step: server.sign_in.next_step,
            tool_count: record.tool_count,
            pending_snapshot: record.pending,
            scan: record.scan,
            last_check: record.last_check,
            created_at: record.created_at,
            updated_at: record.updated_at,
        }
    }

    pub(super) async fn server_detail(&self, tx: &mut TeamTx, slug: &str) -> Result<ServerDetail> {
        let record = find_server(tx, slug).await?;
        let (id, choice) = (&record.server.id, record.server.choice);
        let secrets = tx.secrets_of(id).await?;
        let accepted = tx.accepted(id).await?;
        let pending = tx.snapshot(id, SnapshotState::Pending).await?;
        let (headers, env, cwd, allow_paths) = match record.server.endpoint.clone() {
            StoredEndpoint::Remote { headers, .. } => (headers, BTreeMap::new(), None, Vec::new()),
            StoredEndpoint::Local { env, cwd, allow_paths, .. } => {
                (BTreeMap::new(), env, cwd, allow_paths)
            }
        };
        let published = match record.server.layer {
            Layer::Platform => Some(publication(tx, id, &record.audience).await?),
            _ => None,
        };
        let (agents, agent_count) = tx.agents_using(id).await?;
        let sign_in = &record.server.sign_in;
        let client_secret =
            secrets.iter().find(|it| Some(&it.id) == sign_in.client_secret.as_ref());
        Ok(ServerDetail {
            headers: references(headers, &secrets),
            env: references(env, &secrets),
            sign_in: self.sign_ins().view(sign_in, client_secret.map(|secret| secret.name.clone())),
            cwd,
            allow_paths,
            chosen_transport: choice.transport,
            chosen_revision: choice.revision,
            tools: tools(&accepted),
            prompts: names(&accepted.definitions.prompts),
            resource_templates: names(&accepted.definitions.resource_templates),
            flagged: flagged(&accepted),
            pending_changes: pending.map(|pending| review(&accepted, &pending)).unwrap_or_default(),
            snapshot: accepted.id,
            agents,
            published,
            warnings: Vec::new(),
            server: self.server_view(record, agent_count),
        })
    }
}

fn names(list: &[Definition]) -> Vec<String> {
    list.iter().map(|item| item.name.clone()).collect()
}

fn references(
    values: BTreeMap<String, ValueRef>,
    secrets: &[StoredSecret],
) -> BTreeMap<String, SecretReference> {
    let named = |(name, value): (String, ValueRef)| {
        let secret = secrets.iter().find(|secret| secret.id == value.secret)?.name.clone();
        Some((name, SecretReference { secret, prefix: value.prefix }))
    };
    values.into_iter().filter_map(named).collect()
}

pub(super) fn tools(snapshot: &Snapshot) -> Vec<ToolView> {
    snapshot.definitions.tools.iter().map(|tool| tool_view(snapshot, tool)).collect()
}

pub(super) fn tool_view(snapshot: &Snapshot, tool: &Definition) -> ToolView {
    let judgement = snapshot.assessment.of(DefinitionKind::Tool, &tool.name);
    let Judgement { fingerprint, effect, findings, repaired, .. } =
        judgement.cloned().unwrap_or_default();
    let repaired = repaired.map(|json| Definition { name: tool.name.clone(), json });
    let served = repaired.as_ref().unwrap_or(tool);
    ToolView {
        name: tool.name.clone(),
        description: description(tool),
        input_schema: input_schema(served),
        tokens: estimated_tokens(served),
        effect,
        fingerprint,
        lack: judgement.map_or(Some(Lack::Withheld), Judgement::lack),
        repaired: repaired.is_some(),
        findings,
    }
}

pub(super) fn flagged(snapshot: &Snapshot) -> Vec<Flagged> {
    let all = snapshot.assessment.iter();
    let flagged = all.filter(|(.., each)| !each.findings.is_empty() || each.suspension.is_some());
    let views = flagged.map(|(kind, name, judgement)| {
        let Judgement { fingerprint, findings, waiver, suspension, .. } = judgement.clone();
        let (name, withheld) = (name.clone(), judgement.is_withheld());
        Flagged { kind, name, fingerprint, findings, withheld, waiver, suspension }
    });
    views.collect()
}
