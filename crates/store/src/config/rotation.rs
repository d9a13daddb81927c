//! Wrapping the keyring under another master key.

use super::{
    Change, Store, TeamTx,
    columns::*,
    store::{required_keyring, unwrapped},
};
use crate::Backend;
use sqlx::Connection;
use toolgate_model::random_text;
use toolgate_vault::{Keyring, MasterKey};

/// What a process calls its connections to PostgreSQL. They vanish with it, so the server's list
/// of sessions tells which nodes are running and which master keys each has.
pub(crate) fn session_name(masters: &[MasterKey]) -> String {
    let ids: String = masters.iter().map(|master| format!(" {}", master.id())).collect();
    format!("toolgate node {}{ids}", random_text::<8>())
}

impl TeamTx {
    pub async fn master_key_id(&mut self) -> Result<String> {
        Ok(Keyring::master_id(&required_keyring(self.sql()).await?))
    }
}

impl Change {
    /// The stored keyring. No node starts until this change ends.
    pub async fn lock_keyring(&mut self, masters: &[MasterKey]) -> Result<Keyring> {
        if self.is_on_postgres() {
            sqlx::query("SELECT 1 FROM keyring FOR UPDATE").execute(self.sql()).await?;
        }
        unwrapped(&required_keyring(self.sql()).await?, masters)
    }

    /// How many other nodes could not follow a rotation to `new`, or to a key yet to be made.
    pub async fn nodes_without(&mut self, new: Option<&MasterKey>) -> Result<i64> {
        if !self.is_on_postgres() {
            return Ok(0);
        }
        let query = sqlx::query_scalar(
            "SELECT COUNT(DISTINCT application_name) FROM pg_stat_activity
             WHERE datname = current_database() AND application_name LIKE 'toolgate node %'
             AND application_name <> current_setting('application_name')
             AND ($1 = '' OR strpos(application_name, $1) = 0)",
        );
        Ok(query.bind(new.map(MasterKey::id).unwrap_or_default()).fetch_one(self.sql()).await?)
    }

    pub async fn put_keyring(&mut self, keyring: &Keyring, master: &MasterKey) -> Result<()> {
        // Otherwise SQLite leaves the old row in the page's free space.
        let is_sqlite = !self.is_on_postgres();
        if is_sqlite {
            sqlx::query("PRAGMA secure_delete = ON").execute(self.sql()).await?;
        }
        let wrapped = keyring.wrapped(master);
        let update = sqlx::query("UPDATE keyring SET wrapped = $1").bind(wrapped.as_bytes());
        update.execute(self.sql()).await?;
        if is_sqlite {
            sqlx::query("PRAGMA secure_delete = OFF").execute(self.sql()).await?;
        }
        Ok(())
    }

    fn is_on_postgres(&mut self) -> bool {
        self.sql().backend_name() == "PostgreSQL"
    }
}

impl Store {
    /// Overwrites the old keyring in SQLite's files. False if a long read, such as a backup, is
    /// in the way: then a later checkpoint does it.
    pub async fn erase_old_keyring(&self) -> Result<bool> {
        if self.database.backend == Backend::Postgres {
            return Ok(true);
        }
        // Writers wait while the checkpoint does, so it gets a short limit of its own.
        let mut connection = self.database.pool.acquire().await?.detach();
        sqlx::query("PRAGMA busy_timeout = 1000").execute(&mut connection).await?;
        let checkpoint = sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)");
        let is_blocked: i64 = checkpoint.fetch_one(&mut connection).await?;
        connection.close().await?;
        Ok(is_blocked == 0)
    }
}
