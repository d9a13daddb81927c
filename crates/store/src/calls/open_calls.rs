//! Calls that were announced and have not ended. Blocks never change, so these wait in a table.

use super::format::{Salt, write_frame};
use super::{run::Run, sql::with_rows};
use futures_util::stream::BoxStream;
use sqlx::AnyConnection;
use std::ops::RangeInclusive;
use toolgate_model::{CallEntry, CallNumber, Outcome};

const ROWS_PER_STATEMENT: usize = 128;

pub struct OpenCall {
    run: Run,
    number: CallNumber,
    team_id: String,
    started_us: i64,
    frame: Vec<u8>,
}

impl OpenCall {
    pub fn new(run: &Run, entry: &CallEntry<'_>) -> Self {
        let mut frame = Vec::new();
        write_frame(&mut frame, entry, Salt::NONE);
        let CallEntry { number, started_us, team_id, .. } = *entry;
        Self { run: run.clone(), number, team_id: team_id.to_owned(), started_us, frame }
    }
}

/// The end of a call whose process stopped before it could write one.
pub fn as_abandoned(entry: CallEntry<'_>) -> CallEntry<'_> {
    CallEntry { outcome: Outcome::Unknown, announced: true, code: "gateway_stopped", ..entry }
}

pub async fn insert(transaction: &mut AnyConnection, calls: &[OpenCall]) -> sqlx::Result<()> {
    for calls in calls.chunks(ROWS_PER_STATEMENT) {
        let sql = "INSERT INTO open_calls (run, number, team_id, started_us, frame) VALUES {rows}
                   ON CONFLICT DO NOTHING";
        let mut query = with_rows(sql, calls.len(), 5).persistent(false);
        for call in calls {
            query = query.bind(call.run.as_str()).bind(call.number.cast_signed());
            query = query.bind(&call.team_id).bind(call.started_us).bind(&call.frame);
        }
        query.execute(&mut *transaction).await?;
    }
    Ok(())
}

pub async fn delete(
    transaction: &mut AnyConnection,
    calls: &[(Run, CallNumber)],
) -> sqlx::Result<()> {
    for calls in calls.chunks(ROWS_PER_STATEMENT) {
        // SQLite uses the index for a list of pairs only when it comes from a SELECT.
        let sql = "DELETE FROM open_calls WHERE (run, number)
                   IN (SELECT column1, column2 FROM (VALUES {rows}) AS ended)";
        let mut query = with_rows(sql, calls.len(), 2).persistent(false);
        for (run, number) in calls {
            query = query.bind(run.as_str()).bind(number.cast_signed());
        }
        query.execute(&mut *transaction).await?;
    }
    Ok(())
}

/// The run and frame of some calls that other runs started before `before_us`.
pub async fn of_other_runs(
    connection: &mut AnyConnection,
    own: &Run,
    before_us: i64,
) -> sqlx::Result<Vec<(String, Vec<u8>)>> {
    let sql = "SELECT run, frame FROM open_calls WHERE run <> $1 AND started_us < $2
               ORDER BY started_us LIMIT 1024";
    sqlx::query_as(sql).bind(own.as_str()).bind(before_us).fetch_all(connection).await
}

/// The run and frame of the calls that started in `times`, newest first: one team's, or all.
pub fn started_in<'a>(
    connection: &'a mut AnyConnection,
    team: Option<&'a str>,
    times: &RangeInclusive<i64>,
) -> BoxStream<'a, sqlx::Result<(String, Vec<u8>)>> {
    let query = sqlx::query_as(match team {
        Some(_) => {
            "SELECT run, frame FROM open_calls
             WHERE team_id = $1 AND started_us BETWEEN $2 AND $3 ORDER BY started_us DESC"
        }
        None => {
            "SELECT run, frame FROM open_calls
             WHERE team_id <> $1 AND started_us BETWEEN $2 AND $3 ORDER BY started_us DESC"
        }
    });
    query.bind(team.unwrap_or_default()).bind(*times.start()).bind(*times.end()).fetch(connection)
}
