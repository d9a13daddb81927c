//! Sends what is due. Each webhook has one delivery under way, so none waits for another's receiver.

use super::attempt::{self, GONE, TIME_LIMIT};
use crate::{
    error::{ApiError, Result},
    jobs::Jobs,
    publisher::Publisher,
};
use std::{collections::HashSet, sync::Arc, time::Duration};
use tokio::{sync::Semaphore, task::JoinSet, time::sleep};
use toolgate_egress::Egress;
use toolgate_model::{WebhookId, api::WebhookState};
use toolgate_store::{Actor, Event, Webhook, now};

/// Webhooks whose last attempt failed get only half of these turns.
const AT_ONCE: usize = 256;
const LEASE: Duration = TIME_LIMIT.saturating_mul(2);
/// How often a node looks for what another left behind.
const SHARED_POLL: Duration = Duration::from_secs(60);
const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(5);
/// Keeps a node from spinning on what another node is just taking.
const PAUSE_AFTER_MISS: Duration = Duration::from_millis(50);

struct Sender {
    publisher: Publisher,
    egress: Arc<Egress>,
    /// Sending takes one database connection at a time, and leaves the rest to calls.
    database: Semaphore,
}

pub(crate) fn start(jobs: &Jobs, publisher: Publisher, egress: Arc<Egress>) {
    let sender = Arc::new(Sender { publisher, egress, database: Semaphore::new(1) });
    jobs.every("Sending webhooks", PAUSE_AFTER_ERROR, move || sender.clone().run());
}

impl Sender {
    /// Returns only when the database fails.
    async fn run(self: Arc<Self>) -> Result<()> {
        let store = &self.publisher.store;
        if !store.is_shared() {
            store.end_webhook_leases().await?;
        }
        let (mut running, mut busy) = (JoinSet::new(), HashSet::new());
        loop {
            let mut pause = if store.is_shared() { SHARED_POLL } else { Duration::MAX };
            for waiting in store.waiting_webhooks().await? {
                let room = if waiting.is_failing { AT_ONCE / 2 } else { AT_ONCE };
                match Duration::try_from(waiting.ready_at.duration_since(now())) {
                    Ok(left) => pause = pause.min(left),
                    Err(_) if busy.len() < room && busy.insert(waiting.webhook.clone()) => {
                        running.spawn(self.clone().deliver(waiting.webhook));
                    }
                    Err(_) => {}
                }
            }
            let mut ended = tokio::select! {
                () = store.announced() => None,
                () = sleep(pause) => None,
                Some(ended) = running.join_next() => Some(ended),
            };
            while let Some(task) = ended {
                busy.remove(&task.map_err(ApiError::internal)??);
                ended = running.try_join_next();
            }
        }
    }

    async fn deliver(self: Arc<Self>, id: WebhookId) -> Result<WebhookId> {
        let store = &self.publisher.store;
        let claim = self.in_turn(async { store.claim_delivery(&id, now() + LEASE).await });
        let Some(claim) = claim.await? else {
            sleep(PAUSE_AFTER_MISS).await;
            return Ok(id);
        };
        let attempt = attempt::make(&self.egress, &self.publisher.keyring, &claim).await;
        let is_given_up = attempt.error.is_some() && attempt.retry_at.is_none();
        let is_recorded = self.in_turn(store.record_attempt(&claim, &attempt)).await?;
        if is_recorded && attempt.status == Some(GONE) {
            self.disable(&claim.webhook, WebhookState::Gone).await?;
        } else if is_recorded
            && is_given_up
            && claim.webhook.delivered_at < Some(claim.delivery.created_at)
        {
            self.disable(&claim.webhook, WebhookState::Unreachable).await?;
        }
        Ok(id)
    }

    async fn in_turn<T>(&self, query: impl Future<Output = T>) -> T {
        let _turn = self.database.acquire().await;
        query.await
    }

    async fn disable(&self, seen: &Webhook, state: WebhookState) -> Result<()> {
        let actor = Actor { name: "system".into(), source: String::new() };
        let mut change = self.publisher.begin(&seen.team, &actor).await?;
        let current = change.webhook(&seen.view.name).await?;
        let Some(mut webhook) = current.filter(|it| it.sealed.nonce() == seen.sealed.nonce())
        else {
            return Ok(());
        };
        let event = Event::new("webhook.disable", &seen.view.id, &seen.view.name);
        let event = event.before(&webhook.view);
        webhook.view.state = state;
        change.put_webhook(&webhook).await?;
        tracing::warn!(webhook = %seen.view.id, ?state, "a webhook was disabled");
        change.commit(event.after(&webhook.view), Vec::new()).await
    }
}
