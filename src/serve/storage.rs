//! The flags that say where an installation's data is.

use super::{
    cluster::{data_dir, database_url_or_file},
    options::is_on_command_line,
};
use anyhow::{Result, bail};
use clap::Args;
use std::path::PathBuf;
use toolgate_model::Secret;
use url::Url;

const DATABASE_VARIABLE: &str = "TOOLGATE_DATABASE_URL";

#[derive(Args)]
pub struct Storage {
    /// Where the database, the master key and the operator token are kept
    #[arg(long, env = "TOOLGATE_DATA_DIR", value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// A PostgreSQL database to use instead of SQLite; with a password, use the variable
    #[arg(long, env = DATABASE_VARIABLE, hide_env_values = true, value_name = "URL")]
    database_url: Option<String>,
}

impl Storage {
    /// The data directory, and PostgreSQL's URL.
    pub fn resolved(&self) -> Result<(PathBuf, Option<Secret>)> {
        let database_url = self.database_url()?;
        Ok((data_dir(self.data_dir.as_deref(), database_url.is_some())?, database_url))
    }

    pub fn database_url(&self) -> Result<Option<Secret>> {
        let Some(text) = self.database_url.as_ref().filter(|text| !text.is_empty()) else {
            return database_url_or_file(None);
        };
        let has_password = Url::parse(text).is_ok_and(|url| {
            url.password().is_some() || url.query_pairs().any(|(key, _)| key.contains("password"))
        });
        if is_on_command_line(text) && has_password {
            bail!(
                "--database-url holds a password, and any process can read a command line, stdio servers too. \
                 Put the URL in {DATABASE_VARIABLE}, or the password in PGPASSWORD"
            );
        }
        database_url_or_file(Some(text))
    }
}
