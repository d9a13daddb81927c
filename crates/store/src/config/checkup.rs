//! The facts that `toolgate doctor` judges.

use super::{Store, columns::*};
use crate::{Backend, Database, migrations};
use jiff::{SignedDuration, Timestamp};
use sqlx::{Row, any::AnyRow};

const MOST_NAMED: i64 = 1000;

pub struct DatabaseFacts {
    pub engine: &'static str,
    /// Zero for an empty database.
    pub format: i64,
    /// How far this machine's clock is from PostgreSQL's, at least.
    pub clock_gap: Option<SignedDuration>,
}

impl Database {
    pub async fn facts(&self) -> Result<DatabaseFacts> {
        let mut connection = self.pool.acquire().await?;
        let format = migrations::format_of(&mut connection, self.backend).await?;
        if self.backend == Backend::Sqlite {
            return Ok(DatabaseFacts { engine: "SQLite", format, clock_gap: None });
        }
        let sql = "SELECT CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000000 AS BIGINT) AS at";
        let before = Timestamp::now();
        let theirs = sqlx::query(sql).fetch_one(&mut *connection).await?.time("at")?;
        let nearest = theirs.min(Timestamp::now()).max(before);
        let clock_gap = Some(theirs.duration_since(nearest).abs());
        Ok(DatabaseFacts { engine: "PostgreSQL", format, clock_gap })
    }
}

/// Each gives `team/name`, over all teams.
impl Store {
    pub async fn failing_webhooks(&self) -> Result<Vec<String>> {
        self.named(
            "SELECT t.name AS team, w.name FROM webhooks w JOIN teams t ON t.id = w.team_id \
             WHERE w.state IN ('gone', 'unreachable') OR (w.state = 'enabled' AND w.failures > 0) \
             ORDER BY 1, 2 LIMIT $1",
        )
        .await
    }

    /// A user's own account is that user's to mend.
    pub async fn servers_with_broken_shared_accounts(&self) -> Result<Vec<String>> {
        self.named(
            "SELECT t.name AS team, s.slug AS name FROM servers s JOIN teams t ON t.id = s.team_id \
             WHERE s.enabled = 1 AND EXISTS (SELECT 1 FROM connections c WHERE c.server_id = s.id \
             AND c.owner IN ('shared', 'fallback') AND c.state IN ('failing', 'needs_reconnecting')) \
             ORDER BY 1, 2 LIMIT $1",
        )
        .await
    }

    async fn named(&self, sql: &'static str) -> Result<Vec<String>> {
        let rows = sqlx::query(sql).bind(MOST_NAMED).fetch_all(&self.database.pool).await?;
        let name = |row: &AnyRow| -> Result<String> {
            let (team, name): (&str, &str) = (row.try_get("team")?, row.try_get("name")?);
            Ok(format!("{team}/{name}"))
        };
        rows.iter().map(name).collect()
    }
}
