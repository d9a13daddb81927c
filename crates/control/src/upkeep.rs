//! Background work on keys, threads and what connections leave behind.

use crate::{
    error::Result,
    jobs::Jobs,
    publisher::{Publisher, Touched},
};
use serde_json::{Value, json};
use std::time::Duration;
use toolgate_model::{Forgotten, TeamId};
use toolgate_store::{Ended, Event};

const PERIOD: Duration = Duration::from_secs(60);

pub(crate) fn start(jobs: &Jobs, publisher: Publisher) {
    let own = publisher.clone();
    jobs.every("Deleting ended connections' files", PERIOD, move || discard_files(own.clone()));
    jobs.every("Deleting expired keys and threads", PERIOD, move || round(publisher.clone()));
}

/// A connection ends in many ways and on any node, and its home may hold its token.
async fn discard_files(publisher: Publisher) -> Result<()> {
    let (store, plane) = (&publisher.store, &publisher.plane);
    let ended = store.ended_connections(&plane.connections_with_files().await).await?;
    if !ended.is_empty() {
        plane.discard_connections(ended).await;
    }
    Ok(())
}

async fn round(publisher: Publisher) -> Result<()> {
    publisher.record_key_uses().await;
    publisher.store.sweep_authorizations().await?;
    publisher.store.sweep_client_grants().await?;
    publisher.store.sweep_shared_state().await?;
    for team in publisher.store.teams_to_sweep().await? {
        while sweep_some(&publisher, &team).await? {}
    }
    Ok(())
}

/// False if nothing was left.
async fn sweep_some(publisher: &Publisher, team: &TeamId) -> Result<bool> {
    let mut change = publisher.begin_as_system(team).await?;
    let ended = change.sweep().await?;
    if ended.keys.is_empty() && ended.threads == 0 {
        return Ok(false);
    }
    let event = Event::new("application.sweep", team, "expired keys and threads");
    change.commit(event.after(&tally(&ended)), Touched::by(ended)).await?;
    Ok(true)
}

/// For an audit entry.
pub(crate) fn tally(ended: &Ended) -> Value {
    json!({ "deleted_keys": ended.keys.len(), "deleted_threads": ended.threads })
}

impl Touched {
    pub(crate) fn by(ended: Ended) -> Vec<Self> {
        let keys = ended.keys.into_iter().map(Self::Key);
        let users = ended.users.into_iter().map(Forgotten::User).map(Self::Credentials);
        keys.chain(users).chain(ended.seats.into_iter().map(Self::Seat)).collect()
    }
}

impl Publisher {
    /// Writes out which keys this node has seen since the last time.
    pub(crate) async fn record_key_uses(&self) {
        if let Err(error) = self.store.record_key_uses(&self.plane.take_key_uses()).await {
            tracing::warn!(%error, "the last use of some keys was not recorded");
        }
    }
}
