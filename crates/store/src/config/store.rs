//! Opening an installation, and setting up a new one.

use super::{Actor, Change, Event, columns::*, webhooks::Outbox};
use crate::{Backend, Database, StoreError, migrations};
use serde_json::json;
use sqlx::AnyConnection;
use toolgate_model::{TeamId, api::DEFAULT_TEAM};
use toolgate_vault::{Keyring, MasterKey, Sealed, Signer};

#[derive(Clone)]
pub struct Store {
    pub(super) database: Database,
    pub(super) keyring: Keyring,
    pub(super) signer: Signer,
    pub(super) outbox: Outbox,
}

impl Store {
    /// Whether the database already depends on a master key.
    pub async fn is_installed(database: &Database) -> Result<bool> {
        Ok(installed_keyring(database).await?.is_some())
    }

    /// Only reads. False for a database that depends on no key yet.
    pub async fn check_master_keys(database: &Database, masters: &[MasterKey]) -> Result<bool> {
        let wrapped = installed_keyring(database).await?;
        Ok(wrapped.map(|it| unwrapped(&it, masters)).transpose()?.is_some())
    }

    /// Checks that one of `masters` fits before anything is written, then migrates. A new
    /// installation takes the first.
    pub async fn open(database: Database, masters: &[MasterKey]) -> Result<Self> {
        Self::check_master_keys(&database, masters).await?;
        migrations::run(&database).await?;
        let mut tx = migrations::begin_alone(&database).await?;
        if database.backend == Backend::Postgres {
            // A rotation that is under way may not have seen this node.
            sqlx::query("SELECT 1 FROM keyring FOR SHARE").execute(&mut *tx).await?;
        }
        if let Some(wrapped) = wrapped_keyring(&mut tx).await? {
            tx.commit().await?;
            return Ok(Self::new(database, unwrapped(&wrapped, masters)?));
        }

        let master = masters.first().ok_or(StoreError::WrongMasterKey)?;
        let (store, team) = (Self::new(database, Keyring::generate(master)), TeamId::random());
        let wrapped = store.keyring.wrapped(master);
        let keys = sqlx::query("INSERT INTO keyring VALUES ($1)").bind(wrapped.as_bytes());
        keys.execute(&mut *tx).await?;
        let sql = "INSERT INTO installation (change_number, audit_head) VALUES (0, $1)";
        sqlx::query(sql).bind(&[0_u8; 32][..]).execute(&mut *tx).await?;
        let mut change = Change::begin(store.team_tx(tx, &team), &local_actor("system")).await?;
        change.insert_team(DEFAULT_TEAM).await?;
        let event = Event::new("team.create", &team, DEFAULT_TEAM);
        change.commit(event.after(&json!({ "name": DEFAULT_TEAM }))).await?;
        Ok(store)
    }

    pub(super) fn new(database: Database, keyring: Keyring) -> Self {
        Self { database, signer: keyring.signer(), outbox: Outbox::new(&keyring), keyring }
    }

    pub fn database(&self) -> &Database {
        &self.database
    }

    pub fn keyring(&self) -> &Keyring {
        &self.keyring
    }

    /// What it signed outlives a change of master key.
    pub fn signer(&self) -> &Signer {
        &self.signer
    }
}

/// One who reaches the database without a request.
pub fn local_actor(name: &str) -> Actor {
    Actor { name: name.into(), source: String::new() }
}

async fn installed_keyring(database: &Database) -> Result<Option<Sealed>> {
    match database.format().await? {
        0 => Ok(None),
        _ => wrapped_keyring(&mut *database.pool.acquire().await?).await,
    }
}

pub(super) async fn required_keyring(connection: &mut AnyConnection) -> Result<Sealed> {
    wrapped_keyring(connection).await?.ok_or_else(|| corrupt("wrapped", "missing"))
}

async fn wrapped_keyring(connection: &mut AnyConnection) -> Result<Option<Sealed>> {
    let wrapped = sqlx::query_scalar("SELECT wrapped FROM keyring");
    Ok(wrapped.fetch_optional(connection).await?.map(Sealed::from_stored))
}

pub(super) fn unwrapped(wrapped: &Sealed, masters: &[MasterKey]) -> Result<Keyring> {
    Keyring::unwrapped(wrapped, masters).ok_or(StoreError::WrongMasterKey)
}
