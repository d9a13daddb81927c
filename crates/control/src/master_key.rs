//! Finding the master key, and rotating it.
//!
//! A rotation is one transaction, which wraps the keyring under a key that is already stored
//! safely. A node opens the database with either key, so it may stop at any moment. Stored values
//! are then sealed again, and each start finishes that.

use crate::{
    OpenError,
    data_dir::{MASTER_KEY, NEW_MASTER_KEY, at},
    error::{ApiError, Result},
    jobs::Jobs,
    scope::Scope,
};
use serde_json::json;
use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::Duration,
};
use toolgate_model::{Secret, TeamId, api::MasterKeyView};
use toolgate_store::{Database, Event, Location, Store, StoreError};
use toolgate_vault::{Keyring, MasterKey};

type Opened<T> = std::result::Result<T, OpenError>;

pub(crate) fn parse(text: &Secret) -> MasterKey {
    MasterKey::new(text).expect("its source checked its length")
}

/// The master key and the next one, as this node is given them.
pub(crate) struct MasterKeys {
    directory: PathBuf,
    current: Option<MasterKey>,
    new: Option<MasterKey>,
}

impl MasterKeys {
    pub(crate) fn find(directory: &Path) -> Opened<Self> {
        Ok(Self {
            directory: directory.to_owned(),
            current: MASTER_KEY.find(directory)?.as_ref().map(parse),
            new: NEW_MASTER_KEY.find(directory)?.as_ref().map(parse),
        })
    }

    pub(crate) fn all(&self) -> Vec<MasterKey> {
        self.current.iter().chain(&self.new).cloned().collect()
    }

    /// Makes a master key only for a database that does not depend on one yet.
    pub(crate) async fn unlock(mut self, location: &Location) -> Opened<Store> {
        let database = Database::connect_as_node(location, &self.all()).await?;
        let opened = self.open(&database).await;
        if opened.is_err() {
            database.close().await;
        }
        opened
    }

    async fn open(&mut self, database: &Database) -> Opened<Store> {
        let is_made_up = self.current.is_none() && !Store::is_installed(database).await?;
        if is_made_up {
            MASTER_KEY.create(&self.directory, &MasterKey::generate())?;
        }
        if self.current.is_none() {
            // A node that shares the directory may have made it meanwhile.
            let text = MASTER_KEY.find(&self.directory)?;
            self.current = Some(parse(&text.ok_or(OpenError::MissingMasterKey(self.file()))?));
        }
        let store = match Store::open(database.clone(), &self.all()).await {
            // Another node was first, with a key of its own.
            Err(StoreError::WrongMasterKey) if is_made_up => {
                MASTER_KEY.withdraw(&self.directory)?;
                return Err(OpenError::MissingMasterKey(self.file()));
            }
            opened => opened?,
        };
        self.settle_files(store.keyring())?;
        Ok(store)
    }

    fn file(&self) -> PathBuf {
        self.directory.join(MASTER_KEY.file)
    }

    /// Once the new key is in use, its file takes the place of the old one's.
    fn settle_files(&mut self, keyring: &Keyring) -> Opened<()> {
        let (Some(old), Some(new)) = (&self.current, &self.new) else { return Ok(()) };
        let directory = &self.directory;
        let are_ours = MASTER_KEY.is_own_file(directory) && NEW_MASTER_KEY.is_own_file(directory);
        if !are_ours || !keyring.is_under(new) {
            return Ok(());
        }
        // Earlier backups need the old key, and this may be its only copy.
        let text = MASTER_KEY.find(directory)?.ok_or(OpenError::MissingMasterKey(self.file()))?;
        let kept = directory.join(format!("{}.{}", MASTER_KEY.file, old.id()));
        crate::data_dir::write_new(directory, &kept, &text).map_err(at(&kept))?;
        let replace = || -> io::Result<()> {
            fs::rename(directory.join(NEW_MASTER_KEY.file), self.file())?;
            File::open(directory)?.sync_all()
        };
        replace().map_err(at(&self.file()))?;
        self.current = self.new.take();
        Ok(())
    }

