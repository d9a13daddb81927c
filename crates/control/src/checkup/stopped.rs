//! Whether a gateway that is not running could open its database.

use super::{of_database, opens};
use crate::{
    OpenError,
    data_dir::{MASTER_KEY, OPERATOR_TOKEN},
    master_key::MasterKeys,
};
use std::path::Path;
use toolgate_model::{Secret, api::Diagnosis};
use toolgate_store::{Database, Location, Store, StoreError};
use toolgate_vault::MasterKey;

/// Changes nothing, and creates nothing.
pub async fn examine_stopped(data_dir: &Path, database_url: Option<Secret>) -> Vec<Diagnosis> {
    let keys = match OPERATOR_TOKEN.find(data_dir).and_then(|_| MasterKeys::find(data_dir)) {
        Ok(keys) => keys.all(),
        Err(error) => return vec![failed("settings", error)],
    };
    let location =
        database_url.map_or_else(|| Location::Sqlite(data_dir.into()), Location::Postgres);
    if !location.may_exist() {
        return vec![Diagnosis::ok("database", "There is none yet. The first start creates it.")];
    }
    let database = match Database::inspect(&location).await {
        Ok(database) => database,
        Err(StoreError::InUse(_)) => {
            let message = format!("A gateway is running on {}.", data_dir.display());
            return vec![Diagnosis::warning(
                "database",
                message,
                "Set TOOLGATE_URL to its address.",
            )];
        }
        Err(error) => return vec![failed("database", error)],
    };
    let checks = match database.facts().await {
        Ok(facts) => {
            let key = master_key(&database, data_dir, &keys).await;
            of_database(&facts).into_iter().chain(key).collect()
        }
        Err(error) => vec![failed("database", error)],
    };
    database.close().await;
    checks
}

/// `None` for a database that depends on no key yet.
async fn master_key(database: &Database, data_dir: &Path, keys: &[MasterKey]) -> Option<Diagnosis> {
    Some(match Store::check_master_keys(database, keys).await {
        Ok(false) => return None,
        Ok(true) => opens(),
        Err(StoreError::WrongMasterKey) if keys.is_empty() => {
            failed("master_key", OpenError::MissingMasterKey(data_dir.join(MASTER_KEY.file)))
        }
        Err(error) => failed("master_key", error),
    })
}

fn failed(check: &str, error: impl std::fmt::Display) -> Diagnosis {
    Diagnosis::failed(check, format!("It would not start: {error}."))
}
