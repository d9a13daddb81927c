//! Walks back through the blocks that may hold what a query asks for.

use super::blocks::BlockInfo;
use super::format::{Label, may_have};
use sqlx::{AnyConnection, Row};
use std::ops::RangeInclusive;

/// Most pages are filled by the first few blocks.
const FIRST_READ: i64 = 16;
const LATER_READS: i64 = 256;

macro_rules! select_blocks {
    ($position:literal) => {
        concat!(
            "SELECT team_id, last_sequence, records, earliest_us, latest_us,
                 CASE WHEN $7 = 1 THEN hints END AS hints
             FROM call_blocks WHERE latest_us >= $4 AND earliest_us <= $5 AND ",
            $position,
            " LIMIT $6"
        )
    };
}

const OF_ONE_TEAM: &str = select_blocks!(
    "team_id = $1 AND (latest_us, last_sequence) < ($2, $3)
     ORDER BY latest_us DESC, last_sequence DESC"
);
const OF_ALL_TEAMS: &str = select_blocks!(
    "(latest_us, team_id, last_sequence) < ($2, $1, $3)
     ORDER BY latest_us DESC, team_id DESC, last_sequence DESC"
);

pub struct Candidates<'a> {
    team: Option<&'a str>,
    labels: &'a [(Label, &'a str)],
    times: RangeInclusive<i64>,
    previous: Option<(String, BlockInfo)>,
    is_done: bool,
}

impl<'a> Candidates<'a> {
    /// `None` stands for every team.
    pub fn new(
        team: Option<&'a str>,
        labels: &'a [(Label, &'a str)],
        times: RangeInclusive<i64>,
    ) -> Self {
        Self { team, labels, times, previous: None, is_done: false }
    }

    /// No block that is still to come has a later call than this.
    pub fn latest_us(&self) -> i64 {
        self.previous.as_ref().map_or(i64::MAX, |(_, info)| info.latest_us)
    }

    /// Some more with their teams, by their latest call from new to old. There may be none yet.
    pub async fn next(
        &mut self,
        connection: &mut AnyConnection,
    ) -> sqlx::Result<Option<Vec<(String, BlockInfo)>>> {
        if self.is_done {
            return Ok(None);
        }
        let (team, sequence, limit) = match &self.previous {
            Some((team, info)) => (team.as_str(), info.last_sequence, LATER_READS),
            None => (self.team.unwrap_or_default(), i64::MAX, FIRST_READ),
        };
        let query = sqlx::query(if self.team.is_some() { OF_ONE_TEAM } else { OF_ALL_TEAMS });
        let query = query.bind(team).bind(self.latest_us()).bind(sequence);
        let query = query.bind(*self.times.start()).bind(*self.times.end()).bind(limit);
        let rows = query.bind(i64::from(!self.labels.is_empty())).fetch_all(connection).await?;
        self.is_done = rows.len() < limit as usize;
        let mut found = Vec::new();
        for row in rows {
            let block = (row.try_get("team_id")?, BlockInfo::read(&row)?);
            let hints: Option<&[u8]> = row.try_get("hints")?;
            if hints.is_none_or(|hints| may_have(hints, self.labels)) {
                found.push(block.clone());
            }
            self.previous = Some(block);
        }
        Ok(Some(found))
    }
}
