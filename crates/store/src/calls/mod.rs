//! The call log. Each entry goes to a journal at once; a background task folds the journal into
//! columnar blocks, and queries read those. `docs/call-log.md` describes the stored form.

mod batch;
mod blocks;
mod candidates;
mod expiry;
mod fold;
mod format;
mod journal;
mod list;
mod open_calls;
mod run;
mod sql;
mod stats;
#[cfg(test)]
mod tests;
mod uses;

pub use uses::ToolUses;

pub(crate) use sql::{places, with_rows};

use crate::{Backend, Database, StoreError};
use fold::{Folder, Source};
use journal::{FileJournal, TableJournal};
use parking_lot::Mutex;
use run::Run;
use std::{mem, path::Path, sync::Arc, time::Duration};
use tokio::{task::JoinSet, time::timeout};
use toolgate_model::api::{CallQuery, CallRecord, Page, TeamCall};
use toolgate_model::{CallEntry, Journal, Receipt, TeamId};

const TRANSACTION_WAIT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct CallLog(Arc<Running>);

struct Running {
    folder: Arc<Folder>,
    /// They end when the last handle on the log or its journal is dropped.
    tasks: Mutex<JoinSet<()>>,
    summaries: stats::Summaries,
}

impl CallLog {
    /// Starts the background tasks. On SQLite, first folds what the previous run left.
    pub async fn open(database: &Database, data_dir: &Path) -> Result<Self, StoreError> {
        let folder = Arc::new(open_folder(database, data_dir).await?);
        let mut tasks = JoinSet::new();
        match &folder.source {
            Source::Files(journal) => {
                folder.fold().await?;
                tasks.spawn(journal.clone().keep());
            }
            Source::Table(journal) => {
                journal.written.notify_one();
                tasks.spawn(journal.clone().keep());
            }
        }
        tasks.spawn(folder.clone().keep());
        Ok(Self::new(folder, tasks))
    }

    fn new(folder: Arc<Folder>, tasks: JoinSet<()>) -> Self {
        Self(Arc::new(Running { folder, tasks: Mutex::new(tasks), summaries: Default::default() }))
    }

    pub fn journal(&self) -> Arc<dyn Journal> {
        self.0.clone()
    }

    /// Sees every entry that was kept before this call, on any node.
    pub async fn list(
        &self,
        team: &TeamId,
        query: &CallQuery,
    ) -> Result<Page<CallRecord>, StoreError> {
        let folder = &self.0.folder;
        within_limit(async {
            let _turn = folder.database.log_reader().await?;
            folder.fold().await?;
            list::list(&folder.database, &folder.run, team, query).await
        })
        .await
    }

    /// The calls of all teams, removed ones too.
    pub async fn list_everywhere(&self, query: &CallQuery) -> Result<Page<TeamCall>, StoreError> {
        let (folder, teams) = (&self.0.folder, self.teams().await?);
        within_limit(async {
            let _turn = folder.database.log_reader().await?;
            list::everywhere(&folder.database, &folder.run, &teams, query).await
        })
        .await
    }

    /// The teams that have had calls, most recently active first. A removed one has no name.
    pub async fn teams(&self) -> Result<Vec<(TeamId, Option<String>)>, StoreError> {
        within_limit(async {
            self.0.folder.fold().await?;
            list::teams(&self.0.folder.database).await
        })
        .await
    }

    /// Stores every entry that was kept before this call, on any node.
    pub async fn fold(&self) -> Result<(), StoreError> {
        self.0.folder.fold().await
    }

    /// Takes no more entries, and stores those it has. Call it before closing the database.
    pub async fn close(&self) {
        let folder = &self.0.folder;
        let mut tasks = mem::take(&mut *self.0.tasks.lock());
        if tasks.is_empty() {
            return;
        }
        match &folder.source {
            Source::Files(journal) => journal.close(),
            Source::Table(journal) => journal.close().await,
        }
        tasks.shutdown().await;
        if let Source::Files(_) = folder.source
            && let Err(error) = folder.fold().await
        {
            tracing::warn!("call records stay in the journal until the next start: {error}");
        }
    }
}

impl Journal for Running {
    fn is_writable(&self) -> bool {
        let writing = match &self.folder.source {
            Source::Files(journal) => &journal.health,
            Source::Table(journal) => &journal.health,
        };
        writing.is_good() && self.folder.health.is_good()
    }

    fn append(&self, entry: &CallEntry<'_>) -> Receipt {
        match &self.folder.source {
            Source::Files(journal) => Receipt::Now(journal.append(entry)),
            Source::Table(journal) => journal.append(entry),
        }
    }
}

impl From<format::Damaged> for StoreError {
    fn from(error: format::Damaged) -> Self {
        Self::Corrupt(error.to_string())
    }
}

async fn open_folder(database: &Database, data_dir: &Path) -> Result<Folder, StoreError> {
    let run = Run::random();
    let source = match database.backend {
        Backend::Sqlite => {
            let path = data_dir.join("journal");
            let (directory, run) = (path.clone(), run.clone());
            let journal = blocking(move || FileJournal::open(directory, run)).await;
            Source::Files(Arc::new(journal.map_err(|cause| StoreError::File { path, cause })?))
        }
        Backend::Postgres => {
            Source::Table(Arc::new(TableJournal::new(database.pool.clone(), run.clone())))
        }
    };
    Ok(Folder::new(database.clone(), source, run))
}

async fn within_limit<T>(
    step: impl Future<Output = Result<T, StoreError>>,
) -> Result<T, StoreError> {
    let late = || std::io::Error::other("the database did not answer within 30 s");
    timeout(TRANSACTION_WAIT, step).await.map_err(|_| late())?
}

/// Runs file I/O or a long computation away from the threads that serve calls.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and is about to drop this task too.
        Err(Err(_)) => std::future::pending().await,
    }
}
