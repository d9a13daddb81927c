//! A team's blocks in the database.
//!
//! A block is *sealed* once it is large or a day old, and is never rewritten after that. The few
//! small blocks after the last sealed one are the *tail*, and are merged as records arrive.

use super::format::{Block, BlockBuilder, Damaged, Fields};
use super::{blocking, sql::with_rows};
use crate::StoreError;
use sqlx::{AnyConnection, Row, any::AnyRow};
use std::ops::RangeInclusive;

/// The most rows that one `append` takes.
pub const NEW_ROWS: usize = 1 << 14;
const SEALED_ROWS: usize = 1 << 13;
/// A quiet team's tail is sealed at this age, so that retention can drop whole blocks.
const SEALED_SPAN_US: i64 = 24 * 3600 * 1_000_000;
/// Merging starts when the tail has this many blocks.
const TAIL_BLOCKS: usize = 16;
/// How many blocks one statement reads.
pub const LOADED_AT_ONCE: usize = 8;
const _: () = assert!(SEALED_ROWS + NEW_ROWS <= Block::MAX_ROWS);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockInfo {
    /// The sequence number of its last record, which also names the block.
    pub last_sequence: i64,
    pub rows: usize,
    pub earliest_us: i64,
    pub latest_us: i64,
}

impl BlockInfo {
    pub fn sequence_of(&self, row: usize) -> i64 {
        self.last_sequence - (self.rows - 1 - row) as i64
    }

    pub fn read(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self {
            last_sequence: row.try_get("last_sequence")?,
            rows: row.try_get::<i64, _>("records")? as usize,
            earliest_us: row.try_get("earliest_us")?,
            latest_us: row.try_get("latest_us")?,
        })
    }
}

/// Gives `new` the team's next sequence numbers. The caller holds the lock on folding.
pub async fn append(
    transaction: &mut AnyConnection,
    team: &str,
    new: BlockBuilder,
) -> Result<(), StoreError> {
    let sql = "INSERT INTO call_sequences (team_id, last_sequence, last_sealed) VALUES ($1, $2, 0)
               ON CONFLICT (team_id) DO UPDATE SET last_sequence = call_sequences.last_sequence + $2
               RETURNING last_sequence, last_sealed";
    let query = sqlx::query_as(sql).bind(team).bind(new.rows() as i64);
    let (last_sequence, last_sealed): (i64, i64) = query.fetch_one(&mut *transaction).await?;
    let mut tail = after(transaction, team, last_sealed, &(0..=i64::MAX)).await?;

    let (_, latest_us) = new.time_range();
    if let [oldest, .., newest] | [oldest @ newest] = tail[..]
        && latest_us - oldest.earliest_us > SEALED_SPAN_US
    {
        merge(transaction, team, &tail, BlockBuilder::default(), newest.last_sequence).await?;
        seal(transaction, team, newest.last_sequence).await?;
        tail.clear();
    }
    if new.rows() + tail.iter().map(|block| block.rows).sum::<usize>() >= SEALED_ROWS {
        merge(transaction, team, &tail, new, last_sequence).await?;
        return Ok(seal(transaction, team, last_sequence).await?);
    }
    let kept = blocks_to_keep(&tail, new.rows());
    merge(transaction, team, &tail[kept..], new, last_sequence).await
}

/// A block is merged only into one at least half as large again, so each record is rewritten a
/// few times at most, and the tail stays short.
fn blocks_to_keep(tail: &[BlockInfo], mut merged_rows: usize) -> usize {
    let mut kept = tail.len();
    while tail.len() >= TAIL_BLOCKS && kept > 0 && tail[kept - 1].rows <= 2 * merged_rows {
        kept -= 1;
        merged_rows += tail[kept].rows;
    }
    kept
}

