//! Semantic search: the switch, the model, and the vectors of every server's tools.

mod download;
mod indexing;
mod service;
mod session;
mod source;

use crate::{error::Result, jobs::Jobs, publisher::Publisher};
use download::Downloads;
use session::Session;
use std::{path::Path, sync::Arc, time::Duration};
use tokio::sync::{Mutex, Notify, watch};
use toolgate_egress::Egress;
use toolgate_model::{BoxFuture, Embedder, Meanings, Shelf, api::SemanticSettings};
use toolgate_store::Store;

const RETRY: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(crate) struct Semantic {
    store: Store,
    downloads: Arc<Downloads>,
    /// Replacing it ends its work and frees its memory.
    current: watch::Sender<Arc<Session>>,
    /// Held from reading the settings until they are followed.
    turn: Arc<Mutex<()>>,
}

impl Semantic {
    pub(crate) fn new(store: Store, egress: Arc<Egress>, data_dir: &Path) -> Self {
        Self {
            store,
            downloads: Arc::new(Downloads::new(egress, data_dir)),
            current: watch::Sender::new(Session::new(SemanticSettings::default()).into()),
            turn: Arc::default(),
        }
    }

    pub(crate) fn start(&self, jobs: &Jobs, publisher: Publisher) {
        let (this, changed) = (self.clone(), publisher.settings_changed.clone());
        let follow = move || this.clone().follow_switch(changed.clone());
        jobs.every("reading the switch for semantic search", RETRY, follow);
        let this = self.clone();
        jobs.every("semantic search", RETRY, move || this.clone().work(publisher.clone()));
    }

    async fn follow_switch(self, settings_changed: Arc<Notify>) -> Result<()> {
        loop {
            self.refresh(|_| false).await?;
            settings_changed.notified().await;
        }
    }

    /// Begins a new session if the stored settings are not the current one's, or `is_spent` says so.
    async fn refresh(&self, is_spent: fn(&Session) -> bool) -> Result<Arc<Session>> {
        let _turn = self.turn.lock().await;
        let (settings, session) = (self.store.semantic_search().await?, self.session());
        if settings != session.settings || is_spent(&session) {
            self.current.send_replace(Session::new(settings).into());
        }
        Ok(self.session())
    }

    fn session(&self) -> Arc<Session> {
        self.current.borrow().clone()
    }

    async fn work(self, publisher: Publisher) -> Result<()> {
        let mut current = self.current.subscribe();
        loop {
            let session = current.borrow_and_update().clone();
            let run = async { Box::pin(session.run(&self.downloads, &publisher)).await };
            tokio::select! {
                () = run, if session.settings.enabled => {}
                _ = current.changed() => {}
            }
        }
    }
}

impl Embedder for Semantic {
    fn meanings<'a>(
        &'a self,
        query: &'a str,
        shelves: &'a [Shelf<'a>],
    ) -> BoxFuture<'a, Option<Meanings>> {
        Box::pin(async move { self.session().meanings(query, shelves).await })
    }
}
