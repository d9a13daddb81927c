//! How the store fails.

use std::{io, path::PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("This is a system server, which can't be removed. Disable it instead.")]
    SystemServer,
    #[error("the database failed: {0}")]
    Database(sqlx::Error),
    #[error("{0}")]
    Io(io::Error),
    #[error("{} can't be used: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("the database holds data that can't be read: {0}")]
    Corrupt(String),
    /// What is wrong with a caller's filter or cursor, written for a person.
    #[error("{0}")]
    BadQuery(String),
    #[error("Many new call records are still being read. Try again: it goes on from here.")]
    CatchingUp,
    #[error("the database URL must have the form postgres://USER@HOST:PORT/DATABASE")]
    BadUrl,
    #[error(
        "PostgreSQL can't be reached: {0}. Check the database URL, and give the password in \
         PGPASSWORD or TOOLGATE_DATABASE_URL"
    )]
    Unreachable(sqlx::Error),
    #[error(
        "another Toolgate process is using {}. Stop it, choose another --data-dir, or use \
         PostgreSQL to run several",
        .0.display()
    )]
    InUse(PathBuf),
    #[error(
        "the database was written by a newer version of Toolgate (format {found}; this version \
         knows up to {known}). Upgrade Toolgate; nothing was changed"
    )]
    TooNew { found: i64, known: i64 },
    #[error(
        "the master key is not the one that this database was made with. Restore the original \
         `master-key` file, or give it in TOOLGATE_MASTER_KEY; nothing was changed"
    )]
    WrongMasterKey,
    #[error(transparent)]
    Backup(#[from] crate::BackupError),
}

// Not `#[from]`: the messages hold their causes, which a report would otherwise print twice.
impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error)
    }
}

impl From<io::Error> for StoreError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}
