//! Statements that take many rows at once.

use sqlx::{Any, AssertSqlSafe, any::AnyArguments, query::Query};

/// `template` with its `{rows}` replaced by `($1, $2), ($3, $4)` and so on.
pub fn with_rows(
    template: &'static str,
    rows: usize,
    width: usize,
) -> Query<'static, Any, AnyArguments> {
    sqlx::query(AssertSqlSafe(template.replace("{rows}", &places(rows, width))))
}

pub fn places(rows: usize, width: usize) -> String {
    let row = |row: usize| {
        let places: Vec<String> = (1..=width).map(|at| format!("${}", row * width + at)).collect();
        format!("({})", places.join(", "))
    };
    (0..rows).map(row).collect::<Vec<_>>().join(", ")
}
