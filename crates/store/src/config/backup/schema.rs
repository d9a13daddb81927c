//! The tables of a format, as its migrations make them. So no list is kept by hand, and a table
//! that someone else put in the database stays out.

use crate::{Backend, StoreError, config::columns::Result, migrations};
use sqlx::{AnyConnection, Connection};

/// These describe running processes, or are made anew by a restore. The journal is folded before
/// a backup begins.
const TRANSIENT: &[&str] = &[
    "schema_versions",
    "call_journal",
    "call_progress",
    "lease_holders",
    "leases",
    "recent_changes",
    "operator_token",
    "password_guesses",
];

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Number,
    Text,
    Bytes,
}

pub(crate) struct Table {
    pub(crate) name: String,
    pub(super) columns: Vec<(String, Kind)>,
}

impl Table {
    pub(super) fn column_list(&self) -> String {
        let quoted: Vec<_> = self.columns.iter().map(|(name, _)| format!("\"{name}\"")).collect();
        quoted.join(", ")
    }

    /// As `INSERT` takes it. Each part of a backup begins with it.
    pub(super) fn heading(&self) -> String {
        format!("\"{}\" ({})", self.name, self.column_list())
    }
}

/// Each comes after those that it refers to.
pub(crate) async fn lasting_tables(format: i64) -> Result<Vec<Table>> {
    sqlx::any::install_default_drivers();
    let mut model = AnyConnection::connect("sqlite::memory:").await?;
    migrations::advance(&mut model, Backend::Sqlite, format).await?;
    let names = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'";
    let mut waiting: Vec<String> = sqlx::query_scalar(names).fetch_all(&mut model).await?;
    waiting.retain(|name| !TRANSIENT.contains(&name.as_str()));
    let references =
        r#"SELECT s.name, k."table" FROM sqlite_schema s, pragma_foreign_key_list(s.name) k"#;
    let references: Vec<(String, String)> =
        sqlx::query_as(references).fetch_all(&mut model).await?;

    let mut tables = Vec::new();
    while !waiting.is_empty() {
        let is_free = |name: &String| {
            !references.iter().any(|(child, parent)| child == name && waiting.contains(parent))
        };
        let circle = || StoreError::Corrupt("its tables refer to each other in a circle".into());
        let next = waiting.iter().position(is_free).ok_or_else(circle)?;
        tables.push(describe(&mut model, waiting.remove(next)).await?);
    }
    model.close().await?;
    Ok(tables)
}

async fn describe(model: &mut AnyConnection, name: String) -> Result<Table> {
    let query = sqlx::query_as("SELECT name, type FROM pragma_table_info($1) ORDER BY cid");
    let declared: Vec<(String, String)> = query.bind(name.as_str()).fetch_all(model).await?;
    let column = |(column, kind): (String, String)| match kind.as_str() {
        "BIGINT" => Ok((column, Kind::Number)),
        "TEXT" => Ok((column, Kind::Text)),
        "BLOB" => Ok((column, Kind::Bytes)),
        _ => Err(StoreError::Corrupt(format!("a backup can't hold {name}.{column}, a {kind}"))),
    };
    let columns = declared.into_iter().map(column).collect::<Result<_>>()?;
    Ok(Table { name, columns })
}
