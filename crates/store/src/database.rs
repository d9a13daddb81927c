//! The connection pool.

use crate::{StoreError, migrations, sqlite};
use sqlx::{
    Any, AnyPool, ConnectOptions, Transaction,
    any::{AnyConnectOptions, AnyPoolOptions},
};
use std::{
    fs::File,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};
use tokio::sync::{Semaphore, SemaphorePermit};
use toolgate_model::Secret;
use toolgate_vault::MasterKey;

/// More wait their turn, so that they can't take the connections that calls depend on.
const LOG_READERS: usize = 2;
const LOG_READER_WAIT: Duration = Duration::from_secs(30);
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(5);
const IDLE_TIMEOUT: Duration = Duration::from_secs(60);

const SQLITE_SETUP: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; \
    PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON; PRAGMA busy_timeout = 10000; \
    PRAGMA cache_size = -512; PRAGMA journal_size_limit = 16777216";
/// Compiling a list's query would take longer than running it.
const POSTGRES_SETUP: &str = "SET statement_timeout = '30s'; SET jit = off; \
    SET idle_in_transaction_session_timeout = '30s'; SET client_min_messages = warning";

pub(crate) const POSTGRES_SNAPSHOT: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

#[derive(Clone, Debug)]
pub enum Location {
    /// The data directory, which must exist.
    Sqlite(PathBuf),
    /// A URL, which may hold a password.
    Postgres(Secret),
}

impl Location {
    /// False if connecting would make a new database.
    pub fn may_exist(&self) -> bool {
        !matches!(self, Self::Sqlite(directory) if !directory.join(sqlite::FILE).exists())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Backend {
    Sqlite,
    Postgres,
}

#[derive(Clone)]
pub struct Database {
    pub(crate) pool: AnyPool,
    pub(crate) backend: Backend,
    /// Keeps other processes out of an SQLite directory.
    lock: Option<Arc<File>>,
    log_readers: Arc<Semaphore>,
}

impl Database {
    /// Connects, and brings the schema up to date.
    pub async fn open(location: &Location) -> Result<Self, StoreError> {
        let database = Self::connect(location).await?;
        migrations::run(&database).await?;
        Ok(database)
    }

    /// Connects without touching the schema.
    pub async fn connect(location: &Location) -> Result<Self, StoreError> {
        Self::connect_named(location, None).await
    }

    /// Lets other nodes see that this one can follow a rotation to any of `masters`.
    pub async fn connect_as_node(
        location: &Location,
        masters: &[MasterKey],
    ) -> Result<Self, StoreError> {
        Self::connect_named(location, Some(crate::config::session_name(masters))).await
    }

    async fn connect_named(location: &Location, name: Option<String>) -> Result<Self, StoreError> {
        sqlx::any::install_default_drivers();
        match location {
            Location::Sqlite(directory) => Self::connect_sqlite(directory).await,
            Location::Postgres(url) => Self::connect_postgres(url, name).await,
        }
    }

    /// For reading only: it creates no file, and changes none.
    pub async fn inspect(location: &Location) -> Result<Self, StoreError> {
        let Location::Sqlite(directory) = location else {
            return Self::connect(location).await;
        };
        sqlx::any::install_default_drivers();
        let lock = directory.join(sqlite::LOCK_FILE).exists().then(|| sqlite::lock(directory));
        let lock = lock.transpose()?.map(Arc::new);
        let pool =
            pool(sqlite::untouched_url(directory).parse()?, 1, sqlite::UNTOUCHED_SETUP).await?;
        Ok(Self::new(pool, Backend::Sqlite, lock))
    }

    async fn connect_sqlite(directory: &Path) -> Result<Self, StoreError> {
        let directory = std::path::absolute(directory)?;
        let lock = sqlite::lock(&directory)?;
        sqlite::refuse_newer(&directory).await?;
        // SQLite gives its other files the mode of this one.
        sqlite::private_file(&directory.join(sqlite::FILE))?;
        let pool = pool(sqlite::url(&directory).parse()?, 4, SQLITE_SETUP).await?;
        Ok(Self::new(pool, Backend::Sqlite, Some(Arc::new(lock))))
    }

    async fn connect_postgres(url: &Secret, name: Option<String>) -> Result<Self, StoreError> {
        #[expect(clippy::disallowed_methods, reason = "the URL goes to the database driver")]
        let mut options: AnyConnectOptions =
            url.expose().parse().map_err(|_| StoreError::BadUrl)?;
        if !matches!(options.database_url.scheme(), "postgres" | "postgresql") {
            return Err(StoreError::BadUrl);
        }
        if let Some(name) = name {
            options.database_url.query_pairs_mut().append_pair("application_name", &name);
        }
        match pool(options.clone(), 8, POSTGRES_SETUP).await {
            Ok(pool) => Ok(Self::new(pool, Backend::Postgres, None)),
            Err(sqlx::Error::PoolTimedOut) => {
                // The pool retries a refused connection and then forgets why it failed.
                let attempt = tokio::time::timeout(Duration::from_secs(1), options.connect()).await;
                let cause = attempt.ok().and_then(Result::err);
                Err(StoreError::Unreachable(cause.unwrap_or(sqlx::Error::PoolTimedOut)))
            }
            Err(error) => Err(StoreError::Unreachable(error)),
        }
    }

    fn new(pool: AnyPool, backend: Backend, lock: Option<Arc<File>>) -> Self {
        Self { pool, backend, lock, log_readers: Arc::new(Semaphore::new(LOG_READERS)) }
    }

    /// A turn to query either log.
    pub(crate) async fn log_reader(&self) -> sqlx::Result<SemaphorePermit<'_>> {
        let turn = tokio::time::timeout(LOG_READER_WAIT, self.log_readers.acquire()).await;
        turn.ok().and_then(Result::ok).ok_or(sqlx::Error::PoolTimedOut)
    }

    /// On SQLite it takes the write lock at once: a later upgrade could fail without waiting.
    pub(crate) async fn begin_write(&self) -> sqlx::Result<Transaction<'static, Any>> {
        match self.backend {
            Backend::Sqlite => self.pool.begin_with("BEGIN IMMEDIATE").await,
            Backend::Postgres => self.pool.begin().await,
        }
    }

