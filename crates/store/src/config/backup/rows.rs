//! A part of a backup: a table's heading, then the values of its rows. Each is a length of four
//! bytes, all ones for null, and that many bytes.

use super::{
    BackupError,
    schema::{Kind, Table},
};
use crate::config::columns::{Result, text};
use sqlx::{AnyConnection, AssertSqlSafe, Row, any::AnyRow};

const NULL: u32 = u32::MAX;
const VALUES_PER_STATEMENT: usize = 512;

pub(super) fn append(part: &mut Vec<u8>, table: &Table, row: &AnyRow) -> Result<()> {
    if part.is_empty() {
        put(part, Some(table.heading()));
    }
    for (index, (_, kind)) in table.columns.iter().enumerate() {
        match kind {
            Kind::Number => put(part, row.try_get::<Option<i64>, _>(index)?.map(i64::to_be_bytes)),
            Kind::Text => put(part, row.try_get::<Option<&str>, _>(index)?),
            Kind::Bytes => put(part, row.try_get::<Option<Vec<u8>>, _>(index)?),
        }
    }
    Ok(())
}

/// Neither database holds a value of more than 1 GiB.
fn put(part: &mut Vec<u8>, value: Option<impl AsRef<[u8]>>) {
    let value = value.as_ref().map(AsRef::as_ref);
    part.extend(value.map_or(NULL, |bytes| bytes.len() as u32).to_be_bytes());
    part.extend(value.unwrap_or_default());
}

fn values(mut part: &[u8]) -> Option<Vec<Option<&[u8]>>> {
    let mut values = Vec::new();
    while !part.is_empty() {
        let (length, rest) = part.split_first_chunk()?;
        part = rest;
        values.push(match u32::from_be_bytes(*length) {
            NULL => None,
            length => Some(part.split_off(..length as usize)?),
        });
    }
    Some(values)
}

pub(super) async fn insert(tx: &mut AnyConnection, tables: &[Table], part: &[u8]) -> Result<()> {
    let values = values(part).ok_or(BackupError::Damaged)?;
    let (heading, values) = values.split_first().ok_or(BackupError::Damaged)?;
    let table = tables.iter().find(|table| *heading == Some(table.heading().as_bytes()));
    let table = table.ok_or(BackupError::Damaged)?;
    let width = table.columns.len();
    for values in values.chunks(VALUES_PER_STATEMENT.next_multiple_of(width)) {
        let places = crate::calls::places(values.len() / width, width);
        let sql = format!("INSERT INTO {} VALUES {places}", table.heading());
        let mut query = sqlx::query(AssertSqlSafe(sql));
        for (value, (_, kind)) in values.iter().zip(table.columns.iter().cycle()) {
            query = match kind {
                Kind::Number => {
                    let bytes = value.map(<[u8; 8]>::try_from).transpose();
                    query.bind(bytes.map_err(|_| BackupError::Damaged)?.map(i64::from_be_bytes))
                }
                Kind::Text => query.bind(value.map(|it| text(&String::from_utf8_lossy(it)))),
                Kind::Bytes => query.bind(value.map(<[u8]>::to_vec)),
            };
        }
        query.execute(&mut *tx).await?;
    }
    Ok(())
}
