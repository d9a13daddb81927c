//! Servers, with a reference in place of each secret.

use super::{
    super::format::{
        Reference, ServerEntry, SignInEntry, Source, USUAL_HEADER, edit_towards, usual_prefix,
    },
    State,
};
use crate::credentials::MASK;
use std::collections::BTreeMap;
use toolgate_model::{SecretId, TeamId, api::SignInMethod, limits::DEFAULT_CALL_TIMEOUT};
use toolgate_store::{SecretKind, Server, ServerRecord, StoredEndpoint, StoredSecret, ValueRef};

type Secrets<'a> = BTreeMap<&'a SecretId, &'a StoredSecret>;

impl State {
    pub(super) fn servers(
        &mut self,
        records: &[ServerRecord],
        secrets: &[StoredSecret],
        team_names: &BTreeMap<TeamId, String>,
    ) -> BTreeMap<String, ServerEntry> {
        let secrets = secrets.iter().map(|secret| (&secret.id, secret)).collect();
        let mut records: Vec<_> = records.iter().filter(|it| !it.server.system).collect();
        records.sort_by_key(|record| record.server.slug.as_str());
        let entry = |ServerRecord { server, audience, .. }: &ServerRecord| {
            let mut entry = self.server(server, &secrets);
            let teams = audience.teams.iter().filter_map(|team| team_names.get(team).cloned());
            (entry.published_to_all, entry.published_to) = (audience.all, teams.collect());
            entry.published_to.sort();
            (server.slug.to_string(), entry)
        };
        records.into_iter().map(entry).collect()
    }

    fn server(&mut self, server: &Server, secrets: &Secrets) -> ServerEntry {
        let (slug, timeout) = (server.slug.as_str(), u64::from(server.timeout_seconds));
        let is_known = |it: &_| !server.sign_in.awaits_tools || *it != Default::default();
        let mut entry = ServerEntry {
            name: Some(server.name.clone()).filter(|name| name != slug),
            description: server.description.clone(),
            disabled: !server.enabled,
            timeout_seconds: (timeout != DEFAULT_CALL_TIMEOUT.as_secs()).then_some(timeout),
            transport: server.choice.transport,
            revision: server.choice.revision,
            stateless: server.stateless,
            limits: edit_towards(&server.limits),
            sign_in: self.sign_in(server, secrets),
            accepted: self.fingerprints.get(&server.id).cloned().filter(is_known),
            ..ServerEntry::default()
        };
        let mut part = |name: &str, shown: &String, has_secret: bool| match has_secret
            && shown.contains(MASK)
        {
            true => self.supplied(slug, name, Some(shown)),
            false => Source::Text(shown.clone()),
        };
        let (stored, values) = match &server.endpoint {
            StoredEndpoint::Remote { url, headers } => {
                entry.url = Some(part("url", &url.shown, url.secret.is_some()));
                (headers, &mut entry.headers)
            }
            StoredEndpoint::Local { command, env, cwd, allow_paths, confined } => {
                let word =
                    |(index, word)| part(&format!("arg_{index}"), word, command.secret.is_some());
                entry.command = Some(command.shown.iter().enumerate().map(word).collect());
                (entry.cwd, entry.allow_paths) = (cwd.clone(), allow_paths.clone());
                entry.no_sandbox = !confined;
                (env, &mut entry.env)
            }
        };
        let settings = &server.sign_in.settings;
        let has_key = settings.method == SignInMethod::Token && !settings.per_user;
        for (name, value) in stored {
            if !value.by_name && self.empty_values.contains(&value.secret) {
                values.insert(name.clone(), Source::Text(value.prefix.clone()));
            } else if has_key && *name == settings.name && value.prefix == settings.prefix {
                let bare = ValueRef { prefix: String::new(), ..value.clone() };
                entry.sign_in.token = Some(self.value(slug, "token", &bare, secrets));
            } else {
                values.insert(name.clone(), self.value(slug, name, value, secrets));
            }
        }
        entry
    }

    fn value(&mut self, slug: &str, name: &str, value: &ValueRef, secrets: &Secrets) -> Source {
        match secrets.get(&value.secret).filter(|_| value.by_name) {
            Some(secret) => Source::Reference(Reference {
                secret: Some(secret.name.clone()),
                prefix: value.prefix.clone(),
                ..Reference::default()
            }),
            None => self.supplied(slug, name, None),
        }
    }

    fn sign_in(&mut self, server: &Server, secrets: &Secrets) -> SignInEntry {
        let (stored, settings) = (&server.sign_in, server.sign_in.settings.clone());
        let client_secret = stored.client_secret.as_ref().map(|id| {
            let by_name = secrets.get(id).is_some_and(|secret| secret.kind == SecretKind::Named);
            let value = ValueRef { secret: id.clone(), prefix: String::new(), by_name };
            self.value(server.slug.as_str(), "client_secret", &value, secrets)
        });
        let name = Some(settings.name).filter(|name| !name.is_empty());
        let (header, variable) =
            if server.endpoint.is_local() { (None, name) } else { (name, None) };
        SignInEntry {
            method: Some(settings.method)
                .filter(|it| stored.is_chosen || *it != SignInMethod::None),
            per_user: settings.per_user,
            token: None,
            prefix: Some(settings.prefix).filter(|it| it != usual_prefix(header.as_deref())),
            header: header.filter(|name| name != USUAL_HEADER),
            variable,
            token_url: settings.token_url,
            client_id: settings.client_id,
            client_secret,
            scopes: settings.scopes,
            resource: settings.resource,
            authorize_parameters: settings.authorize_parameters,
            fallback_on_refresh_failure: settings.fallback_on_refresh_failure,
            toolkit: settings.toolkit,
        }
    }
}
