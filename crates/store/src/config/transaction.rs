//! The two handles on a team's data: one reads, and one changes.

use super::{Actor, Bookmark, Event, Step, Store, audit::AuditEntry, columns::*, webhooks::Outbox};
use jiff::Timestamp;
use serde::Serialize;
use sqlx::{Any, AnyConnection, Transaction, any::AnyRow};
use std::ops::{Deref, DerefMut};
use toolgate_model::TeamId;
use toolgate_vault::Signer;

/// Sees one team's rows, and one state of them.
pub struct TeamTx {
    tx: Transaction<'static, Any>,
    pub(super) team: TeamId,
    pub(super) signer: Signer,
    pub(super) outbox: Outbox,
}

/// The only way to write. Dropped without `commit`, it changes nothing.
pub struct Change {
    reader: TeamTx,
    pub(super) actor: Actor,
    previous_hash: Vec<u8>,
    /// Where its transaction began.
    start: Bookmark,
    pub(super) number: i64,
    pub(super) at: Timestamp,
}

impl Store {
    pub async fn read(&self, team: &TeamId) -> Result<TeamTx> {
        Ok(self.team_tx(self.database.begin_read().await?, team))
    }

    pub(super) fn team_tx(&self, tx: Transaction<'static, Any>, team: &TeamId) -> TeamTx {
        TeamTx { tx, team: team.clone(), signer: self.signer.clone(), outbox: self.outbox.clone() }
    }

    /// For rows that are no configuration: it takes no change number, and leaves no audit entry.
    pub(super) async fn write_aside(&self, team: &TeamId) -> Result<TeamTx> {
        Ok(self.team_tx(self.database.begin_write().await?, team))
    }

    /// Takes the lock that changes take, for rows over which the two could otherwise deadlock.
    pub(super) async fn begin_between_changes(&self) -> Result<Transaction<'static, Any>> {
        let mut tx = self.database.begin_write().await?;
        let lock = sqlx::query("UPDATE installation SET change_number = change_number");
        lock.execute(&mut *tx).await?;
        Ok(tx)
    }

    /// Waits for every other change, on any node, to end.
    pub async fn change(&self, team: &TeamId, actor: &Actor) -> Result<Change> {
        Change::begin(self.team_tx(self.database.begin_write().await?, team), actor).await
    }
}

impl TeamTx {
    pub fn team(&self) -> &TeamId {
        &self.team
    }

    /// For work that spans teams, and whose caller is admitted to each.
    pub fn switch_to(&mut self, team: &TeamId) {
        self.team = team.clone();
    }

    pub(super) async fn commit_aside(self) -> Result<()> {
        Ok(self.tx.commit().await?)
    }

    pub(super) fn sql(&mut self) -> &mut AnyConnection {
        &mut self.tx
    }

    /// Runs `sql` with the team as `$1` and `key` as `$2`.
    pub(super) async fn rows(&mut self, sql: &'static str, key: &str) -> Result<Vec<AnyRow>> {
        Ok(sqlx::query(sql).bind(self.team.as_str()).bind(text(key)).fetch_all(self.sql()).await?)
    }

    /// Runs `sql` with the team as `$1`, the cursor as `$2` and the limit as `$3`.
    pub(super) async fn rows_in(
        &mut self,
        window: &Window,
        sql: &'static str,
    ) -> Result<Vec<AnyRow>> {
        let query = sqlx::query(sql).bind(self.team.as_str()).bind(text(&window.after));
        Ok(query.bind(window.rows()).fetch_all(self.sql()).await?)
    }
}

impl Change {
    pub(super) async fn begin(mut reader: TeamTx, actor: &Actor) -> Result<Self> {
        let (number, previous_hash): (i64, Vec<u8>) = sqlx::query_as(
            "UPDATE installation SET change_number = change_number + 1
             RETURNING change_number, audit_head",
        )
        .fetch_one(reader.sql())
        .await?;
        let start = Bookmark { number: number - 1, head: previous_hash.clone() };
        Ok(Self { reader, actor: actor.clone(), previous_hash, start, number, at: now() })
    }

    /// The time that this change's rows carry.
    pub fn at(&self) -> Timestamp {
        self.at
    }

    /// Commits the change together with its audit entry, and returns its number.
    /// Other nodes are not told what it touched, so each reloads everything.
    pub async fn commit(mut self, event: Event) -> Result<i64> {
        self.audit(event).await?;
        self.reader.tx.commit().await?;
        Ok(self.number)
    }

    /// The same, with a note for other nodes of what its transaction touched.
    pub async fn commit_noted(mut self, event: Event, touched: &[impl Serialize]) -> Result<Step> {
        let head = self.audit(event).await?.into();
        let step = Step { from: self.start, to: Bookmark { number: self.number, head } };
        self.reader.note_step(&step, touched).await?;
        self.reader.tx.commit().await?;
        Ok(step)
    }

    /// Writes the audit entry, and begins the next change in the same transaction.
    pub async fn followed(mut self, event: Event) -> Result<Self> {
        self.audit(event).await?;
        Ok(Self { start: self.start, ..Self::begin(self.reader, &self.actor).await? })
    }

    async fn audit(&mut self, event: Event) -> Result<[u8; 32]> {
        let entry = AuditEntry::new(self.number, self.at, &self.team, &self.actor, event);
        entry.append(&mut self.reader.tx, &self.reader.signer, &self.previous_hash).await
    }
}

impl Deref for Change {
    type Target = TeamTx;

    fn deref(&self) -> &TeamTx {
        &self.reader
    }
}

impl DerefMut for Change {
    fn deref_mut(&mut self) -> &mut TeamTx {
        &mut self.reader
    }
}
