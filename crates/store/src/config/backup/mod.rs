//! Backups: one state of every table, in a file that restores into either database.

mod file;
mod restore;
mod rows;
mod schema;
#[cfg(test)]
mod tests;

pub use file::{BACKUP_END, is_backup};
pub use restore::Backup;
#[cfg(any(test, feature = "testing"))]
pub(crate) use schema::lasting_tables;

use super::{Store, columns::*, store::required_keyring};
use crate::{Backend, migrations};
use file::Writer;
use futures_util::TryStreamExt;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection};
use std::io;

/// A part ends with the row that takes it past this.
const PART_BYTES: usize = 128 << 10;
/// A table takes as long as the reader does. The last limit is for a node that hangs.
const POSTGRES_BEGIN: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; \
    SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = '1h'";

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error("the file is not a Toolgate backup. Give one that `toolgate backup` wrote, unpacked")]
    Foreign,
    #[error("the backup is cut short. Copy it again, or use another")]
    Cut,
    #[error("the backup is damaged or was altered. Copy it again as a binary file, or use another")]
    Damaged,
    #[error("the backup was written by a newer version of Toolgate. Restore it with that version")]
    Newer,
    #[error(
        "the backup needs the master key with the id {0}, which was in use when it was taken. \
         Give that key with --master-key-file FILE or in TOOLGATE_MASTER_KEY. A gateway keeps it \
         as `master-key` in its data directory, and after a rotation as `master-key.{0}`"
    )]
    NeedsKey(String),
    #[error(
        "{0} holds data already. Restore into an empty one, or stop the gateway and move the \
         data away first"
    )]
    Occupied(String),
}

impl Store {
    /// Writes what the database holds, a part at a time. Fold the call log first.
    pub async fn back_up(
        &self,
        mut write: impl AsyncFnMut(Vec<u8>) -> io::Result<()>,
    ) -> Result<()> {
        // Before the snapshot, whose keyring then has the key that seals the parts.
        let (keyring, backend) = (self.keyring.as_it_is(), self.database.backend);
        // Outside the pool, so that it takes no connection from calls however long it runs.
        let mut sql = self.database.pool.connect_options().connect().await?;
        let begin = if backend == Backend::Postgres { POSTGRES_BEGIN } else { "BEGIN" };
        sqlx::raw_sql(begin).execute(&mut sql).await?;
        let format = migrations::format_of(&mut sql, backend).await?;
        let mut file = Writer::new(keyring, format, &required_keyring(&mut sql).await?);
        write(file.beginning()?).await?;
        for table in schema::lasting_tables(format).await? {
            let select = format!("SELECT {} FROM \"{}\"", table.column_list(), table.name);
            let mut rows = sqlx::query(AssertSqlSafe(select)).fetch(&mut sql);
            let mut part = Vec::new();
            while let Some(row) = rows.try_next().await? {
                rows::append(&mut part, &table, &row)?;
                if part.len() >= PART_BYTES {
                    write(file.part(&std::mem::take(&mut part))?).await?;
                }
            }
            if !part.is_empty() {
                write(file.part(&part)?).await?;
            }
        }
        sql.close().await?;
        Ok(write(file.end()?).await?)
    }
}
