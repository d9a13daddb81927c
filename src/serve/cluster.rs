//! The settings of a node that shares its database.

use crate::cli;
use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use std::{
    env,
    path::{Path, PathBuf},
    time::Duration,
};
use toolgate_model::Secret;

/// For a user without a home folder. Only stdio servers and a downloaded model write there.
const HOMELESS_DATA_DIR: &str = "/var/lib/toolgate";

#[derive(Args)]
pub struct ClusterOptions {
    /// On PostgreSQL, refuse calls once the database has not confirmed the routes for this long
    #[arg(long, env = "TOOLGATE_STALE_AFTER", default_value = "10", value_name = "SECONDS")]
    #[arg(value_parser = value_parser!(u64).range(1..=3600))]
    stale_after: u64,
}

impl ClusterOptions {
    pub fn stale_after(&self) -> Duration {
        Duration::from_secs(self.stale_after)
    }
}

pub fn data_dir(given: Option<&Path>, is_on_postgres: bool) -> Result<PathBuf> {
    let chosen = match given.map_or_else(cli::default_data_dir, |given| Ok(given.into())) {
        Err(_) if is_on_postgres => HOMELESS_DATA_DIR.into(),
        chosen => chosen?,
    };
    Ok(std::path::absolute(chosen)?)
}

/// `given`, or else what is in the file that `TOOLGATE_DATABASE_URL_FILE` names.
pub fn database_url_or_file(given: Option<&str>) -> Result<Option<Secret>> {
    let Some(file) = env::var_os("TOOLGATE_DATABASE_URL_FILE").filter(|it| !it.is_empty()) else {
        return Ok(given.map(Secret::new));
    };
    ensure!(
        given.is_none(),
        "a database URL and TOOLGATE_DATABASE_URL_FILE are both set. Unset one of them"
    );
    Ok(Some(Secret::new(cli::read_file(file.as_ref())?.trim())))
}
