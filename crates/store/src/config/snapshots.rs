//! What servers advertised: for each, one accepted snapshot and at most one other.

use super::{Change, Store, TeamTx, columns::*, publications::available};
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use toolgate_model::{Assessment, Definitions, Offer, ServerId, SnapshotId, TeamId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SnapshotState {
    Accepted,
    Pending,
    /// Kept so that finding it again flags nothing.
    Rejected,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub id: SnapshotId,
    pub definitions: Definitions,
    pub assessment: Assessment,
}

impl Snapshot {
    /// For a server whose definitions have not been read yet.
    pub fn empty() -> Self {
        let (definitions, assessment) = Default::default();
        Self { id: SnapshotId::random(), definitions, assessment }
    }

    pub fn offer(self) -> Offer {
        Offer::new(self.definitions, &self.assessment)
    }
}

pub(super) fn from_row(row: &AnyRow, id_column: &str) -> Result<Snapshot> {
    Ok(Snapshot {
        id: row.word(id_column)?,
        definitions: row.json("definitions")?,
        assessment: row.json("assessment")?,
    })
}

impl Store {
    /// The servers with a snapshot that was scanned under older rules, or never.
    pub async fn servers_to_rescan(&self, rules_version: u32) -> Result<Vec<(TeamId, ServerId)>> {
        let sql =
            "SELECT DISTINCT s.team_id, s.id FROM snapshots n JOIN servers s ON s.id = n.server_id
                   WHERE n.rules_version < $1 AND (n.rules_version > 0 OR n.tool_count > 0)";
        let rows = sqlx::query(sql).bind(i64::from(rules_version)).fetch_all(&self.database.pool);
        rows.await?.iter().map(|row| Ok((row.word("team_id")?, row.word("id")?))).collect()
    }
}

impl TeamTx {
    pub async fn snapshot(
        &mut self,
        server: &ServerId,
        state: SnapshotState,
    ) -> Result<Option<Snapshot>> {
        // What awaits review is for the server's own team alone.
        let row = sqlx::query(concat!(
            "SELECT n.* FROM snapshots n JOIN servers s ON s.id = n.server_id
             WHERE s.id = $2 AND n.state = $3 AND (s.team_id = $1 OR n.state = 'accepted') AND ",
            available!()
        ))
        .bind(self.team.as_str())
        .bind(server.as_str())
        .bind(word(&state))
        .fetch_optional(self.sql())
        .await?;
        row.map(|row| from_row(&row, "id")).transpose()
    }

    /// For a server that is known to exist.
    pub async fn accepted(&mut self, server: &ServerId) -> Result<Snapshot> {
        let snapshot = self.snapshot(server, SnapshotState::Accepted).await?;
        snapshot.ok_or_else(|| corrupt("state", format!("{server} has no accepted snapshot")))
    }

    /// Of the accepted snapshots of the team's own servers, and maybe of those published to it.
    pub async fn assessments(&mut self, published: bool) -> Result<Vec<(ServerId, Assessment)>> {
        macro_rules! select_assessments {
            ($filter:expr) => {
                concat!(
                    "SELECT s.id, n.assessment FROM servers s
                     JOIN snapshots n ON n.server_id = s.id AND n.state = $2 WHERE ",
                    $filter
                )
            };
        }
        // Two statements, so that the team's own are found by their index.
        let sql = match published {
            true => select_assessments!(available!()),
            false => select_assessments!("s.team_id = $1"),
        };
        let rows = self.rows(sql, &word(&SnapshotState::Accepted)).await?;
        rows.iter().map(|row| Ok((row.word("id")?, row.json("assessment")?))).collect()
    }

    /// The accepted snapshot of one of the team's own servers, then the other, if there is one.
    pub async fn snapshots(&mut self, server: &ServerId) -> Result<Vec<(SnapshotState, Snapshot)>> {
        let sql = "SELECT n.* FROM snapshots n JOIN servers s ON s.id = n.server_id
                   WHERE s.team_id = $1 AND s.id = $2 ORDER BY n.state";
        let rows = self.rows(sql, server.as_str()).await?;
        rows.iter().map(|row| Ok((row.word("state")?, from_row(row, "id")?))).collect()
    }
}

impl Change {
    /// Replaces the snapshot that is in `state`, and any that is not accepted.
    pub async fn put_snapshot(
        &mut self,
        server: &ServerId,
        state: SnapshotState,
        snapshot: &Snapshot,
    ) -> Result<()> {
        self.drop_unaccepted(server).await?;
        sqlx::query(
            "INSERT INTO snapshots (id, server_id, state, tool_count, created_at, definitions)
             VALUES ($3, (SELECT id FROM servers WHERE team_id = $1 AND id = $2), $4, $5, $6, $7)
             ON CONFLICT (server_id, state) DO UPDATE SET id = $3, tool_count = $5,
                 created_at = $6, definitions = $7",
        )
        .bind(self.team.as_str())
        .bind(server.as_str())
        .bind(snapshot.id.as_str())
        .bind(word(&state))
        .bind(snapshot.definitions.tools.len() as i64)
        .bind(self.at.as_microsecond())
        .bind(json(&snapshot.definitions))
        .execute(self.sql())
        .await?;
        self.put_assessment(snapshot).await
    }

    pub async fn put_assessment(&mut self, snapshot: &Snapshot) -> Result<()> {
        sqlx::query(
            "UPDATE snapshots SET assessment = $3, scan = $4, rules_version = $5 WHERE id = $2
             AND EXISTS (SELECT 1 FROM servers s WHERE s.id = server_id AND s.team_id = $1)",
        )
        .bind(self.team.as_str())
        .bind(snapshot.id.as_str())
        .bind(json(&snapshot.assessment))
        .bind(json(&snapshot.assessment.summary()))
        .bind(i64::from(snapshot.assessment.rules_version))
        .execute(self.sql())
        .await?;
        Ok(())
    }

    pub async fn drop_unaccepted(&mut self, server: &ServerId) -> Result<()> {
        let sql = "DELETE FROM snapshots WHERE state <> 'accepted'
                   AND server_id = (SELECT id FROM servers WHERE team_id = $1 AND id = $2)";
        self.rows(sql, server.as_str()).await.map(drop)
    }
}
