//! Commits changes, and hands them to the data plane in the same order.

mod batch;
mod follow;
mod progress;
mod routes;

pub(crate) use batch::Batch;
pub(crate) use progress::{CATCH_UP_WAIT, Progress};

use crate::{
    error::{ApiError, Result},
    silence::Silences,
};
use http::StatusCode;
use serde::{Deserialize, Serialize};
use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
    time::{Duration, Instant},
};
use tokio::sync::{Mutex, Notify, OwnedMutexGuard};
use toolgate_model::{
    AgentId, BoxFuture, DataPlane, Forgotten, KeyDigest, Seat, ServerId, TeamId, TemplateId,
};
use toolgate_store::{Actor, Change, Event, Step, Store};
use toolgate_vault::Keyring;

const TURN_TIMEOUT: Duration = Duration::from_secs(30);
const CATCH_UP_PAUSE: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(crate) struct Publisher {
    pub(crate) store: Store,
    pub(crate) keyring: Arc<Keyring>,
    pub(crate) plane: Arc<dyn DataPlane>,
    /// `None` where no other node can share the database.
    pub(crate) progress: Option<Arc<Progress>>,
    pub(crate) silences: Silences,
    /// Told when a server or the settings have changed.
    pub(crate) reconfigured: Arc<Notify>,
    /// The same, for the job that computes vectors.
    pub(crate) servers_changed: Arc<Notify>,
    pub(crate) settings_changed: Arc<Notify>,
    /// Servers that showed a sign of change which the database does not have yet.
    pub(crate) unnoted_signs: Arc<Mutex<Vec<ServerId>>>,
    /// Held from a change's first query until the data plane has it.
    turn: Arc<Mutex<()>>,
}

/// What a change may have altered for callers. Other nodes read it from the database.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Touched {
    Server(ServerId),
    /// The system server, when a change of any team has just installed it.
    EmailServer,
    Agent(AgentId),
    /// All of the team's.
    Agents,
    /// All of the team's agents on this template.
    AgentsOn(TemplateId),
    Key(KeyDigest),
    Settings,
    Seat(Seat),
    Credentials(Forgotten),
    /// Other nodes delete its files too.
    RemovedServer(ServerId),
    RemovedTeam(TeamId),
}

type TouchedByTeam = Vec<(TeamId, Vec<Touched>)>;

/// A change in progress.
pub(crate) struct Mutation {
    change: Change,
    publisher: Publisher,
    actor: Actor,
    turn: OwnedMutexGuard<()>,
    /// Set while it is a step of that batch.
    batch: Option<Batch>,
    afterwards: Vec<BoxFuture<'static, ()>>,
}

impl Publisher {
    pub(crate) async fn start(
        store: Store,
        keyring: Arc<Keyring>,
        plane: Arc<dyn DataPlane>,
        progress: Option<Arc<Progress>>,
        silences: Silences,
    ) -> std::result::Result<Self, toolgate_store::StoreError> {
        let publisher = Self {
            store,
            keyring,
            plane,
            progress,
            silences,
            reconfigured: Arc::default(),
            servers_changed: Arc::default(),
            settings_changed: Arc::default(),
            unnoted_signs: Arc::default(),
            turn: Arc::default(),
        };
        let as_of = Instant::now();
        let mut tx = publisher.store.read(&TeamId::platform()).await?;
        let routes = publisher.all_routes(&mut tx).await?;
        match &publisher.progress {
            Some(progress) => {
                let step = Step { from: progress.applied(), to: tx.bookmark().await? };
                progress.advance(&*publisher.plane, step, routes, as_of);
            }
            None => publisher.plane.apply(routes),
        }
        Ok(publisher)
    }

