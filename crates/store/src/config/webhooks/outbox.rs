//! Queueing a notice, in the transaction that makes it true.

use super::{Webhook, delivery, from_row};
use crate::config::{Change, TeamTx, columns::*};
use std::sync::Arc;
use tokio::sync::Notify;
use toolgate_model::{
    DeliveryId, Notice, Secret, WebhookId,
    api::{DeliveryView, WebhookView},
};
use toolgate_vault::{Keyring, Sealed, Slot};

/// For each webhook, this many deliveries may wait, and this many are listed.
const KEPT: i64 = 1000;
/// Longer arguments are sent as null.
const MAX_ARGUMENT_BYTES: usize = 16 * 1024;

/// Each transaction has a clone, which wakes the sender when the transaction has ended.
#[derive(Clone)]
pub(in crate::config) struct Outbox {
    keyring: Keyring,
    pub(super) news: Arc<Notify>,
    has_news: bool,
}

impl Outbox {
    pub(in crate::config) fn new(keyring: &Keyring) -> Self {
        Self { keyring: keyring.clone(), news: Arc::default(), has_news: false }
    }

    fn seal(&self, webhook: &WebhookId, id: &DeliveryId, column: &str, json: &str) -> Vec<u8> {
        let slot = Slot::Delivery(webhook, id, column);
        self.keyring.seal_bytes(slot, json.as_bytes()).as_bytes().to_vec()
    }

    #[expect(clippy::disallowed_methods, reason = "the notice is about to be sent")]
    pub(super) fn open(&self, slot: Slot<'_>, sealed: Vec<u8>) -> Option<String> {
        Some(self.keyring.open(slot, &Sealed::from_stored(sealed)).ok()?.expose().to_owned())
    }
}

impl Drop for Outbox {
    fn drop(&mut self) {
        if self.has_news {
            self.news.notify_one();
        }
    }
}

impl TeamTx {
    /// For a transaction that writes. The team's webhooks get `notice` only if it commits.
    pub async fn announce(&mut self, notice: &Notice) -> Result<()> {
        // Locked in one order, so that none is removed meanwhile and two writers can't deadlock.
        let sql = match self.sql().backend_name() {
            "PostgreSQL" => {
                "SELECT * FROM webhooks WHERE team_id = $1 AND state = $2 ORDER BY id FOR UPDATE"
            }
            _ => "SELECT * FROM webhooks WHERE team_id = $1 AND state = $2",
        };
        for row in self.rows(sql, "enabled").await? {
            let webhook = from_row(&row)?.view;
            if webhook.events.contains(&notice.kind) {
                self.queue(&webhook, notice).await?;
            }
        }
        Ok(())
    }

    async fn queue(&mut self, webhook: &WebhookView, notice: &Notice) -> Result<DeliveryView> {
        let sql = "UPDATE webhooks SET last_number = last_number + 1 WHERE id = $1
                   RETURNING last_number";
        let number = sqlx::query_scalar(sql).bind(webhook.id.as_str());
        let number: i64 = number.fetch_one(self.sql()).await?;
        let id = DeliveryId::random();
        let seal = |column, json: &str| self.outbox.seal(&webhook.id, &id, column, json);
        let arguments = notice.arguments.as_ref().filter(|_| webhook.include_arguments);
        let arguments = arguments.map(|arguments| seal("arguments", bounded(arguments)));
        let data = seal("data", &json(&notice.data));
        let row = sqlx::query(
            "INSERT INTO webhook_deliveries
                 (webhook_id, number, id, event, created_at, due_at, data, arguments)
             VALUES ($1, $2, $3, $4, $5, $5, $6, $7) RETURNING *",
        )
        .bind(webhook.id.as_str())
        .bind(number)
        .bind(id.as_str())
        .bind(word(&notice.kind))
        .bind(now().as_microsecond())
        .bind(data)
        .bind(arguments)
        .fetch_one(self.sql())
        .await?;
        self.outbox.has_news = true;
        if number > KEPT {
            self.trim(&webhook.id, number - KEPT).await?;
        }
        delivery(&row)
    }

    /// Of the deliveries up to `number`, forgets those that have ended, and those that overfill
    /// the queue.
    async fn trim(&mut self, webhook: &WebhookId, number: i64) -> Result<()> {
        let on =
            |sql: &'static str, value: i64| sqlx::query(sql).bind(webhook.as_str()).bind(value);
        let ended = "DELETE FROM webhook_deliveries
                     WHERE webhook_id = $1 AND number <= $2 AND due_at IS NULL";
        on(ended, number).execute(self.sql()).await?;
        let excess = "DELETE FROM webhook_deliveries WHERE webhook_id = $1 AND number <= $2
            AND number <= (SELECT number FROM webhook_deliveries
                WHERE webhook_id = $1 AND due_at IS NOT NULL ORDER BY number DESC LIMIT 1 OFFSET $3)";
        let dropped = on(excess, number).bind(KEPT).execute(self.sql()).await?.rows_affected();
        if dropped > 0 {
            let count = "UPDATE webhooks SET dropped = dropped + $2 WHERE id = $1";
            on(count, dropped.cast_signed()).execute(self.sql()).await?;
        }
        Ok(())
    }
}

#[expect(clippy::disallowed_methods, reason = "the arguments are about to be sealed")]
fn bounded(arguments: &Secret) -> &str {
    Some(arguments.expose()).filter(|json| json.len() <= MAX_ARGUMENT_BYTES).unwrap_or("null")
}

impl Change {
    /// It also ends a pause that the receiver asked for.
    pub async fn queue_test(&mut self, Webhook { view, .. }: &Webhook) -> Result<DeliveryView> {
        let sql = "UPDATE webhooks SET not_before = 0
                   WHERE team_id = $1 AND id = $2 AND lease IS NULL";
        self.rows(sql, view.id.as_str()).await?;
        self.queue(view, &Notice::test(&view.name)).await
    }
}
