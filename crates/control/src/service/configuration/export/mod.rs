//! Reading the configuration out of the database. Of a secret it tells only whether it is empty.

mod email;
mod grants;
mod server;

pub(super) use grants::newest;

use super::format::{Document, FORMAT, Reference, SecretEntry, Source, SsoEntry, TeamEntry};
use crate::{
    endpoint::{is_empty_value, origin_binding},
    error::Result,
    principal::who,
    scope::Scope,
    service::settings,
};
use std::collections::{BTreeMap, BTreeSet};
use toolgate_model::{
    Fingerprints, SecretId, ServerId, TemplateId,
    api::{
        PLATFORM_TEAM, RegistryUpdate, RetentionEdit, SemanticUpdate, SettingsEntry, TeamKind,
        TeamView,
    },
};
use toolgate_store::{SecretKind, StoredSecret, TeamTx, Version, Window};

pub(super) fn everything() -> Window {
    Window { after: String::new(), limit: u32::MAX }
}

#[derive(Default)]
pub(super) struct State {
    pub(super) document: Document,
    pub(super) teams: BTreeMap<String, TeamView>,
    fingerprints: BTreeMap<ServerId, Fingerprints>,
    versions: BTreeMap<TemplateId, Vec<Version>>,
    /// The team and name of each template in the document.
    templates: BTreeMap<TemplateId, (String, String)>,
    variables: BTreeSet<String>,
    /// No variable can supply these, as an empty one counts as not set.
    empty_values: BTreeSet<SecretId>,
}

impl Scope {
    /// The platform stands for the whole installation.
    pub(super) fn spans_installation(&self) -> bool {
        self.team_kind() == TeamKind::Platform
    }

    /// Of a team that they are no admin of, a platform admin manages only the servers.
    pub(super) fn manages_all_of(&self, team: &TeamView) -> bool {
        self.principal().standing(team) & (who::ADMIN | who::APPLY_CONFIGURATION) != 0
    }

    pub(super) async fn configuration(&self, tx: &mut TeamTx) -> Result<State> {
        let mut state = State::default();
        state.document.version = FORMAT;
        let mut teams = vec![self.team_view().clone()];
        if self.spans_installation() {
            teams[0].name = PLATFORM_TEAM.into();
            let person = self.principal().person().map(|person| &person.id);
            for team in tx.teams(person, TeamKind::Team, true, &everything()).await?.items {
                teams.push(TeamView { role: self.principal().role(team.kind, team.role), ..team });
            }
            state.document.whole_installation = true;
            state.document.settings = Some(settings_entry(tx).await?);
            state.document.sso = self.sso_entry(tx, &mut state).await?;
        }
        let names = tx.team_ids().await?.into_iter().map(|(name, id)| (id, name)).collect();
        for team in &teams {
            tx.switch_to(&team.id);
            let assessments = tx.assessments(!self.spans_installation()).await?;
            state
                .fingerprints
                .extend(assessments.into_iter().map(|(id, it)| (id, Fingerprints::of(&it))));
            let secrets = tx.secrets(&everything()).await?.items;
            let empty = secrets.iter().filter(|it| is_empty_value(it, &team.id, self.keyring()));
            state.empty_values.extend(empty.map(|secret| secret.id.clone()));
            let servers = tx.servers(&everything()).await?.items;
            let servers = Some(state.servers(&servers, &secrets, &names));
            let mut entry = TeamEntry { servers, ..TeamEntry::default() };
            if self.manages_all_of(team) {
                entry.secrets = Some(state.secrets(&team.name, &secrets));
                state.email(tx, &team.name, &mut entry).await?;
                entry.templates = Some(state.own_templates(tx, &team.name).await?);
            }
            state.document.teams.insert(team.name.clone(), entry);
        }
        for team in teams {
            if self.manages_all_of(&team) && team.kind != TeamKind::Platform {
                tx.switch_to(&team.id);
                let agents = Some(state.agents(tx).await?);
                state.document.teams.entry(team.name.clone()).or_default().agents = agents;
            }
            state.teams.insert(team.name.clone(), team);
        }
        tx.switch_to(self.team());
        Ok(state)
    }

    async fn sso_entry(&self, tx: &mut TeamTx, state: &mut State) -> Result<Option<SsoEntry>> {
        let Some(mut provider) = self.sso_view(tx).await?.provider else { return Ok(None) };
        provider.groups.sort_by(|a, b| (&a.team, &a.group).cmp(&(&b.team, &b.group)));
        let settings = provider.settings;
        Ok(Some(SsoEntry {
            name: Some(settings.name),
            issuer: settings.issuer,
            client_id: settings.client_id,
            client_secret: provider
                .has_client_secret
                .then(|| state.supplied("sso", "client_secret", None)),
            scopes: settings.scopes,
            allowed_domains: settings.allowed_domains,
            trust_email: Some(settings.trust_email),
            groups_claim: Some(settings.groups_claim),
            groups: provider.groups,
            recheck_seconds: Some(settings.recheck_seconds),
            passwords: Some(settings.passwords),
        }))
    }
}

async fn settings_entry(tx: &mut TeamTx) -> Result<SettingsEntry> {
    let teams = tx.team_ids().await?;
    let (mut view, semantic) = (settings::view(tx, &teams).await?, tx.semantic_search().await?);
    // An entry whose teams have all been removed opens nothing.
    view.private_networks.iter_mut().for_each(|all| all.retain(|it| it.teams != Some(Vec::new())));
    let registry = tx.registry().await?;
    Ok(SettingsEntry {
        registry: Some(RegistryUpdate { enabled: Some(registry.enabled), url: Some(registry.url) }),
        private_networks: view.private_networks,
        retention: view.retention.map(|kept| RetentionEdit {
            calls_days: Some(kept.calls_days),
            audit_days: Some(kept.audit_days),
        }),
        semantic_search: Some(SemanticUpdate {
            enabled: Some(semantic.enabled),
            model: Some(semantic.model),
            hub_url: Some(semantic.hub_url),
        }),
        ..view.settings.into()
    })
}

impl State {
    /// A variable's name that no other value in the file has.
    fn variable(&mut self, owner: &str, part: &str) -> String {
        let plain = format!("TG_{}_{part}", owner.trim_start_matches('@')).to_ascii_uppercase();
        let plain = plain.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let (mut name, mut number) = (plain.clone(), 1);
        while !self.variables.insert(name.clone()) {
            number += 1;
            name = format!("{plain}_{number}");
        }
        name
    }

    fn supplied(&mut self, owner: &str, part: &str, shown: Option<&String>) -> Source {
        let env = Some(self.variable(owner, part));
        Source::Reference(Reference { env, shown: shown.cloned(), ..Reference::default() })
    }

    fn secrets(&mut self, team: &str, all: &[StoredSecret]) -> BTreeMap<String, SecretEntry> {
        let mut named: Vec<_> = all.iter().filter(|it| it.kind == SecretKind::Named).collect();
        named.sort_by_key(|secret| &secret.name);
        let entry = |secret: &StoredSecret| {
            let origin = secret
                .binding
                .as_ref()
                .filter(|it| origin_binding(&it.place).is_ok_and(|plain| plain == **it));
            let origin = origin.map(|binding| binding.place.clone());
            let env = Some(self.variable(team, &secret.name));
            (secret.name.clone(), SecretEntry { env, file: None, origin })
        };
        named.into_iter().map(entry).collect()
    }
}
