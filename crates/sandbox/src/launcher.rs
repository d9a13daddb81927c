//! The gateway's handle for starting servers and cleaning up after them.

use crate::{
    LaunchError, Launched, Outbound, folders::Folders, host::Host, os, plan::Plan, process,
};
use parking_lot::Mutex;
use std::{
    collections::{HashMap, HashSet},
    io,
    path::Path,
    sync::Arc,
    time::Duration,
};
use tokio::{sync::RwLock, task::spawn_blocking, time::timeout};
use toolgate_model::{ConnectionId, LocalCommand, ServerId, TeamId};

/// For the sandbox and the `exec`. How long the server then takes to answer is not our concern.
const START_LIMIT: Duration = Duration::from_secs(30);
/// Longer than the grace that a supervisor gives.
const DISCARD_WAIT: Duration = Duration::from_secs(5);

pub struct Launcher {
    host: Arc<Host>,
    /// Each live process holds its server's lock for reading.
    in_use: Mutex<HashMap<ServerId, Arc<RwLock<()>>>>,
}

impl Launcher {
    /// Also closes this process's memory and environment to other processes of the same user.
    pub fn new(data_dir: &Path) -> io::Result<Self> {
        Self::hiding(data_dir, None)
    }

    /// For a key that no `TOOLGATE_*_FILE` variable names.
    pub fn hiding(data_dir: &Path, key_file: Option<&Path>) -> io::Result<Self> {
        os::hide_memory()?;
        let mut host = Host::current(data_dir)?;
        host.key_files.extend(key_file.map(std::path::absolute).transpose()?);
        Ok(Self { host: Arc::new(host), in_use: Mutex::default() })
    }

    pub fn passing_on(mut self, outbound: Outbound) -> Self {
        Arc::get_mut(&mut self.host).expect("nothing has been launched yet").outbound = outbound;
        self
    }

    /// `guest` is a team other than the server's own, and `connection` is one user's account.
    /// Each gets private folders of its own.
    pub async fn launch(
        &self,
        server: &ServerId,
        guest: Option<&TeamId>,
        connection: Option<&ConnectionId>,
        command: &LocalCommand,
    ) -> Result<Launched, LaunchError> {
        if command.confined {
            os::check_confinement()?;
        }
        let lock = self.in_use.lock().entry(server.clone()).or_default().clone();
        let (host, owned) = (self.host.clone(), command.clone());
        let folders =
            guest.into_iter().fold(Folders::of(&host.data_dir, server), Folders::of_guest);
        let folders = connection.into_iter().fold(folders, Folders::of_connection);
        let start = async {
            let in_use = lock.read_owned().await;
            let planning = spawn_blocking(move || (Plan::new(&host, &folders, &owned), in_use));
            let (plan, in_use) =
                planning.await.map_err(|e| LaunchError::setup("prepare the sandbox")(e.into()))?;
            process::start(&self.host.binary, &plan?, in_use).await
        };
        timeout(START_LIMIT, start).await.unwrap_or_else(|_| {
            let cause = format!("it was not running after {} s", START_LIMIT.as_secs());
            Err(LaunchError::failed(&command.program, cause, "Check the machine's load and disks."))
        })
    }

    /// Deletes the server's private folders, once its dropped processes have stopped writing.
    pub async fn discard_files(&self, server: &ServerId) {
        let lock = self.in_use.lock().remove(server).unwrap_or_default();
        let _unused = timeout(DISCARD_WAIT, lock.write()).await;
        let folders = Folders::of(&self.host.data_dir, server);
        if let Ok(Err(error)) = spawn_blocking(move || folders.remove()).await {
            tracing::warn!(%server, %error, "could not delete a server's private folders");
        }
    }

    pub async fn connections_with_files(&self) -> Vec<ConnectionId> {
        let host = self.host.clone();
        let list = move || Folders::all_of_connections(&host.data_dir).map(|(id, _)| id).collect();
        spawn_blocking(list).await.unwrap_or_default()
    }

    pub async fn discard_connection_files(&self, ended: HashSet<ConnectionId>) {
        let host = self.host.clone();
        let removal = spawn_blocking(move || {
            let all = Folders::all_of_connections(&host.data_dir);
            for (connection, folders) in all.filter(|(id, _)| ended.contains(id)) {
                if let Err(error) = folders.remove() {
                    tracing::warn!(%connection, %error, "could not delete an account's private folders");
                }
            }
        });
        let _ = removal.await;
    }

    /// Deletes the private folders that a team has in published servers.
    pub async fn discard_guest_files(&self, team: &TeamId) {
        let (host, team) = (self.host.clone(), team.clone());
        let removal = spawn_blocking(move || {
            for folders in Folders::all_of_guest(&host.data_dir, &team) {
                if let Err(error) = folders.remove() {
                    tracing::warn!(%team, %error, "could not delete a team's private folders");
                }
            }
        });
        let _ = removal.await;
    }
}
