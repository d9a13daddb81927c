//! The leases of nodes that share PostgreSQL. Times are the database's, so no two clocks meet.

use crate::{Backend, Database};
use sqlx::{AnyPool, Row, any::AnyRow};
use std::{sync::Arc, time::Duration};
use toolgate_model::{Booked, LeaseBook, LeaseHolder, LookupFailed};

const QUERY_TIME: Duration = Duration::from_secs(5);

macro_rules! now {
    () => {
        "(EXTRACT(EPOCH FROM clock_timestamp()) * 1000000)::BIGINT"
    };
}

macro_rules! holders {
    ($rest:literal) => {
        concat!("SELECT id, url, is_draining, ", now!(), " - renewed_at FROM lease_holders ", $rest)
    };
}

struct Leases(AnyPool);

impl Database {
    /// `None` on SQLite, which has one node.
    pub fn leases(&self) -> Option<Arc<dyn LeaseBook>> {
        (self.backend == Backend::Postgres).then(|| Arc::new(Leases(self.pool.clone())) as _)
    }
}

impl LeaseBook for Leases {
    fn enrol<'a>(&'a self, node: &'a str, url: &'a str) -> Booked<'a, ()> {
        let query = sqlx::query(concat!(
            "INSERT INTO lease_holders (id, url, renewed_at) VALUES ($1, $2, ",
            now!(),
            ") ON CONFLICT DO NOTHING"
        ));
        in_time(async move { query.bind(node).bind(url).execute(&self.0).await.map(drop) })
    }

    fn renew<'a>(&'a self, node: &'a str) -> Booked<'a, bool> {
        let query = sqlx::query(concat!(
            "UPDATE lease_holders SET renewed_at = ",
            now!(),
            " WHERE id = $1"
        ));
        in_time(async move { Ok(query.bind(node).execute(&self.0).await?.rows_affected() > 0) })
    }

    fn holders(&self) -> Booked<'_, Vec<LeaseHolder>> {
        in_time(async move {
            sqlx::query(holders!("")).fetch_all(&self.0).await?.iter().map(holder).collect()
        })
    }

    fn evict<'a>(&'a self, node: &'a str, silent_for: Duration) -> Booked<'a, bool> {
        let query = sqlx::query(concat!(
            "DELETE FROM lease_holders WHERE id = $1 AND ($2 = 0 OR renewed_at <= ",
            now!(),
            " - $2)"
        ));
        let query = query.bind(node).bind(silent_for.as_micros() as i64);
        in_time(async move { Ok(query.execute(&self.0).await?.rows_affected() > 0) })
    }

    fn claim<'a>(&'a self, lease: &'a str, node: &'a str) -> Booked<'a, Option<LeaseHolder>> {
        in_time(async move {
            let take = sqlx::query(
                "INSERT INTO leases SELECT $1, id FROM lease_holders
                 WHERE id = $2 AND is_draining = 0 ON CONFLICT DO NOTHING",
            );
            take.bind(lease).bind(node).execute(&self.0).await?;
            let find =
                sqlx::query(holders!("WHERE id = (SELECT holder_id FROM leases WHERE name = $1)"));
            find.bind(lease).fetch_optional(&self.0).await?.as_ref().map(holder).transpose()
        })
    }

    fn release<'a>(&'a self, node: &'a str, leases: &'a [String]) -> Booked<'a, ()> {
        let query = sqlx::query(
            "DELETE FROM leases WHERE holder_id = $1 AND name = ANY(string_to_array($2, ' '))",
        );
        let query = query.bind(node).bind(leases.join(" "));
        in_time(async move { query.execute(&self.0).await.map(drop) })
    }

    fn drain<'a>(&'a self, node: &'a str) -> Booked<'a, ()> {
        let query = sqlx::query(
            "WITH marked AS (UPDATE lease_holders SET is_draining = 1 WHERE id = $1)
             DELETE FROM leases WHERE holder_id = $1",
        );
        in_time(async move { query.bind(node).execute(&self.0).await.map(drop) })
    }
}

fn in_time<'a, T>(query: impl Future<Output = sqlx::Result<T>> + Send + 'a) -> Booked<'a, T> {
    Box::pin(async move {
        let ended = tokio::time::timeout(QUERY_TIME, query).await.map_err(|_| LookupFailed)?;
        ended.map_err(|error| {
            tracing::debug!(%error, "a query about leases failed");
            LookupFailed
        })
    })
}

fn holder(row: &AnyRow) -> sqlx::Result<LeaseHolder> {
    let silent_us = row.try_get::<i64, _>(3)?.max(0).unsigned_abs();
    Ok(LeaseHolder {
        id: row.try_get(0)?,
        url: row.try_get(1)?,
        is_draining: row.try_get::<i64, _>(2)? != 0,
        silent_for: Duration::from_micros(silent_us),
    })
}
