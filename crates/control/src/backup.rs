//! Taking a backup of a running or stopped gateway, and restoring one.

use crate::{
    OpenError,
    data_dir::{self, MASTER_KEY},
    master_key::{MasterKeys, parse},
};
use jiff::Timestamp;
use std::{
    fs,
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

    /// Returns when the backup was taken, and the file whose key became the data directory's
    /// because the gateway would have found none. Without `key_file`, the keys that are kept in
    /// this data directory and in `other_dirs` are tried too.
    pub async fn restore(
        &self,
        source: impl Read,
        key_file: Option<&Path>,
        other_dirs: &[PathBuf],
    ) -> Result<(Timestamp, Option<PathBuf>), OpenError> {
        let offered: Vec<(PathBuf, Secret)> = match key_file {
            Some(file) => vec![(file.to_owned(), MASTER_KEY.read(file)?)],
            None => {
                other_dirs.iter().chain([&self.data_dir]).flat_map(|it| kept_keys(it)).collect()
            }
        };
        let (keys, has_key) = (MasterKeys::find(&self.data_dir)?, MASTER_KEY.find(&self.data_dir)?);
        let mut masters: Vec<_> = offered.iter().map(|(_, text)| parse(text)).collect();
        if key_file.is_none() {
            masters.extend(keys.all());
        }
        let backup = Backup::open(source, &masters)?;
        if has_key.is_some() && !keys.all().iter().any(|key| backup.is_under(key)) {
            return Err(OpenError::AnotherMasterKey(self.data_dir.join(MASTER_KEY.file)));
        }
        let given = offered.into_iter().find(|(_, text)| backup.is_under(&parse(text)));
        let (to_store, taken_at) = (given.filter(|_| has_key.is_none()), backup.taken_at());
        if self.database_url.is_none() || to_store.is_some() {
            data_dir::prepare(&self.data_dir)?;
        }
        backup.restore(&self.location()).await?;
        let Some((file, key)) = to_store else { return Ok((taken_at, None)) };
        MASTER_KEY.create(&self.data_dir, &key)?;
        Ok((taken_at, Some(file)))
    }
}

/// A data directory's master key, and those that rotations have retired.
fn kept_keys(directory: &Path) -> Vec<(PathBuf, Secret)> {
    let files = fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
    let named =
        files.filter(|file| file.file_stem() == Some(MASTER_KEY.file.as_ref()) && file.is_file());
    named.filter_map(|file| MASTER_KEY.read(&file).ok().map(|key| (file, key))).collect()
}
