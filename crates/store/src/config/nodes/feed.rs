//! Hearing of other nodes' changes, on connections that no other work can hold up.

use super::Bookmark;
use crate::config::{Store, TeamTx, columns::*};
use sqlx::{
    Any, AnyPool, Executor,
    pool::PoolConnection,
    postgres::{PgConnectOptions, PgListener, PgPoolOptions},
};
use std::time::Duration;
use tokio::{sync::Notify, time::timeout};
use toolgate_model::TeamId;

/// After this long without a notice, a listener checks that its connection is alive.
const QUIET: Duration = Duration::from_secs(30);

pub struct Feed {
    store: Store,
    pool: AnyPool,
    /// Kept between polls, which saves the pool's checks.
    held: Option<PoolConnection<Any>>,
}

impl Store {
    pub fn feed(&self) -> Feed {
        let shared = &self.database.pool;
        let options = shared.options().clone().min_connections(0).max_connections(1);
        let pool = options.connect_lazy_with((*shared.connect_options()).clone());
        Feed { store: self.clone(), pool, held: None }
    }

    /// Notifies `heard` of each change that touches something. Returns when the connection is lost.
    pub async fn listen(&self, heard: &Notify) -> Result<()> {
        let options = PgConnectOptions::try_from(&*self.database.pool.connect_options())?;
        let pool = PgPoolOptions::new().max_connections(1).connect_lazy_with(options);
        let mut listener = PgListener::connect_with(&pool).await?;
        listener.eager_reconnect(false);
        let Ok(begun) = timeout(QUIET, listener.listen("toolgate_changes")).await else {
            return Ok(());
        };
        begun?;
        loop {
            heard.notify_one();
            let is_alive = match timeout(QUIET, listener.try_recv()).await {
                Ok(notice) => notice?.is_some(),
                Err(_) => matches!(timeout(QUIET, listener.execute("SELECT 1")).await, Ok(Ok(_))),
            };
            if !is_alive {
                return Ok(());
            }
        }
    }
}

impl Feed {
    /// `None` if the database is silent for `limit`.
    pub async fn poll(&mut self, limit: Duration) -> Result<Option<Bookmark>> {
        let mut connection = match self.held.take() {
            Some(connection) => connection,
            None => self.pool.acquire().await?,
        };
        let latest = timeout(limit, Bookmark::latest(&mut connection)).await.ok().transpose();
        match latest {
            Ok(Some(_)) => self.held = Some(connection),
            _ => drop(connection.detach()),
        }
        latest
    }

    pub async fn read(&mut self) -> Result<TeamTx> {
        self.held = None;
        let tx = self.pool.begin_with(crate::database::POSTGRES_SNAPSHOT).await?;
        Ok(self.store.team_tx(tx, &TeamId::platform()))
    }
}