/// Replaces `older`, which are the team's last blocks, by one block that also has `new`.
async fn merge(
    transaction: &mut AnyConnection,
    team: &str,
    older: &[BlockInfo],
    new: BlockBuilder,
    last_sequence: i64,
) -> Result<(), StoreError> {
    let mut parts = load(transaction, team, older, Fields::ALL).await?;
    if let Some(first) = older.first() {
        for sql in [
            "DELETE FROM call_columns WHERE team_id = $1 AND last_sequence >= $2",
            "DELETE FROM call_blocks WHERE team_id = $1 AND last_sequence >= $2",
        ] {
            sqlx::query(sql)
                .bind(team)
                .bind(first.last_sequence)
                .execute(&mut *transaction)
                .await?;
        }
    }
    let (block, hints, (earliest_us, latest_us)) = blocking(move || {
        let mut whole = new;
        if !parts.is_empty() {
            parts.push(std::mem::take(&mut whole).finish());
            parts.iter().try_for_each(|part| whole.extend(part))?;
        }
        Ok::<_, Damaged>((whole.finish(), whole.hints(), whole.time_range()))
    })
    .await?;

    let sql = "INSERT INTO call_blocks
               (team_id, last_sequence, records, earliest_us, latest_us, hints)
               VALUES ($1, $2, $3, $4, $5, $6)";
    let query = sqlx::query(sql).bind(team).bind(last_sequence).bind(block.rows as i64);
    query.bind(earliest_us).bind(latest_us).bind(hints).execute(&mut *transaction).await?;
    let sql = "INSERT INTO call_columns (team_id, last_sequence, field, data) VALUES {rows}";
    let mut query = with_rows(sql, block.columns.len(), 4);
    for (field, data) in block.columns {
        query = query.bind(team).bind(last_sequence).bind(field).bind(data);
    }
    query.execute(transaction).await?;
    Ok(())
}

async fn seal(transaction: &mut AnyConnection, team: &str, sequence: i64) -> sqlx::Result<()> {
    let sql = "UPDATE call_sequences SET last_sealed = $2 WHERE team_id = $1";
    sqlx::query(sql).bind(team).bind(sequence).execute(transaction).await.map(drop)
}

pub async fn last_sequence(connection: &mut AnyConnection, team: &str) -> sqlx::Result<i64> {
    let sql = "SELECT last_sequence FROM call_sequences WHERE team_id = $1";
    Ok(sqlx::query_scalar(sql).bind(team).fetch_optional(connection).await?.unwrap_or(0))
}

/// The next blocks that overlap `times` and have records after `sequence`, in order.
pub async fn after(
    connection: &mut AnyConnection,
    team: &str,
    sequence: i64,
    times: &RangeInclusive<i64>,
) -> sqlx::Result<Vec<BlockInfo>> {
    // The `+ 0` keeps the planner on the primary key.
    let sql = "SELECT last_sequence, records, earliest_us, latest_us FROM call_blocks
               WHERE team_id = $1 AND last_sequence > $2 AND latest_us + 0 >= $3 AND earliest_us <= $4
               ORDER BY last_sequence LIMIT 256";
    let query = sqlx::query(sql).bind(team).bind(sequence).bind(*times.start()).bind(*times.end());
    query.try_map(|row| BlockInfo::read(&row)).fetch_all(connection).await
}

pub async fn load_one(
    connection: &mut AnyConnection,
    team: &str,
    info: BlockInfo,
    fields: Fields,
) -> sqlx::Result<Block> {
    Ok(load(connection, team, &[info], fields).await?.remove(0))
}

/// Some columns of each of these blocks, in the same order.
pub async fn load(
    connection: &mut AnyConnection,
    team: &str,
    infos: &[BlockInfo],
    fields: Fields,
) -> sqlx::Result<Vec<Block>> {
    let sql = "SELECT last_sequence, field, data FROM call_columns
               WHERE team_id = $1 AND (($2 >> CAST(field AS INTEGER)) & 1) = 1
                 AND last_sequence IN ($3, $4, $5, $6, $7, $8, $9, $10)";
    let empty = |info: &BlockInfo| Block { rows: info.rows, columns: Vec::new() };
    let mut blocks: Vec<Block> = infos.iter().map(empty).collect();
    if fields == Fields::NONE {
        return Ok(blocks);
    }
    for (infos, blocks) in infos.chunks(LOADED_AT_ONCE).zip(blocks.chunks_mut(LOADED_AT_ONCE)) {
        let mut query = sqlx::query_as(sql).bind(team).bind(fields.0);
        // Repeats fill the list, so that one prepared statement serves any number of blocks.
        for info in infos.iter().cycle().take(LOADED_AT_ONCE) {
            query = query.bind(info.last_sequence);
        }
        let columns: Vec<(i64, i64, Vec<u8>)> = query.fetch_all(&mut *connection).await?;
        for (sequence, field, data) in columns {
            if let Some(at) = infos.iter().position(|info| info.last_sequence == sequence) {
                blocks[at].columns.push((field, data));
            }
        }
    }
    Ok(blocks)
}
