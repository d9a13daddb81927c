//! The vectors of each server's tools: read from the database, or computed and stored.

use crate::{
    error::{ApiError, Result},
    publisher::Publisher,
};
use parking_lot::Mutex;
use std::{
    collections::{HashMap, HashSet},
    convert::Infallible,
    sync::{Arc, Weak},
};
use tokio::sync::Notify;
use toolgate_embed::Model;
use toolgate_model::{DataPlane, Offer, ServerId, Shelf, Slug, ToolVectors};
use toolgate_store::Store;

/// How many tools' vectors are written in one transaction.
const BATCH: usize = 32;

#[derive(Default)]
pub(super) struct Shelves {
    entries: Mutex<HashMap<ServerId, Entry>>,
    wanted: Notify,
}

#[derive(Clone)]
struct Entry {
    slug: Slug,
    /// Weak, so that an entry lapses with its snapshot, or with its thread.
    offer: Weak<Offer>,
    tools: usize,
    done: usize,
    vectors: Option<ToolVectors>,
}

/// What is embedded of one tool.
struct Texts {
    fingerprint: String,
    texts: Vec<String>,
}

impl Entry {
    fn new(slug: &Slug, offer: &Arc<Offer>) -> Self {
        let (slug, tools) = (slug.clone(), offer.tools.len());
        Self { slug, offer: Arc::downgrade(offer), tools, done: 0, vectors: None }
    }

    fn is_for(&self, offer: &Arc<Offer>) -> bool {
        let held = self.offer.upgrade();
        held.is_some_and(|held| Arc::ptr_eq(&held, offer) || held.tools == offer.tools)
    }
}

impl Shelves {
    /// Whatever is missing is asked for, which is how a thread's servers get their vectors.
    pub fn vectors(&self, shelves: &[Shelf]) -> Option<Vec<ToolVectors>> {
        let mut entries = self.entries.lock();
        let mut find = |&Shelf { server, slug, offer }: &Shelf| {
            match entries.get(server) {
                Some(entry) if entry.is_for(offer) => return entry.vectors.clone(),
                Some(entry) if entry.offer.strong_count() > 0 => {}
                _ => drop(entries.insert(server.clone(), Entry::new(slug, offer))),
            }
            self.wanted.notify_one();
            None
        };
        let found: Vec<_> = shelves.iter().map(&mut find).collect();
        found.into_iter().collect()
    }

    /// How many tools have their vectors and how many there are, and whether all are in use.
    pub fn progress(&self, plane: &dyn DataPlane) -> ((u64, u64), bool) {
        self.take_stock(plane);
        let entries = self.entries.lock();
        let sum = |count: fn(&Entry) -> usize| entries.values().map(count).sum::<usize>() as u64;
        let is_ready = entries.values().all(|entry| entry.vectors.is_some());
        ((sum(|entry| entry.done), sum(|entry| entry.tools)), is_ready)
    }

    fn take_stock(&self, plane: &dyn DataPlane) {
        plane.each_server(&mut |spec, _| {
            let (server, offer) = (&spec.target.server, &spec.definitions);
            let mut entries = self.entries.lock();
            if !entries.get(server).is_some_and(|entry| entry.is_for(offer)) {
                entries.insert(server.clone(), Entry::new(&spec.slug, offer));
                self.wanted.notify_one();
            }
        });
        self.entries.lock().retain(|_, entry| entry.offer.strong_count() > 0);
    }

    /// Smaller servers go first, so that most agents are served soonest.
    fn next(&self) -> Option<(ServerId, Entry)> {
        let entries = self.entries.lock();
        let waiting =
            entries.iter().filter(|(_, it)| it.vectors.is_none() && it.offer.strong_count() > 0);
        waiting.min_by_key(|(_, it)| it.tools).map(|(server, it)| (server.clone(), it.clone()))
    }

    pub async fn keep_up(&self, model: &Model, publisher: &Publisher) -> Result<Infallible> {
        loop {
            self.take_stock(&*publisher.plane);
            match self.next() {
                Some((server, entry)) => self.fill(&server, entry, model, &publisher.store).await?,
                None => tokio::select! {
                    () = self.wanted.notified() => {}
                    () = publisher.servers_changed.notified() => {}
                    () = tokio::time::sleep(super::RETRY) => {}
                },
            }
        }
    }

    async fn fill(&self, id: &ServerId, entry: Entry, model: &Model, store: &Store) -> Result<()> {
        let (offer, model_id) = (entry.offer.clone(), model.id.clone());
        let tools = tokio::task::spawn_blocking(move || texts(&model_id, &entry));
        let tools = tools.await.map_err(ApiError::internal)?;
        // False once the server has changed, or is gone.
        let note = |done, vectors| {
            let mut entries = self.entries.lock();
            let entry = entries.get_mut(id).filter(|entry| entry.offer.ptr_eq(&offer));
            entry.map(|entry| (entry.done, entry.vectors) = (done, vectors)).is_some()
                && offer.strong_count() > 0
        };
        let mut known = store.tool_vectors(id).await?;
        let missing: Vec<_> =
            tools.iter().filter(|it| !known.contains_key(&it.fingerprint)).collect();
        let mut done = tools.len() - missing.len();
        for batch in missing.chunks(BATCH) {
            let mut made = Vec::new();
            for Texts { fingerprint, texts } in batch {
                // A large server takes minutes, which is longer than many a thread lasts.
                if let Some((id, smaller)) = self.next().filter(|(_, it)| it.tools < tools.len()) {
                    Box::pin(self.fill(&id, smaller, model, store)).await?;
                }
                if !note(done + made.len(), None) {
                    return Ok(());
                }
                let vectors = model.embed_in_background(texts.clone()).await;
                let vectors =
                    vectors.map_err(|it| ApiError::invalid("bad_model", it.to_string()))?;
                made.push((&**fingerprint, vectors.concat()));
            }
            store.put_tool_vectors(id, &made).await?;
            done += made.len();
            known.extend(made.into_iter().map(|(key, vectors)| (key.to_owned(), vectors)));
        }
        let vectors = tools.iter().map(|tool| known[&tool.fingerprint].clone()).collect();
        if note(tools.len(), Some(vectors)) {
            let used: HashSet<_> = tools.iter().map(|tool| &tool.fingerprint).collect();
            let stale: Vec<_> = known.into_keys().filter(|key| !used.contains(key)).collect();
            for batch in stale.chunks(BATCH) {
                store.drop_tool_vectors(id, batch).await?;
            }
        }
        Ok(())
    }
}

fn texts(model_id: &str, entry: &Entry) -> Vec<Texts> {
    let Some(offer) = entry.offer.upgrade() else { return Vec::new() };
    let of_tool = |tool| {
        let texts = toolgate_search::tool_texts(entry.slug.as_str(), tool);
        Texts { fingerprint: toolgate_embed::fingerprint(model_id, &texts), texts }
    };
    offer.tools.iter().map(of_tool).collect()
}