    pub(crate) async fn begin(&self, team: &TeamId, actor: &Actor) -> Result<Mutation> {
        let turn = tokio::time::timeout(TURN_TIMEOUT, self.turn.clone().lock_owned()).await;
        let turn = turn.map_err(|_| {
            let message = "Other changes held this one up for 30 seconds. Try again.";
            ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "busy", message)
        })?;
        let change = self.store.change(team, actor).await?;
        Ok(Mutation {
            change,
            publisher: self.clone(),
            actor: actor.clone(),
            turn,
            batch: None,
            afterwards: Vec::new(),
        })
    }

    /// For background work.
    pub(crate) async fn begin_as_system(&self, team: &TeamId) -> Result<Mutation> {
        self.begin(team, &Actor { name: "system".into(), source: String::new() }).await
    }

    fn wake_jobs<'a>(&self, touched: impl Iterator<Item = &'a Touched>) {
        for each in touched {
            match each {
                Touched::Settings => self.settings_changed.notify_one(),
                Touched::Server(_) | Touched::RemovedServer(_) => {}
                _ => continue,
            }
            self.reconfigured.notify_one();
            self.servers_changed.notify_one();
        }
    }

    /// Where no other node can have changed anything.
    async fn commit_alone(
        &self,
        change: Change,
        event: Event,
        actor: Actor,
        touched: &TouchedByTeam,
    ) -> Result<()> {
        if let Err(error) = change.commit(event).await {
            let (publisher, touched) = (self.clone(), touched.clone());
            tokio::spawn(async move {
                for (team, touched) in touched {
                    publisher.clone().catch_up(team, actor.clone(), touched).await;
                }
            });
            return Err(error.into());
        }
        Ok(())
    }

    /// A commit whose answer was lost may have happened. This publishes whatever the database
    /// holds once it answers again; the read is a change, so that it waits for that commit to end.
    async fn catch_up(self, team: TeamId, actor: Actor, touched: Vec<Touched>) {
        loop {
            if let Ok(mut mutation) = self.begin(&team, &actor).await
                && let Ok(routes) = self.routes(&mut mutation, &touched).await
            {
                return self.plane.apply(routes);
            }
            tokio::time::sleep(CATCH_UP_PAUSE).await;
        }
    }
}

impl Mutation {
    pub(crate) fn keyring(&self) -> &Keyring {
        &self.publisher.keyring
    }

    /// For work that can't be undone. It starts only if the transaction is committed.
    pub(crate) fn afterwards(&mut self, work: impl Future<Output = ()> + Send + 'static) {
        self.afterwards.push(Box::pin(work));
    }

    /// When this returns, the change is durable and audited, and this node obeys it.
    /// For a step of a batch, all that waits for the batch's end.
    pub(crate) async fn commit(mut self, event: Event, touched: Vec<Touched>) -> Result<()> {
        if let Some(batch) = self.batch.take() {
            return batch.add(self, event, touched).await;
        }
        let touched = vec![(self.team().clone(), touched)];
        self.commit_for_teams(event, touched).await
    }

    async fn commit_for_teams(self, event: Event, touched: TouchedByTeam) -> Result<()> {
        let Self { mut change, publisher, actor, turn, afterwards, .. } = self;
        let (own_team, mut routes) = (change.team().clone(), Vec::new());
        for (team, touched) in &touched {
            change.switch_to(team);
            routes.extend(publisher.routes(&mut change, touched).await?);
        }
        change.switch_to(&own_team);
        if let Some(progress) = &publisher.progress {
            let noted = touched.iter().flat_map(|(team, all)| all.iter().map(move |it| (team, it)));
            let noted = Vec::from_iter(noted);
            // No other change can commit before this one has.
            let as_of = Instant::now();
            let step = change.commit_noted(event, &noted).await?;
            let is_applied = progress.advance(&*publisher.plane, step, routes, as_of);
            drop(turn);
            // Changes of other nodes come first, and the follower replays this one after them.
            if !is_applied && progress.catch_up(CATCH_UP_WAIT).await.is_err() {
                tracing::warn!("a change is saved, but this node has yet to obey it");
            }
        } else {
            publisher.commit_alone(change, event, actor, &touched).await?;
            if !routes.is_empty() {
                publisher.plane.apply(routes);
            }
            drop(turn);
        }
        for work in afterwards {
            tokio::spawn(work);
        }
        publisher.wake_jobs(touched.iter().flat_map(|(_, touched)| touched));
        Ok(())
    }
}

impl Deref for Mutation {
    type Target = Change;

    fn deref(&self) -> &Change {
        &self.change
    }
}

impl DerefMut for Mutation {
    fn deref_mut(&mut self) -> &mut Change {
        &mut self.change
    }
}
