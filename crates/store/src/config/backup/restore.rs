//! Filling an empty database from a backup, wholly or not at all.

use super::{BackupError, file::Reader, rows, schema};
use crate::{
    Backend, Database, Location,
    config::{Change, Event, Store, columns::*, local_actor},
    migrations::{self, CURRENT_FORMAT},
    sqlite::{self, at},
};
use jiff::Timestamp;
use serde_json::json;
use sqlx::{AnyConnection, AssertSqlSafe};
use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};
use toolgate_model::TeamId;
use toolgate_vault::MasterKey;

/// In the data directory. The database moves out of it once it is whole.
const STAGING: &str = "incomplete-restore";

/// A backup whose header has been read, and whose master key is at hand.
pub struct Backup<R>(Reader<R>);

impl<R: Read> Backup<R> {
    pub fn open(source: R, masters: &[MasterKey]) -> Result<Self> {
        Reader::begin(source, masters).map(Self)
    }

    pub fn taken_at(&self) -> Timestamp {
        self.0.header.taken_at
    }

    pub fn is_under(&self, master: &MasterKey) -> bool {
        self.0.keyring.is_under(master)
    }

    pub async fn restore(self, target: &Location) -> Result<()> {
        let Location::Sqlite(directory) = target else { return self.restore_at(target).await };
        let _lock = sqlite::lock(directory)?;
        let is_used = |name: &str| match fs::read_dir(directory.join(name)) {
            Ok(mut files) => files.next().is_some(),
            Err(_) => directory.join(name).symlink_metadata().is_ok(),
        };
        if [sqlite::FILE, sqlite::WAL_FILE, "journal"].into_iter().any(is_used) {
            let place = format!("the data directory {}", directory.display());
            return Err(BackupError::Occupied(place).into());
        }
        let staging = directory.join(STAGING);
        let _ = fs::remove_dir_all(&staging);
        fs::create_dir(&staging).map_err(at(&staging))?;
        let restored = self.restore_at(&Location::Sqlite(staging.clone())).await;
        let moved = restored.and_then(|()| move_out(&staging, directory).map_err(at(directory)));
        let _ = fs::remove_dir_all(&staging);
        moved
    }

    async fn restore_at(self, target: &Location) -> Result<()> {
        let database = Database::connect(target).await?;
        let filled = self.fill(&database).await;
        database.close().await;
        filled
    }

    async fn fill(self, database: &Database) -> Result<()> {
        let (Self(mut file), backend) = (self, database.backend);
        let tables = schema::lasting_tables(file.header.format).await?;
        let mut tx = migrations::begin_alone(database).await?;
        prepare(&mut tx, backend).await?;
        migrations::advance(&mut tx, backend, file.header.format).await?;
        // The backup has its own copy of the rows that migrations insert.
        for table in tables.iter().rev() {
            let delete = format!("DELETE FROM \"{}\"", table.name);
            sqlx::raw_sql(AssertSqlSafe(delete)).execute(&mut *tx).await?;
        }
        while let Some(part) = file.part()? {
            rows::insert(&mut tx, &tables, &part).await?;
        }
        migrations::advance(&mut tx, backend, CURRENT_FORMAT).await?;

        // Whatever was approved may have run since, and no call runs twice.
        let sql = "UPDATE approvals SET state = 'outcome_unknown'
                   WHERE state = 'approved' AND expires_at > $1";
        sqlx::query(sql).bind(file.header.taken_at.as_microsecond()).execute(&mut *tx).await?;

        let store = Store::new(database.clone(), file.keyring);
        let tx = store.team_tx(tx, &TeamId::platform());
        let event = Event::new("backup.restore", &file.header.id, "backup");
        let change = Change::begin(tx, &local_actor("operator")).await?;
        change.commit(event.after(&json!({"taken_at": file.header.taken_at}))).await?;
        if backend == Backend::Sqlite {
            // Closing does the same, but would not report a full disk.
            sqlx::raw_sql("PRAGMA wal_checkpoint(TRUNCATE)").execute(&database.pool).await?;
        }
        Ok(())
    }
}

async fn prepare(tx: &mut AnyConnection, backend: Backend) -> Result<()> {
    if backend == Backend::Sqlite {
        sqlx::raw_sql("PRAGMA cache_size = -16384").execute(tx).await?;
        return Ok(());
    }
    let tables = sqlx::query("SELECT 1 FROM pg_tables WHERE schemaname = current_schema LIMIT 1");
    if tables.fetch_optional(&mut *tx).await?.is_some() {
        return Err(BackupError::Occupied("the PostgreSQL database".into()).into());
    }
    // The file may come through a slow pipe.
    sqlx::raw_sql("SET LOCAL idle_in_transaction_session_timeout = '1h'").execute(tx).await?;
    Ok(())
}

fn move_out(staging: &Path, directory: &Path) -> io::Result<()> {
    if staging.join(sqlite::WAL_FILE).metadata().is_ok_and(|wal| wal.len() > 0) {
        return Err(io::Error::other("the restored database was not written out whole"));
    }
    fs::rename(staging.join(sqlite::FILE), directory.join(sqlite::FILE))?;
    File::open(directory)?.sync_all()
}
