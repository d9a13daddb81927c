//! The files of an SQLite database.

use crate::{Backend, StoreError, migrations};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sqlx::{AnyConnection, Connection};
use std::{
    fs::{File, TryLockError},
    io,
    os::unix::{ffi::OsStrExt, fs::OpenOptionsExt},
    path::Path,
};

pub(crate) const FILE: &str = "toolgate.db";
pub(crate) const WAL_FILE: &str = "toolgate.db-wal";
pub(crate) const LOCK_FILE: &str = "lock";
const WAL_HEADER_BYTES: u64 = 32;
/// This keeps the WAL's index in memory.
pub(crate) const UNTOUCHED_SETUP: &str = "PRAGMA locking_mode = EXCLUSIVE";

pub(crate) fn url(directory: &Path) -> String {
    let path = directory.join(FILE);
    format!("sqlite:{}", percent_encode(path.as_os_str().as_bytes(), NON_ALPHANUMERIC))
}

pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> StoreError {
    move |cause| StoreError::File { path: path.to_owned(), cause }
}

pub(crate) fn private_file(path: &Path) -> Result<File, StoreError> {
    File::options().create(true).append(true).mode(0o600).open(path).map_err(at(path))
}

/// Keeps other processes out of the directory for as long as the file is open.
pub(crate) fn lock(directory: &Path) -> Result<File, StoreError> {
    let lock = private_file(&directory.join(LOCK_FILE))?;
    lock.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => StoreError::InUse(directory.to_owned()),
        TryLockError::Error(cause) => at(directory)(cause),
    })?;
    Ok(lock)
}

/// Reads without changing a byte, which even a read-only connection does: it makes or
/// rebuilds the WAL's index. The directory must be locked, because this takes no lock of SQLite's.
pub(crate) fn untouched_url(directory: &Path) -> String {
    let has_wal = directory.join(WAL_FILE).metadata().is_ok_and(|it| it.len() > WAL_HEADER_BYTES);
    let way = if has_wal { "vfs=unix-none" } else { "immutable=true" };
    format!("{}?mode=ro&{way}", url(directory))
}

pub(crate) async fn refuse_newer(directory: &Path) -> Result<(), StoreError> {
    let url = untouched_url(directory);
    // Any other trouble is for the real connection to mend or report.
    let Ok(mut connection) = AnyConnection::connect(&url).await else { return Ok(()) };
    let _ = sqlx::raw_sql(UNTOUCHED_SETUP).execute(&mut connection).await;
    let format = migrations::format_of(&mut connection, Backend::Sqlite).await;
    let _ = connection.close().await;
    match format {
        Err(error @ StoreError::TooNew { .. }) => Err(error),
        _ => Ok(()),
    }
}
