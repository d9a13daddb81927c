//! A fresh database for each test: on the PostgreSQL server that `TOOLGATE_TEST_DATABASE_URL`
//! names, or else SQLite.

use crate::{Database, Location, config::lasting_tables, migrations, sqlite};
use sqlx::{Any, AnyConnection, AssertSqlSafe, Connection, Decode, Type, any::AnyConnectOptions};
use std::{collections::BTreeMap, path::Path};
use toolgate_model::{Secret, random_text};

pub const CURRENT_FORMAT: i64 = migrations::CURRENT_FORMAT;
const SERVER_VARIABLE: &str = "TOOLGATE_TEST_DATABASE_URL";

/// Dropping it drops the PostgreSQL database.
pub struct TestDatabase {
    postgres: Option<Postgres>,
}

struct Postgres {
    server_url: String,
    name: String,
    url: String,
}

impl TestDatabase {
    pub fn create() -> Self {
        let server_url = std::env::var(SERVER_VARIABLE).ok().filter(|url| !url.is_empty());
        let postgres = server_url.map(|server_url| {
            let name = format!("toolgate_test_{}", random_text::<16>());
            administer(&server_url, format!("CREATE DATABASE {name}"))
                .expect("the test server creates a database");
            let mut url = server_url.parse::<AnyConnectOptions>().expect("a URL").database_url;
            url.set_path(&name);
            Postgres { server_url, name, url: url.into() }
        });
        Self { postgres }
    }

    /// For a test of what only SQLite does.
    pub fn sqlite() -> Self {
        Self { postgres: None }
    }

    /// The value for `TOOLGATE_DATABASE_URL`, or `None` on SQLite.
    pub fn url(&self) -> Option<&str> {
        self.postgres.as_ref().map(|postgres| postgres.url.as_str())
    }

    pub fn location(&self, data_dir: &Path) -> Location {
        match self.url() {
            Some(url) => Location::Postgres(Secret::new(url)),
            None => Location::Sqlite(data_dir.to_owned()),
        }
    }

    /// Runs SQL behind a gateway's back, whether or not it is running.
    pub fn execute(&self, data_dir: &Path, sql: &str) {
        administer(&self.address(data_dir), sql.to_owned()).expect(sql);
    }

    /// The same for a query, of which it returns the first column.
    pub async fn column<T>(&self, data_dir: &Path, sql: &str) -> Vec<T>
    where
        T: for<'r> Decode<'r, Any> + Type<Any> + Send + Unpin,
    {
        sqlx::any::install_default_drivers();
        let mut connection = AnyConnection::connect(&self.address(data_dir)).await.expect(sql);
        let query = sqlx::query_scalar(AssertSqlSafe(sql.to_owned()));
        let column = query.fetch_all(&mut connection).await.expect(sql);
        connection.close().await.expect(sql);
        column
    }

    /// Of each table that a backup of the current format holds.
    pub async fn row_counts(&self, data_dir: &Path) -> BTreeMap<String, i64> {
        let tables = lasting_tables(CURRENT_FORMAT).await.expect("the migrations apply");
        let count = |(at, table): (usize, &String)| format!("SELECT COUNT(*), {at} FROM {table}");
        let names: Vec<_> = tables.into_iter().map(|table| table.name).collect();
        let counts: Vec<_> = names.iter().enumerate().map(count).collect();
        let sql = counts.join(" UNION ALL ") + " ORDER BY 2";
        names.into_iter().zip(self.column(data_dir, &sql).await).collect()
    }

    fn address(&self, data_dir: &Path) -> String {
        self.url().map_or_else(|| sqlite::url(data_dir), str::to_owned)
    }

    pub async fn open(&self, data_dir: &Path) -> Database {
        Database::open(&self.location(data_dir)).await.expect("the test database opens")
    }
}

impl Drop for TestDatabase {
    fn drop(&mut self) {
        if let Some(Postgres { server_url, name, .. }) = &self.postgres
            && let Err(error) = administer(server_url, format!("DROP DATABASE {name} WITH (FORCE)"))
        {
            eprintln!("the test database {name} was left behind: {error}");
        }
    }
}

/// Runs on a thread of its own, so that it works in `Drop` and with or without a runtime.
fn administer(server_url: &str, statement: String) -> sqlx::Result<()> {
    sqlx::any::install_default_drivers();
    let work = async {
        let mut connection = AnyConnection::connect(server_url).await?;
        sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await?;
        connection.close().await
    };
    let run = || tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work);
    std::thread::scope(|scope| scope.spawn(run).join().expect("the statement does not panic"))
}
