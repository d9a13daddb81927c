//! SQL, migrations and the call log. Each query is written once, for SQLite and PostgreSQL.

#[cfg(any(test, feature = "testing"))]
pub mod testing;

mod calls;
mod config;
mod database;
mod error;
mod leases;
mod liveness;
mod migrations;
mod sqlite;

pub use calls::{CallLog, ToolUses};
pub use config::*;
pub use database::{Database, Location};
pub use error::StoreError;

pub(crate) use database::Backend;
