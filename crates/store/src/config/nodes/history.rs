//! What the latest changes touched, for the nodes that did not make them.

use crate::config::{Store, TeamTx, columns::*};
use serde::{Serialize, de::DeserializeOwned};
use sqlx::AnyConnection;

const CHANGES_KEPT: i64 = 10_000;

/// A place in the order of all changes. The audit log's head tells apart two histories that have
/// come to the same number, as they can after a restore or a failover.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bookmark {
    pub(in crate::config) number: i64,
    pub(in crate::config) head: Vec<u8>,
}

/// The places before and after one transaction.
pub struct Step {
    pub from: Bookmark,
    pub to: Bookmark,
}

impl Bookmark {
    pub fn number(&self) -> i64 {
        self.number
    }

    pub(super) async fn latest(connection: &mut AnyConnection) -> Result<Self> {
        let query = sqlx::query_as("SELECT change_number, audit_head FROM installation");
        let (number, head) = query.fetch_one(connection).await?;
        Ok(Self { number, head })
    }
}

impl TeamTx {
    pub(in crate::config) async fn note_step(
        &mut self,
        step: &Step,
        touched: &[impl Serialize],
    ) -> Result<()> {
        let sql = "INSERT INTO recent_changes (number, follows, head, touched)
                   VALUES ($1, $2, $3, $4) ON CONFLICT (number)
                   DO UPDATE SET follows = $2, head = $3, touched = $4";
        let query = sqlx::query(sql).bind(step.to.number).bind(&step.from.head);
        query.bind(&step.to.head).bind(json(&touched)).execute(self.sql()).await?;
        if !touched.is_empty() {
            sqlx::raw_sql("NOTIFY toolgate_changes").execute(self.sql()).await?;
        }
        Ok(())
    }

    pub async fn bookmark(&mut self) -> Result<Bookmark> {
        Bookmark::latest(self.sql()).await
    }

    /// All that was touched over `span`, in order. `None` if that can't be told: its start is no
    /// longer kept or is of another history, or a change left no note that this version can read.
    pub async fn touched_over<T: DeserializeOwned>(
        &mut self,
        span: &Step,
    ) -> Result<Option<Vec<T>>> {
        let query = sqlx::query_as(
            "SELECT number, follows, head, touched FROM recent_changes
             WHERE number > $1 AND number <= $2 ORDER BY number LIMIT $3",
        );
        let query = query.bind(span.from.number).bind(span.to.number).bind(CHANGES_KEPT);
        let rows: Vec<(i64, Vec<u8>, Vec<u8>, String)> = query.fetch_all(self.sql()).await?;
        let (mut reached, mut all) = (span.from.clone(), Vec::new());
        for (number, follows, head, touched) in rows {
            match serde_json::from_str::<Vec<T>>(&touched) {
                Ok(touched) if follows == reached.head => all.extend(touched),
                _ => return Ok(None),
            }
            reached = Bookmark { number, head };
        }
        Ok((reached == span.to).then_some(all))
    }
}

impl Store {
    pub(super) async fn sweep_history(&self) -> Result<()> {
        let sql = "DELETE FROM recent_changes
                   WHERE number <= (SELECT change_number FROM installation) - $1";
        sqlx::query(sql).bind(CHANGES_KEPT).execute(&self.database.pool).await?;
        Ok(())
    }
}
