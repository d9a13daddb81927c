//! The control plane's part of a scrape, and who may ask for one.

use super::Control;
use crate::{OpenError, data_dir::METRICS_TOKEN};
use std::{path::Path, time::Duration};
use toolgate_model::{KeyDigest, Secret};
use toolgate_telemetry::Metrics;

const DATABASE_TIME: Duration = Duration::from_secs(2);

impl Control {
    /// The operator token, and the metrics token if there is one.
    #[expect(clippy::disallowed_methods, reason = "the tokens are compared as digests")]
    pub fn tokens_for_metrics(&self, data_dir: &Path) -> Result<Vec<KeyDigest>, OpenError> {
        let digest = |token: &Secret| KeyDigest::of(token.expose().as_bytes());
        let own = METRICS_TOKEN.find(data_dir)?;
        Ok(own.iter().chain([&self.operator_token]).map(digest).collect())
    }

    pub async fn measure(&self, metrics: &mut Metrics) {
        let help = "The time since the database last confirmed this node's routes.";
        metrics.gauge("toolgate_routes_age_seconds", help, self.routes_age().as_secs_f64());
        let pending = tokio::time::timeout(DATABASE_TIME, self.store.pending_approvals()).await;
        let pending = pending.ok().and_then(Result::ok);
        let help = "Whether the database answered this scrape's query in time.";
        metrics.gauge("toolgate_database_up", help, pending.is_some());
        if let Some(pending) = pending {
            let help = "Calls that wait for approval, on all nodes.";
            metrics.gauge("toolgate_approvals_pending", help, pending as f64);
        }
    }
}