    /// A transaction whose queries all see one state.
    pub(crate) async fn begin_read(&self) -> sqlx::Result<Transaction<'static, Any>> {
        match self.backend {
            Backend::Sqlite => self.pool.begin().await,
            Backend::Postgres => self.pool.begin_with(POSTGRES_SNAPSHOT).await,
        }
    }

    /// Zero for an empty database.
    pub(crate) async fn format(&self) -> Result<i64, StoreError> {
        migrations::format_of(&mut *self.pool.acquire().await?, self.backend).await
    }

    /// Whether opening it would migrate it.
    pub async fn is_outdated(&self) -> Result<bool, StoreError> {
        Ok(self.format().await? < migrations::CURRENT_FORMAT)
    }

    pub async fn close(&self) {
        self.pool.close().await;
        if let Some(Err(error)) = self.lock.as_deref().map(File::unlock) {
            tracing::warn!(%error, "the data directory stays locked until this process ends");
        }
    }
}

async fn pool(options: AnyConnectOptions, size: u32, setup: &'static str) -> sqlx::Result<AnyPool> {
    let (is_local, pool) = (options.database_url.scheme() == "sqlite", AnyPoolOptions::new());
    let pool = if is_local { pool } else { crate::liveness::checked(pool) };
    pool.min_connections(1)
        .max_connections(size)
        .acquire_timeout(ACQUIRE_TIMEOUT)
        .idle_timeout(IDLE_TIMEOUT)
        .after_connect(move |connection, _| {
            Box::pin(async move { sqlx::raw_sql(setup).execute(connection).await.map(drop) })
        })
        .connect_with(options.disable_statement_logging())
        .await
}
