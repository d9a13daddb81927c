//! Keeps connections that have gone silent from holding their places in a pool.

use sqlx::{AnyConnection, Connection, any::AnyPoolOptions};
use std::{io, time::Duration};

const PING_WAIT: Duration = Duration::from_secs(2);

/// The pool's own check before lending waits out the borrower's time, and the one after it for ever.
pub(crate) fn checked(options: AnyPoolOptions) -> AnyPoolOptions {
    options
        .test_before_acquire(false)
        .before_acquire(|connection, _| Box::pin(ping(connection)))
        .after_release(|connection, _| Box::pin(ping(connection)))
}

/// An error makes the pool close it without a goodbye, which could hang too.
async fn ping(connection: &mut AnyConnection) -> sqlx::Result<bool> {
    let answer = tokio::time::timeout(PING_WAIT, connection.ping()).await;
    answer.map_err(io::Error::from)?.map(|()| true)
}
