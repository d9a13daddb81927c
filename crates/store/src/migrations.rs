//! Brings the schema up to date.

use crate::{Backend, Database, StoreError};
use sqlx::{Any, AnyConnection, AssertSqlSafe, Transaction};

/// In order; a database's format is the number of these that it has had.
/// They are written for SQLite, and `POSTGRES_WORDS` is all that differs.
/// Times are microseconds since the Unix epoch, and flags are 0 or 1.
const MIGRATIONS: &[&str] = &[concat!(
    include_str!("../migrations/1/installation.sql"),
    include_str!("../migrations/1/nodes.sql"),
    include_str!("../migrations/1/teams.sql"),
    include_str!("../migrations/1/logins.sql"),
    include_str!("../migrations/1/sso.sql"),
    include_str!("../migrations/1/servers.sql"),
    include_str!("../migrations/1/agents.sql"),
    include_str!("../migrations/1/applications.sql"),
    include_str!("../migrations/1/client_grants.sql"),
    include_str!("../migrations/1/connections.sql"),
    include_str!("../migrations/1/approvals.sql"),
    include_str!("../migrations/1/leases.sql"),
    include_str!("../migrations/1/registry.sql"),
    include_str!("../migrations/1/webhooks.sql"),
    include_str!("../migrations/1/email.sql"),
    include_str!("../migrations/1/audit_log.sql"),
    include_str!("../migrations/1/call_log.sql"),
    include_str!("../migrations/1/tool_uses.sql"),
    include_str!("../migrations/1/tool_vectors.sql"),
)];
const POSTGRES_WORDS: [(&str, &str); 3] =
    [(" BLOB", " BYTEA"), ("COLLATE BINARY", "COLLATE \"C\""), (" WITHOUT ROWID", "")];

/// Held until commit, so that a node which starts at the same time waits and finds the work done.
/// The number spells "toolgate". Neither the wait nor a long migration may time out.
const POSTGRES_LOCK: &str =
    "SET LOCAL statement_timeout = '1h'; SELECT pg_advisory_xact_lock(8390047166163285093)";

pub(crate) const CURRENT_FORMAT: i64 = MIGRATIONS.len() as i64;

/// Applies all that is missing, or nothing.
pub(crate) async fn run(database: &Database) -> Result<(), StoreError> {
    let mut tx = begin_alone(database).await?;
    advance(&mut tx, database.backend, CURRENT_FORMAT).await?;
    Ok(tx.commit().await?)
}

pub(crate) async fn advance(
    tx: &mut AnyConnection,
    backend: Backend,
    format: i64,
) -> Result<(), StoreError> {
    let applied = format_of(tx, backend).await?;
    if applied == 0 {
        sqlx::raw_sql("CREATE TABLE schema_versions (version BIGINT PRIMARY KEY)")
            .execute(&mut *tx)
            .await?;
    }
    for (version, sql) in (1..=format).zip(MIGRATIONS).filter(|(version, _)| *version > applied) {
        sqlx::raw_sql(AssertSqlSafe(translated(sql, backend))).execute(&mut *tx).await?;
        sqlx::query("INSERT INTO schema_versions VALUES ($1)")
            .bind(version)
            .execute(&mut *tx)
            .await?;
    }
    Ok(())
}

/// A transaction that no other starting node runs beside.
pub(crate) async fn begin_alone(database: &Database) -> sqlx::Result<Transaction<'static, Any>> {
    let mut tx = database.begin_write().await?;
    if database.backend == Backend::Postgres {
        sqlx::raw_sql(POSTGRES_LOCK).execute(&mut *tx).await?;
    }
    Ok(tx)
}

/// Zero for an empty database. A format that this version does not know is an error.
pub(crate) async fn format_of(
    connection: &mut AnyConnection,
    backend: Backend,
) -> Result<i64, StoreError> {
    let exists = match backend {
        Backend::Sqlite => "SELECT 1 FROM sqlite_schema WHERE name = 'schema_versions'",
        Backend::Postgres => {
            "SELECT 1 FROM pg_tables WHERE tablename = 'schema_versions' AND schemaname = current_schema"
        }
    };
    if sqlx::query(exists).fetch_optional(&mut *connection).await?.is_none() {
        return Ok(0);
    }
    let found = sqlx::query_scalar("SELECT MAX(version) FROM schema_versions");
    let (found, known) = (found.fetch_one(connection).await?, CURRENT_FORMAT);
    if found > known { Err(StoreError::TooNew { found, known }) } else { Ok(found) }
}

fn translated(sql: &str, backend: Backend) -> String {
    let words = if backend == Backend::Postgres { &POSTGRES_WORDS[..] } else { &[] };
    words.iter().fold(sql.to_owned(), |sql, (sqlite, postgres)| sql.replace(sqlite, postgres))
}
