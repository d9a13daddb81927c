//! Replays the changes of other nodes. It takes no turn, so that no local change can hold it up.

use super::{Progress, Publisher, Touched};
use crate::{error::Result, jobs::Jobs};
use std::{
    collections::HashSet,
    slice,
    sync::Arc,
    time::{Duration, Instant},
};
use tokio::time::{sleep, timeout};
use toolgate_model::{RouteChange, TeamId};
use toolgate_store::{Feed, Step, TeamTx};

/// Short enough that a change arrives within a second where no notice does.
const POLL_PERIOD: Duration = Duration::from_millis(250);
const POLL_WAIT: Duration = Duration::from_secs(3);
const REPLAY_WAIT: Duration = Duration::from_secs(30);
const LISTEN_PAUSE: Duration = Duration::from_secs(5);

enum Round {
    Confirmed,
    /// A change of this node moved the routes meanwhile.
    Overtaken,
    Unanswered,
}

#[derive(Clone)]
struct Follower {
    publisher: Publisher,
    progress: Arc<Progress>,
}

impl Publisher {
    pub(crate) fn follow(&self, jobs: &Jobs) {
        let Some(progress) = self.progress.clone() else { return };
        let follower = Follower { publisher: self.clone(), progress };
        let listener = follower.clone();
        jobs.every("Following changes", POLL_PERIOD, move || follower.clone().run());
        jobs.every("Listening for changes", LISTEN_PAUSE, move || listener.clone().listen());
    }
}

impl Follower {
    async fn listen(self) -> Result<()> {
        if let Err(error) = self.publisher.store.listen(&self.progress.wake).await {
            tracing::debug!(%error, "changes are found by polling alone for now");
        }
        Ok(())
    }

    async fn run(self) -> Result<()> {
        let mut feed = self.publisher.store.feed();
        let mut is_failing = false;
        loop {
            let cause = match self.round(&mut feed).await {
                Ok(Round::Overtaken) => continue,
                Ok(Round::Confirmed) => {
                    if std::mem::take(&mut is_failing) {
                        tracing::info!("the routing table is confirmed again");
                    }
                    self.publisher.silences.note_answer();
                    let _ = timeout(POLL_PERIOD, self.progress.wake.notified()).await;
                    continue;
                }
                Ok(Round::Unanswered) => {
                    self.publisher.silences.note_silence();
                    "The database does not answer.".to_owned()
                }
                Err(cause) => cause,
            };
            // The first failure is often no more than a connection that was closed.
            if std::mem::replace(&mut is_failing, true) {
                sleep(POLL_PERIOD).await;
            } else {
                let limit = self.progress.stale_after.as_secs();
                tracing::warn!(
                    "the routing table was not confirmed. After {limit} s of this, calls are \
                     refused. {cause}"
                );
            }
        }
    }

    async fn round(&self, feed: &mut Feed) -> std::result::Result<Round, String> {
        // Read first, so that the database is behind it only if it has really gone back.
        let (from, as_of) = (self.progress.applied(), Instant::now());
        let latest = feed.poll(POLL_WAIT.min(self.progress.stale_after)).await;
        let Some(to) = latest.map_err(|error| error.to_string())? else {
            return Ok(Round::Unanswered);
        };
        let (mut step, mut routes, mut touched) = (Step { from, to }, Vec::new(), Vec::new());
        if step.from != step.to {
            let replay = timeout(REPLAY_WAIT, Box::pin(self.replay(feed, &mut step))).await;
            let Ok(replayed) = replay else { return Ok(Round::Unanswered) };
            (routes, touched) = replayed.map_err(|error| error.message)?;
        }
        if !self.progress.advance(&*self.publisher.plane, step, routes, as_of) {
            return Ok(Round::Overtaken);
        }
        self.publisher.wake_jobs(touched.iter());
        touched.into_iter().for_each(|touched| self.discard_files(touched));
        Ok(Round::Confirmed)
    }

    /// The routes for `step`, whose end moves to the state that they were read from.
    async fn replay(
        &self,
        feed: &mut Feed,
        step: &mut Step,
    ) -> Result<(Vec<RouteChange>, Vec<Touched>)> {
        let mut tx = feed.read().await?;
        step.to = tx.bookmark().await?;
        match tx.touched_over(step).await? {
            Some(touched) => self.rebuild(&mut tx, touched).await,
            None => {
                tracing::warn!("changes can't be replayed from here, so all routes are reloaded");
                let mut routes = self.publisher.all_routes(&mut tx).await?;
                routes.push(RouteChange::ForgetTheRest);
                Ok((routes, vec![Touched::Settings]))
            }
        }
    }

    async fn rebuild(
        &self,
        tx: &mut TeamTx,
        touched: Vec<(TeamId, Touched)>,
    ) -> Result<(Vec<RouteChange>, Vec<Touched>)> {
        let (mut routes, mut seen) = (Vec::new(), HashSet::new());
        for entry in touched {
            if !seen.contains(&entry) {
                tx.switch_to(&entry.0);
                routes.extend(self.publisher.routes(tx, slice::from_ref(&entry.1)).await?);
                seen.insert(entry);
            }
        }
        Ok((routes, seen.into_iter().map(|(_, touched)| touched).collect()))
    }

    fn discard_files(&self, touched: Touched) {
        let plane = self.publisher.plane.clone();
        match touched {
            Touched::RemovedServer(id) => {
                tokio::spawn(async move { plane.discard_files(id).await })
            }
            Touched::RemovedTeam(id) => tokio::spawn(async move { plane.discard_team(id).await }),
            _ => return,
        };
    }
}
