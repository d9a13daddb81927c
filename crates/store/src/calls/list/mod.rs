//! Answers a query from one snapshot of the blocks and the open calls.

mod following;
mod newest;

use super::blocks::{self, BlockInfo};
use super::format::{Fields, Label};
use super::run::Run;
use crate::{Database, StoreError};
use jiff::Timestamp;
use sqlx::AnyConnection;
use std::{collections::HashMap, ops::RangeInclusive};
use toolgate_model::TeamId;
use toolgate_model::api::{CallQuery, CallRecord, Page, TeamCall};

pub async fn list(
    database: &Database,
    own_run: &Run,
    team: &TeamId,
    query: &CallQuery,
) -> Result<Page<CallRecord>, StoreError> {
    let search = Search { team: Some(team.as_str()), ..Search::new(query) };
    // Blocks are merged and calls end while a page is read.
    let mut snapshot = database.begin_read().await?;
    let page = match (query.after.as_deref(), query.cursor.as_deref()) {
        (None, cursor) => {
            let page = newest::page(&mut snapshot, search, own_run, cursor).await;
            page.map(|page| page.map(|(_, call)| call))
        }
        (Some(after), None) => following::page(&mut snapshot, team.as_str(), &search, after).await,
        (Some(_), Some(_)) => Err(StoreError::BadQuery(
            "`cursor` pages back and `after` follows the log; give only one".into(),
        )),
    };
    snapshot.rollback().await?;
    page
}

pub async fn everywhere(
    database: &Database,
    own_run: &Run,
    teams: &[(TeamId, Option<String>)],
    query: &CallQuery,
) -> Result<Page<TeamCall>, StoreError> {
    if query.after.is_some() {
        let message = "Each team numbers its own calls, so `after` follows one team's log only.";
        return Err(StoreError::BadQuery(message.into()));
    }
    let names = HashMap::<&str, _>::from_iter(teams.iter().map(|(id, name)| (id.as_str(), name)));
    let (mut snapshot, cursor) = (database.begin_read().await?, query.cursor.as_deref());
    let page = newest::page(&mut snapshot, Search::new(query), own_run, cursor).await;
    snapshot.rollback().await?;
    Ok(page?.map(|(id, call)| {
        let team = names.get(id.as_str()).and_then(|name| (*name).clone());
        TeamCall { team, team_id: id.as_str().into(), call }
    }))
}

pub async fn teams(database: &Database) -> Result<Vec<(TeamId, Option<String>)>, StoreError> {
    let query = sqlx::query_as::<_, (String, Option<String>)>(
        "SELECT known.team_id, teams.name
         FROM (SELECT team_id FROM call_sequences UNION SELECT team_id FROM open_calls) known
         LEFT JOIN teams ON teams.id = known.team_id
         ORDER BY (SELECT MAX(latest_us) FROM call_blocks WHERE team_id = known.team_id) DESC",
    );
    let teams = query.fetch_all(&database.pool).await?;
    Ok(teams.into_iter().map(|(id, name)| (id.as_str().into(), name)).collect())
}

/// In microseconds, as records have it.
pub fn rounded_up(time: Timestamp) -> i64 {
    (time.as_nanosecond() + 999).div_euclid(1000) as i64
}

struct Search<'a> {
    /// `None` for every team.
    team: Option<&'a str>,
    labels: Vec<(Label, &'a str)>,
    /// When a call may have started, in microseconds.
    times: RangeInclusive<i64>,
    limit: usize,
}

impl<'a> Search<'a> {
    fn new(query: &'a CallQuery) -> Self {
        // Those that usually match the fewest calls come first.
        let labels = [
            (Label::Tool, query.tool.as_deref()),
            (Label::Agent, query.agent.as_deref()),
            (Label::User, query.user.as_deref()),
            (Label::AgentId, query.agent_id.as_deref()),
            (Label::Server, query.server.as_deref()),
            (Label::ServerId, query.server_id.as_deref()),
            (Label::Outcome, query.outcome.map(Label::of_outcome)),
        ];
        let since = query.since.map_or(0, rounded_up);
        let until = query.until.map_or(i64::MAX, rounded_up);
        let limit = query.limit.unwrap_or(CallQuery::DEFAULT_LIMIT).clamp(1, CallQuery::MAX_LIMIT);
        Self {
            team: None,
            labels: labels.into_iter().filter_map(|(label, value)| Some((label, value?))).collect(),
            times: since..=until - 1,
            limit: limit as usize,
        }
    }

    /// Those of a few blocks that have rows with the wanted labels, each with those rows. Reads
    /// only the columns of those labels.
    async fn sift(
        &self,
        snapshot: &mut AnyConnection,
        team: &str,
        infos: &[BlockInfo],
    ) -> Result<Vec<(BlockInfo, Vec<usize>)>, StoreError> {
        // Two labels rule out most blocks, so any others are read only for the blocks that remain.
        let (first, others) = self.labels.split_at(self.labels.len().min(2));
        let fields =
            |labels: &[(Label, &str)]| Fields::of_labels(labels.iter().map(|(label, _)| *label));
        let blocks = blocks::load(snapshot, team, infos, fields(first)).await?;
        let mut found = Vec::new();
        for (&info, mut block) in infos.iter().zip(blocks) {
            let mut rows = block.matching(first)?;
            if !rows.is_empty() && !others.is_empty() {
                block
                    .columns
                    .extend(blocks::load_one(snapshot, team, info, fields(others)).await?.columns);
                rows = block.matching(&self.labels)?;
            }
            if !rows.is_empty() {
                found.push((info, rows));
            }
        }
        Ok(found)
    }
}
