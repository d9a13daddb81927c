//! Taking deliveries from the queues. A lease on a webhook lets one node send it one delivery.

use super::{Webhook, delivery, from_row};
use crate::{
    Backend,
    config::{Store, columns::*},
};
use jiff::Timestamp;
use sqlx::Row;
use toolgate_model::{Secret, WebhookId, api::DeliveryView, random_text};

/// A webhook with pending deliveries.
pub struct Waiting {
    pub webhook: WebhookId,
    pub ready_at: Timestamp,
    pub is_failing: bool,
}

pub struct Claim {
    pub webhook: Webhook,
    pub delivery: DeliveryView,
    /// JSON. `None` if it can't be opened.
    pub data: Option<String>,
    pub arguments: Option<Secret>,
    number: i64,
    lease: String,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Attempt {
    pub status: Option<u16>,
    /// `None` if it was delivered.
    pub error: Option<String>,
    pub retry_at: Option<Timestamp>,
    /// For all of the webhook's deliveries.
    pub pause_until: Option<Timestamp>,
}

impl Store {
    /// Whether other nodes may use the database too.
    pub fn is_shared(&self) -> bool {
        self.database.backend == Backend::Postgres
    }

    /// Returns once a transaction on this node has queued something since the last return.
    pub async fn announced(&self) {
        self.outbox.news.notified().await;
    }

    /// For the only node, when it starts: whoever held a lease has ended.
    pub async fn end_webhook_leases(&self) -> Result<()> {
        let sql = "UPDATE webhooks SET lease = NULL, not_before = 0 WHERE lease IS NOT NULL";
        sqlx::query(sql).execute(&self.database.pool).await?;
        Ok(())
    }

    /// The one that has been ready for longest comes first, so that they take turns.
    pub async fn waiting_webhooks(&self) -> Result<Vec<Waiting>> {
        let query = sqlx::query(
            "SELECT * FROM (SELECT id, failures, not_before, (SELECT MIN(due_at)
                 FROM webhook_deliveries WHERE webhook_id = w.id AND due_at IS NOT NULL) AS due_at
             FROM webhooks w WHERE state = 'enabled') AS queues WHERE due_at IS NOT NULL",
        );
        let mut waiting = Vec::new();
        for row in query.fetch_all(&self.database.pool).await? {
            let ready_at = row.time("due_at")?.max(row.time("not_before")?);
            let (webhook, is_failing) = (row.word("id")?, row.flag("failures")?);
            waiting.push(Waiting { webhook, ready_at, is_failing });
        }
        waiting.sort_by_key(|each| each.ready_at);
        Ok(waiting)
    }

    /// `None` if nothing is due, or another node was first.
    pub async fn claim_delivery(&self, id: &WebhookId, until: Timestamp) -> Result<Option<Claim>> {
        let (mut tx, lease) = (self.database.begin_write().await?, random_text::<20>());
        let on =
            |sql: &'static str| sqlx::query(sql).bind(id.as_str()).bind(now().as_microsecond());
        let take = on("UPDATE webhooks SET lease = $3, not_before = $4
                       WHERE id = $1 AND not_before <= $2 AND state = 'enabled' RETURNING *");
        let take = take.bind(lease.as_str()).bind(until.as_microsecond());
        let Some(webhook) = take.fetch_optional(&mut *tx).await? else { return Ok(None) };
        let next = on("SELECT * FROM webhook_deliveries WHERE webhook_id = $1 AND due_at <= $2
                       ORDER BY due_at, number LIMIT 1");
        let Some(row) = next.fetch_optional(&mut *tx).await? else { return Ok(None) };
        tx.commit().await?;

        let (webhook, delivery) = (from_row(&webhook)?, delivery(&row)?);
        let open = |column: &str| -> Result<Option<String>> {
            let sealed: Option<Vec<u8>> = row.try_get(column)?;
            let slot = toolgate_vault::Slot::Delivery(id, &delivery.id, column);
            Ok(sealed.and_then(|sealed| self.outbox.open(slot, sealed)))
        };
        let (data, arguments) = (open("data")?, open("arguments")?.map(Secret::new));
        Ok(Some(Claim { webhook, delivery, data, arguments, number: row.number("number")?, lease }))
    }

    /// Ends the lease. False, and nothing is recorded, if it had been lost.
    pub async fn record_attempt(&self, claim: &Claim, attempt: &Attempt) -> Result<bool> {
        let (mut tx, at) = (self.database.begin_write().await?, now());
        let webhook = claim.webhook.view.id.as_str();
        let released = sqlx::query(
            "UPDATE webhooks SET lease = NULL, not_before = $3, failures = (failures + 1) * $4,
                 delivered_at = COALESCE($5, delivered_at)
             WHERE id = $1 AND lease = $2",
        )
        .bind(webhook)
        .bind(claim.lease.as_str())
        .bind(attempt.pause_until.unwrap_or(at).as_microsecond())
        .bind(i64::from(attempt.error.is_some()))
        .bind(attempt.error.is_none().then(|| at.as_microsecond()));
        if released.execute(&mut *tx).await?.rows_affected() == 0 {
            return Ok(false);
        }
        // One that was given up meanwhile stays so.
        sqlx::query(
            "UPDATE webhook_deliveries SET attempts = attempts + 1, attempted_at = $3, status = $4,
                 error = $5, due_at = CASE WHEN due_at IS NOT NULL THEN $6 END,
                 data = CASE WHEN $6 IS NOT NULL THEN data END,
                 arguments = CASE WHEN $6 IS NOT NULL THEN arguments END
             WHERE webhook_id = $1 AND number = $2",
        )
        .bind(webhook)
        .bind(claim.number)
        .bind(at.as_microsecond())
        .bind(attempt.status.map(i64::from))
        .bind(attempt.error.as_deref().map(text))
        .bind(attempt.retry_at.map(Timestamp::as_microsecond))
        .execute(&mut *tx)
        .await?;
        tx.commit().await?;
        Ok(true)
    }
}
