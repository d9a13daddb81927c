//! Adds calls up. It reads six columns, of only the blocks whose time range matters.

mod recall;
mod span;
mod sums;
mod tally;

pub use recall::Summaries;

use super::blocks::{self, BlockInfo};
use super::candidates::Candidates;
use super::format::{Damaged, Fields, Label, Number};
use super::{CallLog, blocking, within_limit};
use crate::StoreError;
use jiff::Timestamp;
use recall::Subject;
use span::Span;
use sqlx::AnyConnection;
use std::{collections::BTreeMap, sync::Arc};
use sums::Sums;
use toolgate_model::{
    TeamId,
    api::{CallStats, StatsQuery},
};

/// How many records a request reads at most, and how many are summed up and kept together.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub most_records: usize,
    pub run_records: i64,
}

const USUAL_REACH: Reach = Reach { most_records: 10_000_000, run_records: 1 << 18 };
/// How many blocks are in memory at a time.
const BLOCKS_AT_ONCE: usize = 32;

impl CallLog {
    /// Sees every call that ended before this one, on any node.
    pub async fn stats(&self, team: &TeamId, query: &StatsQuery) -> Result<CallStats, StoreError> {
        self.stats_within(USUAL_REACH, team, query).await
    }

    pub(super) async fn stats_within(
        &self,
        reach: Reach,
        team: &TeamId,
        query: &StatsQuery,
    ) -> Result<CallStats, StoreError> {
        let (folder, span) = (&self.0.folder, Span::of(query)?);
        let filters = [
            (Label::Agent, &query.agent),
            (Label::User, &query.user),
            (Label::Server, &query.server),
            (Label::Tool, &query.tool),
        ];
        let filters = filters.into_iter().filter_map(|(label, it)| Some((label, it.clone()?)));
        let request = Request { team: team.as_str(), span, filters: filters.collect(), reach };
        within_limit(async {
            let _turn = folder.database.log_reader().await?;
            folder.fold().await?;
            let mut snapshot = folder.database.begin_read().await?;
            let stats = request.add_up(&mut snapshot, &self.0.summaries).await;
            snapshot.rollback().await?;
            stats
        })
        .await
    }
}

struct Request<'a> {
    team: &'a str,
    span: Span,
    filters: Vec<(Label, String)>,
    reach: Reach,
}

impl Request<'_> {
    async fn add_up(
        &self,
        snapshot: &mut AnyConnection,
        summaries: &Summaries,
    ) -> Result<CallStats, StoreError> {
        let (infos, counted_since) = self.blocks(snapshot).await?;
        let (runs, others) = self.lasting_runs(infos);
        let mut of_runs = Vec::new();
        for blocks in runs {
            let (team, filters) = (self.team.to_owned(), self.filters.clone());
            let subject = Subject { blocks, team, step_seconds: self.span.step_seconds, filters };
            if let Some(summary) = summaries.recall(&subject) {
                of_runs.push(summary);
                continue;
            }
            let sums = self.read(snapshot, &subject.blocks).await?;
            let summary = Arc::new(blocking(move || sums.summary()).await);
            summaries.keep(subject, summary.clone());
            of_runs.push(summary);
        }
        let mut sums = self.read(snapshot, &others).await?;
        let finish = move || {
            of_runs.iter().for_each(|summary| sums.include(summary));
            sums.finish(counted_since)
        };
        Ok(blocking(finish).await)
    }

    /// The newest that may matter. If there are more, also the time from which none is missing.
    async fn blocks(
        &self,
        snapshot: &mut AnyConnection,
    ) -> Result<(Vec<BlockInfo>, Option<Timestamp>), StoreError> {
        let labels = Vec::from_iter(self.filters.iter().map(|(label, it)| (*label, it.as_str())));
        let mut candidates = Candidates::new(Some(self.team), &labels, self.span.times());
        let (mut infos, mut records) = (Vec::new(), 0);
        while let Some(found) = candidates.next(snapshot).await? {
            for (_, info) in found {
                if records >= self.reach.most_records {
                    let complete = Timestamp::from_microsecond(info.latest_us + 1);
                    return Ok((infos, Some(complete.map_err(|_| Damaged)?)));
                }
                records += info.rows;
                infos.push(info);
            }
        }
        Ok((infos, None))
    }

    /// The long runs of blocks that later requests are likely to have too, and the other blocks.
    fn lasting_runs(&self, infos: Vec<BlockInfo>) -> (Vec<Vec<BlockInfo>>, Vec<BlockInfo>) {
        let (times, length) = (self.span.times(), self.reach.run_records);
        let (mut runs, mut others) = (BTreeMap::<i64, Vec<_>>::new(), Vec::new());
        for info in infos {
            match times.contains(&info.earliest_us) && times.contains(&info.latest_us) {
                true => runs.entry(info.last_sequence / length).or_default().push(info),
                false => others.push(info),
            }
        }
        // The newest may still be growing.
        others.extend(runs.pop_last().into_iter().flat_map(|(_, newest)| newest));
        let records = |run: &Vec<BlockInfo>| run.iter().map(|it| it.rows as i64).sum::<i64>();
        let (long, short): (Vec<_>, Vec<_>) =
            runs.into_values().partition(|run| records(run) >= length / 4);
        others.extend(short.concat());
        (long, others)
    }

    async fn read(
        &self,
        snapshot: &mut AnyConnection,
        infos: &[BlockInfo],
    ) -> Result<Sums, StoreError> {
        let labels = [Label::Outcome, Label::Agent, Label::Server, Label::Tool].into_iter();
        let fields = Fields::of_labels(labels.chain(self.filters.iter().map(|(label, _)| *label)));
        let fields = fields.with(Number::StartedUs).with(Number::DurationUs);
        let mut sums = Sums::new(self.span, self.filters.clone());
        for infos in infos.chunks(BLOCKS_AT_ONCE) {
            let loaded = blocks::load(snapshot, self.team, infos, fields).await?;
            sums = blocking(move || loaded.iter().try_for_each(|it| sums.add(it)).map(|()| sums))
                .await?;
        }
        Ok(sums)
    }
}