    fn view(&self, id: String) -> MasterKeyView {
        let other =
            |key: &Option<MasterKey>| key.as_ref().map(MasterKey::id).filter(|it| *it != id);
        let (new_id, retired_id) = (other(&self.new), other(&self.current));
        let is_in_file = retired_id.is_none() && MASTER_KEY.is_own_file(&self.directory);
        let file = is_in_file.then(|| self.file().display().to_string());
        MasterKeyView { id, new_id, file, retired_id }
    }
}

impl Scope {
    pub(crate) async fn master_key(&self, store: &Store, data_dir: &Path) -> Result<MasterKeyView> {
        let id = store.read(&TeamId::platform()).await?.master_key_id().await?;
        Ok(MasterKeys::find(data_dir).map_err(unusable)?.view(id))
    }

    /// Asked again after it has succeeded or was interrupted, it finishes the same rotation.
    pub(crate) async fn rotate_master_key(
        &self,
        store: &Store,
        data_dir: &Path,
    ) -> Result<MasterKeyView> {
        let mut keys = MasterKeys::find(data_dir).map_err(unusable)?;
        let mut change = self.change().await?;
        let before = change.master_key_id().await?;
        if !keys.all().iter().any(|key| key.id() == before) {
            return Err(unusable(format!("this node is no longer given the key {before}")));
        }
        let keyring = change.lock_keyring(&keys.all()).await?;
        if keys.new.is_none() && !MASTER_KEY.is_own_file(data_dir) {
            return Err(needs_new_key("The master key is not a file in the data directory"));
        }
        if change.nodes_without(keys.new.as_ref()).await? > 0 {
            return Err(needs_new_key("Another node is running without the new key"));
        }
        let new = match keys.new.take() {
            Some(new) => new,
            None => {
                parse(&NEW_MASTER_KEY.create(data_dir, &MasterKey::generate()).map_err(unusable)?)
            }
        };
        if new.id() == before {
            drop(change);
        } else {
            keyring.rotate(&new);
            change.put_keyring(&keyring, &new).await?;
            let event = Event::new("master_key.rotate", &new.id(), "master key");
            let event = event.before(&json!({"id": before})).after(&json!({"id": new.id()}));
            change.commit(event, Vec::new()).await?;
        }
        store.keyring().rotate(&new);
        let id = keys.new.insert(new).id();
        keys.settle_files(store.keyring()).map_err(ApiError::internal)?;
        let resealed = reseal(store.clone()).await;
        if !store.erase_old_keyring().await.unwrap_or(false) {
            tracing::warn!(
                "the old master key opens the database's file until its next checkpoint"
            );
        }
        resealed.map_err(|_| {
            let message = format!(
                "The master key is now {id}, but some values are still sealed under the old one. \
                 Check the database, and restart a node to finish."
            );
            ApiError::conflict("rotation_unfinished", message)
        })?;
        Ok(keys.view(id))
    }
}

/// For a rotation that was interrupted, and for what a node sealed before it had restarted.
pub(crate) fn finish_rotation(jobs: &Jobs, store: Store) {
    if store.keyring().has_other_keys() {
        jobs.every("Sealing values under the master key", Duration::MAX, move || {
            reseal(store.clone())
        });
    }
}

async fn reseal(store: Store) -> Result<()> {
    let unreadable = store.reseal().await?;
    if unreadable > 0 {
        tracing::warn!(unreadable, "some stored values do not open, and were left as they are");
    }
    Ok(())
}

fn unusable(cause: impl std::fmt::Display) -> ApiError {
    let message = format!("The master key can't be read or replaced: {cause}. Mend that first.");
    ApiError::conflict("master_key_unusable", message)
}

fn needs_new_key(cause: &str) -> ApiError {
    let message = format!(
        "{cause}, so nothing was changed. Make a key with `openssl rand -hex 32`, restart each node \
         in turn with it in TOOLGATE_NEW_MASTER_KEY, and try again."
    );
    ApiError::conflict("new_key_missing", message)
}
