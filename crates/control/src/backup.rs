//! Taking a backup of a running or stopped gateway, and restoring one.

use crate::{
    OpenError,
    data_dir::{self, MASTER_KEY},
    master_key::{MasterKeys, parse},
};
use jiff::Timestamp;
use std::{
    io::{self, Read},
    path::{Path, PathBuf},
};
use toolgate_model::{Secret, TeamId};
use toolgate_store::{Backup, CallLog, Database, Event, Location, Store, local_actor};

/// Where an installation is, or is to be.
pub struct Site {
    pub data_dir: PathBuf,
    /// PostgreSQL's. Without it, the database is SQLite in the data directory.
    pub database_url: Option<Secret>,
}

pub(crate) fn event() -> Event {
    Event::new("backup.create", &TeamId::platform(), "backup")
}

impl Site {
    fn location(&self) -> Location {
        let sqlite = || Location::Sqlite(self.data_dir.clone());
        self.database_url.clone().map_or_else(sqlite, Location::Postgres)
    }

    /// Without a gateway. Returns the id of the master key that the backup needs.
    pub async fn back_up(
        &self,
        write: impl AsyncFnMut(Vec<u8>) -> io::Result<()>,
    ) -> Result<String, OpenError> {
        let (keys, location) = (MasterKeys::find(&self.data_dir)?, self.location());
        if !location.may_exist() {
            return Err(OpenError::NothingToBackUp);
        }
        let database = Database::connect(&location).await?;
        let copy = async {
            if !Store::is_installed(&database).await? {
                return Err(OpenError::NothingToBackUp);
            }
            if database.is_outdated().await? {
                return Err(OpenError::WouldMigrate);
            }
            let store = Store::open(database.clone(), &keys.all()).await?;
            let mut change = store.change(&TeamId::platform(), &local_actor("operator")).await?;
            let key_id = change.master_key_id().await?;
            if store.is_shared() {
                // Nodes may be running, and would reload everything for a change without a note.
                change.commit_noted(event(), &[(); 0]).await?;
            } else {
                change.commit(event()).await?;
            }
            let calls = CallLog::open(&database, &self.data_dir).await?;
            let folded = calls.fold().await;
            calls.close().await;
            folded?;
            store.back_up(write).await?;
            Ok(key_id)
        };
        let copied = copy.await;
        database.close().await;
        copied
    }

    /// Returns when the backup was taken. The key in `key_file` becomes the data directory's,
    /// unless the gateway would find it anyway.
    pub async fn restore(
        &self,
        source: impl Read,
        key_file: Option<&Path>,
    ) -> Result<Timestamp, OpenError> {
        let given = key_file.map(|file| MASTER_KEY.read(file)).transpose()?;
        let (keys, has_key) = (MasterKeys::find(&self.data_dir)?, MASTER_KEY.find(&self.data_dir)?);
        let masters = given.as_ref().map_or_else(|| keys.all(), |text| vec![parse(text)]);
        let backup = Backup::open(source, &masters)?;
        if has_key.is_some() && !keys.all().iter().any(|key| backup.is_under(key)) {
            return Err(OpenError::AnotherMasterKey(self.data_dir.join(MASTER_KEY.file)));
        }
        let (to_store, taken_at) = (given.filter(|_| has_key.is_none()), backup.taken_at());
        if self.database_url.is_none() || to_store.is_some() {
            data_dir::prepare(&self.data_dir)?;
        }
        backup.restore(&self.location()).await?;
        to_store.map(|key| MASTER_KEY.create(&self.data_dir, &key)).transpose()?;
        Ok(taken_at)
    }
}
