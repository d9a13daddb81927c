//! From an endpoint's stored form, which holds references, and back.

use super::{Address, Command, Draft, Value, shown_url};
use crate::error::{ApiError, Result};
use std::collections::BTreeMap;
use toolgate_model::{Secret, SecretId, ServerId, Slug, TeamId};
use toolgate_store::{
    Binding, Change, Masked, SecretKind, ServerRecord, StoredEndpoint, StoredSecret, ValueRef,
};
use toolgate_vault::{Keyring, Slot};

pub(crate) fn opened(secret: &StoredSecret, team: &TeamId, keyring: &Keyring) -> Result<Secret> {
    keyring.open(Slot::Secret(team, &secret.id), &secret.sealed).map_err(|error| {
        let name = &secret.name;
        let message = format!(
            "The secret `{name}` can't be opened: {error}. Update it, or add its server again."
        );
        ApiError::conflict("secret_damaged", message)
    })
}

pub(crate) fn is_empty_value(secret: &StoredSecret, team: &TeamId, keyring: &Keyring) -> bool {
    secret.kind == SecretKind::Value
        && opened(secret, team, keyring).is_ok_and(|value| value.expose().is_empty())
}

impl Draft {
    /// `secrets` are those that the server uses.
    pub(crate) fn open(
        record: &ServerRecord,
        secrets: &[StoredSecret],
        keyring: &Keyring,
    ) -> Result<Self> {
        let open = |id: &SecretId| -> Result<(Secret, StoredSecret)> {
            let secret = secrets.iter().find(|secret| secret.id == *id);
            let secret = secret.ok_or_else(|| ApiError::internal(format!("{id} is missing")))?;
            Ok((opened(secret, &record.team, keyring)?, secret.clone()))
        };
        let (address, kept_address, references) = match record.server.endpoint.clone() {
            StoredEndpoint::Remote { url, headers } => {
                let (whole, kept) = url.secret.as_ref().map(open).transpose()?.unzip();
                (Address::Url(whole.unwrap_or(Secret::new(url.shown))), kept, headers)
            }
            StoredEndpoint::Local { command, env, cwd, allow_paths, confined } => {
                let (whole, kept) = command.secret.as_ref().map(open).transpose()?.unzip();
                // No word can hold NUL, so it separates them.
                let words = match whole {
                    Some(whole) => whole.expose().split('\0').map(Secret::new).collect(),
                    None => command.shown.into_iter().map(Secret::new).collect(),
                };
                (Address::Command(Command { words, cwd, allow_paths, confined }), kept, env)
            }
        };
        let mut values = BTreeMap::new();
        for (name, ValueRef { secret, prefix, by_name }) in references {
            let (text, kept) = open(&secret)?;
            values.insert(name, Value { prefix, text, by_name, kept: Some(kept) });
        }
        Ok(Self { address, kept_address, values })
    }

    /// Seals what was entered. `replaced` is the server that is being edited, if any.
    pub(crate) async fn save(
        &self,
        mut sealer: Sealer<'_>,
        replaced: Option<&ServerId>,
        client_secret: Option<&StoredSecret>,
    ) -> Result<StoredEndpoint> {
        if let Some(server) = replaced {
            // First, so that a value which is entered again gets its old name.
            let kept = self.kept().chain(client_secret).map(|secret| secret.id.clone()).collect();
            sealer.change.set_secret_uses(server, &kept).await?;
        }
        let mut values = BTreeMap::new();
        for (name, Value { prefix, text, by_name, kept }) in &self.values {
            let name_end = format!("{}.{name}", if self.is_local() { "env" } else { "header" });
            let secret = sealer.keep(kept, SecretKind::Value, &name_end, text).await?;
            values.insert(
                name.clone(),
                ValueRef { secret, prefix: prefix.clone(), by_name: *by_name },
            );
        }
        Ok(match &self.address {
            Address::Url(whole) => {
                let shown = shown_url(whole);
                let secret = self.save_address(&mut sealer, "url", whole, &shown).await?;
                StoredEndpoint::Remote { url: Masked { shown, secret }, headers: values }
            }
            Address::Command(local) => {
                let (whole, shown) = (Secret::new(local.exposed().join("\0")), local.shown());
                let secret =
                    self.save_address(&mut sealer, "command", &whole, &shown.join("\0")).await?;
                let Command { cwd, allow_paths, confined, .. } = local.clone();
                let command = Masked { shown, secret };
                StoredEndpoint::Local { command, env: values, cwd, allow_paths, confined }
            }
        })
    }

    async fn save_address(
        &self,
        sealer: &mut Sealer<'_>,
        name_end: &str,
        whole: &Secret,
        shown: &str,
    ) -> Result<Option<SecretId>> {
        if whole.expose() == shown {
            return Ok(None);
        }
        sealer.keep(&self.kept_address, SecretKind::Address, name_end, whole).await.map(Some)
    }
}

pub(crate) async fn free_secret_name(change: &mut Change, wanted: &str) -> Result<String> {
    let (mut name, mut number) = (wanted.to_owned(), 1);
    while change.secret(&name).await?.is_some() {
        number += 1;
        name = format!("{wanted}.{number}");
    }
    Ok(name)
}

/// Puts one server's values into the vault.
pub(crate) struct Sealer<'a> {
    pub(crate) change: &'a mut Change,
    pub(crate) keyring: &'a Keyring,
    pub(crate) slug: &'a Slug,
    pub(crate) destination: &'a Binding,
}

impl Sealer<'_> {
    pub(super) async fn keep(
        &mut self,
        kept: &Option<StoredSecret>,
        kind: SecretKind,
        name_end: &str,
        value: &Secret,
    ) -> Result<SecretId> {
        if let Some(secret) = kept {
            return Ok(secret.id.clone());
        }
        let name = free_secret_name(self.change, &format!("{}.{name_end}", self.slug)).await?;
        let (id, at) = (SecretId::random(), self.change.at());
        let sealed = self.keyring.seal(Slot::Secret(self.change.team(), &id), value);
        let binding = Some(self.destination.clone());
        let secret =
            StoredSecret { id, name, kind, binding, sealed, created_at: at, updated_at: at };
        self.change.put_secret(&secret).await?;
        Ok(secret.id)
    }
}
