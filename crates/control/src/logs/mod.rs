//! Reading and exporting the audit log and the call log.

mod export;
mod format;
mod retention;

pub(crate) use export::Export;

use crate::{
    error::{ApiError, Result},
    jobs::Jobs,
    slots::{Slot, Slots},
};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use std::sync::Arc;
use tokio::sync::Notify;
use toolgate_model::{
    AgentId, TeamId,
    api::{
        AuditQuery, AuditRecord, CallQuery, CallRecord, CallStats, ChainHead, ExportFormat, Page,
        StatsQuery, TeamCall, Verification, VerifyQuery,
    },
};
use toolgate_store::{CallLog, Store, ToolUses};

/// It does not know who asks: a route passes its scope's team, or is for platform admins.
#[derive(Clone)]
pub(crate) struct Logs {
    store: Store,
    calls: CallLog,
    exports: Slots,
    backups: Slots,
    retention: Arc<Notify>,
}

impl Logs {
    pub(crate) fn start(jobs: &Jobs, store: Store, calls: CallLog) -> Self {
        let retention = retention::start(jobs, store.clone(), calls.clone());
        Self {
            store,
            calls,
            exports: Slots::for_exports(),
            backups: Slots::for_backups(),
            retention,
        }
    }

    /// In the background, and without waiting for the hour.
    pub(crate) fn drop_expired(&self) {
        self.retention.notify_one();
    }

    pub(crate) fn of_team(&self, team: &TeamId) -> TeamLogs {
        TeamLogs { logs: self.clone(), team: team.clone() }
    }

    pub(crate) async fn audit(&self, query: &AuditQuery) -> Result<Page<AuditRecord>> {
        Ok(self.store.audit(None, query).await?)
    }

    pub(crate) async fn calls(&self, query: &CallQuery) -> Result<Page<TeamCall>> {
        Ok(self.calls.list_everywhere(query).await?)
    }

    pub(crate) async fn head(&self) -> Result<ChainHead> {
        let message = "The chain's stored head is not that of its newest entry. Run `toolgate \
                       audit verify` to see what was changed.";
        let head = self.store.audit_head().await?;
        Ok(ChainHead { head: head.ok_or_else(|| ApiError::conflict("audit_broken", message))? })
    }

    pub(crate) async fn verify(&self, query: &VerifyQuery) -> Result<Verification> {
        Ok(self.store.verify_audit(query).await?)
    }

    pub(crate) async fn export_audit(
        &self,
        query: AuditQuery,
        format: ExportFormat,
    ) -> Result<Export> {
        Export::start(self.exports.take(None)?, format, self.audit_pages(None, query)).await
    }

    /// Team by team: merging them by time would read every team's blocks for every page.
    pub(crate) async fn export_calls(
        &self,
        query: CallQuery,
        format: ExportFormat,
    ) -> Result<Export> {
        let (slot, logs) = (self.exports.take(None)?, self.clone());
        let pages = stream::iter(self.calls.teams().await?).flat_map(move |(id, team)| {
            logs.call_pages(id.clone(), query.clone()).map_ok(move |calls| {
                let named = |call| TeamCall { team: team.clone(), team_id: id.clone(), call };
                calls.into_iter().map(named).collect()
            })
        });
        Export::start(slot, format, pages).await
    }

    pub(crate) fn backup_slot(&self) -> Result<Slot> {
        self.backups.take(None)
    }

    pub(crate) async fn back_up(&self, slot: Slot) -> Result<Export> {
        self.calls.fold().await?;
        Export::of_backup(slot, self.store.clone()).map_err(ApiError::internal)
    }

    fn audit_pages(
        &self,
        team: Option<TeamId>,
        query: AuditQuery,
    ) -> impl Stream<Item = Result<Vec<AuditRecord>>> + use<> {
        let store = self.store.clone();
        pages(move |cursor| {
            let query = AuditQuery { cursor, limit: Some(CallQuery::MAX_LIMIT), ..query.clone() };
            let (store, team) = (store.clone(), team.clone());
            async move { Ok(store.audit(team.as_ref(), &query).await?) }
        })
    }

    fn call_pages(
        &self,
        team: TeamId,
        query: CallQuery,
    ) -> impl Stream<Item = Result<Vec<CallRecord>>> + use<> {
        let calls = self.calls.clone();
        pages(move |cursor| {
            let query = CallQuery { cursor, limit: Some(CallQuery::MAX_LIMIT), ..query.clone() };
            let (calls, team) = (calls.clone(), team.clone());
            async move { Ok(calls.list(&team, &query).await?) }
        })
    }
}

pub(crate) struct TeamLogs {
    logs: Logs,
    team: TeamId,
}

impl TeamLogs {
    pub(crate) async fn stats(&self, query: &StatsQuery) -> Result<CallStats> {
        Ok(self.logs.calls.stats(&self.team, query).await?)
    }

    pub(crate) async fn tool_uses(&self, agents: &[AgentId]) -> Result<ToolUses> {
        Ok(self.logs.calls.tool_uses(&self.team, agents).await?)
    }

    pub(crate) async fn calls(&self, query: &CallQuery) -> Result<Page<CallRecord>> {
        Ok(self.logs.calls.list(&self.team, query).await?)
    }

    pub(crate) async fn audit(&self, query: &AuditQuery) -> Result<Page<AuditRecord>> {
        Ok(self.logs.store.audit(Some(&self.team), query).await?)
    }

    pub(crate) async fn export_audit(
        self,
        query: AuditQuery,
        format: ExportFormat,
    ) -> Result<Export> {
        let slot = self.logs.exports.take(Some(&self.team))?;
        Export::start(slot, format, self.logs.audit_pages(Some(self.team), query)).await
    }

    pub(crate) async fn export_calls(
        self,
        query: CallQuery,
        format: ExportFormat,
    ) -> Result<Export> {
        let slot = self.logs.exports.take(Some(&self.team))?;
        Export::start(slot, format, self.logs.call_pages(self.team, query)).await
    }
}

/// Each page is a query of its own, so a slow reader holds no connection or snapshot.
fn pages<T, Read: Future<Output = Result<Page<T>>>>(
    read: impl Fn(Option<String>) -> Read,
) -> impl Stream<Item = Result<Vec<T>>> {
    stream::try_unfold(Some(None), move |cursor: Option<Option<String>>| {
        let page = cursor.map(&read);
        async move {
            let Some(page) = page else { return Ok(None) };
            let Page { items, next_cursor } = page.await?;
            Ok(Some((items, next_cursor.map(Some))))
        }
    })
}
