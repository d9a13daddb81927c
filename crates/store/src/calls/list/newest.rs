//! Calls by the time at which they started, newest first, whether or not they have ended.

use super::Search;
use crate::StoreError;
use crate::calls::blocks::{self, BlockInfo};
use crate::calls::format::{Block, Damaged, Fields, Label, Number, Row, read_frame};
use crate::calls::{candidates::Candidates, open_calls, run::Run};
use futures_util::TryStreamExt;
use sqlx::AnyConnection;
use std::collections::BTreeMap;
use toolgate_model::api::{CallRecord, Page};
use toolgate_model::{CallEntry, Outcome};

/// A call's place in the order. It is the same before and after the call ends, so paging neither
/// repeats nor misses a call that ends between two pages.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    started_us: i64,
    number: u64,
    run: Run,
}

impl Place {
    fn of(row: &Row<'_>) -> Self {
        Self {
            started_us: row.number(Number::StartedUs).cast_signed(),
            number: row.number(Number::Call),
            run: row.label(Label::Run).into(),
        }
    }

    fn from_cursor(cursor: &str) -> Option<Self> {
        let (started_us, rest) = cursor.split_once('-')?;
        let (number, run) = rest.split_once('-')?;
        let (started_us, number) = (started_us.parse().ok()?, number.parse().ok()?);
        Some(Self { started_us, number, run: run.into() })
    }

    fn to_cursor(&self) -> String {
        format!("{}-{}-{}", self.started_us, self.number, self.run.as_str())
    }
}

/// The newest matches so far: one more than a page, which tells whether another page follows.
struct Newest<'a> {
    search: Search<'a>,
    before: Option<Place>,
    found: BTreeMap<Place, (String, CallRecord)>,
}

/// Each call comes with its team's id.
pub async fn page<'a>(
    snapshot: &mut AnyConnection,
    mut search: Search<'a>,
    own_run: &Run,
    cursor: Option<&str>,
) -> Result<Page<(String, CallRecord)>, StoreError> {
    let bad_cursor =
        || StoreError::BadQuery("`cursor` must be the `next_cursor` of a page of calls".to_owned());
    let before = cursor.map(|cursor| Place::from_cursor(cursor).ok_or_else(bad_cursor));
    let before = before.transpose()?;
    if let Some(before) = &before {
        search.times = *search.times.start()..=before.started_us.min(*search.times.end());
    }
    let mut newest = Newest { search, before, found: BTreeMap::new() };
    newest.add_open_calls(snapshot, own_run).await?;
    newest.add_blocks(snapshot).await?;
    let Newest { search, mut found, .. } = newest;
    let mut next_cursor = None;
    if found.len() > search.limit {
        found.pop_first();
        next_cursor = found.keys().next().map(Place::to_cursor);
    }
    Ok(Page { items: found.into_values().rev().collect(), next_cursor })
}

impl Newest<'_> {
    async fn add_open_calls(
        &mut self,
        snapshot: &mut AnyConnection,
        own_run: &Run,
    ) -> Result<(), StoreError> {
        let mut calls = open_calls::started_in(snapshot, self.search.team, &self.search.times);
        while let Some((run, frame)) = calls.try_next().await? {
            let entry = read_frame(&frame)?;
            if self.is_too_old(entry.started_us) {
                break;
            }
            // Whether another node is still alive can't be told from here.
            let outcome = if run == own_run.as_str() { Outcome::Running } else { Outcome::Unknown };
            let row = Row::new(&run, &CallEntry { outcome, ..entry });
            if self.search.labels.iter().all(|&(label, value)| row.label(label) == value) {
                self.add(entry.team_id, row, None)?;
            }
        }
        Ok(())
    }

    async fn add_blocks(&mut self, snapshot: &mut AnyConnection) -> Result<(), StoreError> {
        let labels = self.search.labels.clone();
        let mut candidates = Candidates::new(self.search.team, &labels, self.search.times.clone());
        while !self.is_too_old(candidates.latest_us())
            && let Some(found) = candidates.next(snapshot).await?
        {
            for of_team in found.chunk_by(|one, next| one.0 == next.0) {
                let infos = Vec::from_iter(of_team.iter().map(|(_, info)| *info));
                self.add_blocks_of(snapshot, &of_team[0].0, &infos).await?;
            }
        }
        Ok(())
    }

    async fn add_blocks_of(
        &mut self,
        snapshot: &mut AnyConnection,
        team: &str,
        infos: &[BlockInfo],
    ) -> Result<(), StoreError> {
        for infos in infos.chunks(blocks::LOADED_AT_ONCE) {
            if self.is_too_old(infos[0].latest_us) {
                break;
            }
            for (info, matches) in self.search.sift(snapshot, team, infos).await? {
                if !self.is_too_old(info.latest_us) {
                    let block = blocks::load_one(snapshot, team, info, Fields::ALL).await?;
                    self.add_block(team, &info, &block, &matches)?;
                }
            }
        }
        Ok(())
    }

    fn add_block(
        &mut self,
        team: &str,
        info: &BlockInfo,
        block: &Block,
        matches: &[usize],
    ) -> Result<(), Damaged> {
        let rows = block.read()?;
        let started = |&row: &usize| (rows.number(Number::StartedUs, row).cast_signed(), row);
        let mut matches: Vec<(i64, usize)> = matches.iter().map(started).collect();
        matches.retain(|(started_us, _)| self.search.times.contains(started_us));
        matches.sort();
        for &(started_us, row) in matches.iter().rev() {
            if self.is_too_old(started_us) {
                break;
            }
            self.add(team, rows.get(row)?, Some(info.sequence_of(row)))?;
        }
        Ok(())
    }

    fn is_too_old(&self, started_us: i64) -> bool {
        self.found.len() > self.search.limit
            && self.found.keys().next().is_some_and(|oldest| started_us < oldest.started_us)
    }

    fn add(&mut self, team: &str, row: Row<'_>, sequence: Option<i64>) -> Result<(), Damaged> {
        let place = Place::of(&row);
        if self.before.as_ref().is_none_or(|before| place < *before) {
            self.found.insert(place, (team.to_owned(), row.to_record(sequence)?));
            if self.found.len() > self.search.limit + 1 {
                self.found.pop_first();
            }
        }
        Ok(())
    }
}
