//! Ended calls in the order of their sequence numbers, for following or exporting the log.

use super::Search;
use crate::StoreError;
use crate::calls::blocks::{self, BlockInfo};
use crate::calls::format::{Damaged, Fields, Number, Rows};
use sqlx::AnyConnection;
use toolgate_model::api::{CallQuery, CallRecord, Page};

pub async fn page(
    snapshot: &mut AnyConnection,
    team: &str,
    search: &Search<'_>,
    after: &str,
) -> Result<Page<CallRecord>, StoreError> {
    let end = blocks::last_sequence(snapshot, team).await?;
    let bad_start =
        || StoreError::BadQuery("`after` must be a record's `sequence`, `0` or `end`".to_owned());
    let mut after = match after {
        CallQuery::END => end,
        _ => after.parse().ok().filter(|after| (0..=end).contains(after)).ok_or_else(bad_start)?,
    };
    let mut items: Vec<CallRecord> = Vec::new();
    while after < end {
        let infos = blocks::after(snapshot, team, after, &search.times).await?;
        let Some(last) = infos.last() else { break };
        for infos in infos.chunks(blocks::LOADED_AT_ONCE) {
            for (info, matches) in search.sift(snapshot, team, infos).await? {
                let block = blocks::load_one(snapshot, team, info, Fields::ALL).await?;
                for record in records(search, &info, &block.read()?, matches, after) {
                    items.push(record?);
                    if items.len() == search.limit {
                        let next_cursor = items.last().and_then(|last| last.sequence.clone());
                        return Ok(Page { items, next_cursor });
                    }
                }
            }
        }
        after = last.last_sequence;
    }
    Ok(Page { items, next_cursor: Some(end.to_string()) })
}

fn records(
    search: &Search<'_>,
    info: &BlockInfo,
    rows: &Rows<'_>,
    matches: Vec<usize>,
    after: i64,
) -> impl Iterator<Item = Result<CallRecord, Damaged>> {
    let is_wanted = move |&row: &usize| {
        let started_us = rows.number(Number::StartedUs, row).cast_signed();
        info.sequence_of(row) > after && search.times.contains(&started_us)
    };
    let record = |row| rows.get(row)?.to_record(Some(info.sequence_of(row)));
    matches.into_iter().filter(is_wanted).map(record)
}
