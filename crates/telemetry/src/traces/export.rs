//! Sends batches of spans to the collector, on a task that no call waits for.

use super::{Span, Tracer, otlp, settings::Variables};
use bytes::Bytes;
use http::{Method, header::RETRY_AFTER};
use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};
use tokio::{sync::watch, task::JoinHandle, time::timeout};
use toolgate_egress::{Egress, Fetch, FetchError};
use toolgate_model::TeamId;

const RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const FLUSH_TIME: Duration = Duration::from_secs(2);

pub struct Exporter {
    tracer: Arc<Tracer>,
    task: JoinHandle<()>,
    /// Dropping it tells the task to send what is left, and end.
    running: watch::Sender<()>,
}

struct Sender {
    tracer: Arc<Tracer>,
    egress: Egress,
    running: watch::Receiver<()>,
    is_failing: bool,
}

struct Undelivered {
    cause: String,
    /// The least pause before another try. `None` if none would help.
    retry_after: Option<Duration>,
}

impl Exporter {
    /// `None` unless the `OTEL_*` variables ask for traces.
    pub fn start(egress: impl FnOnce() -> Egress) -> Option<Self> {
        let settings = Variables(&|name| std::env::var(name).ok()).settings();
        let settings = settings.inspect_err(|cause| tracing::error!("Traces are off. {cause}"));
        let tracer = Arc::new(Tracer::new(settings.ok()??));
        let collector = tracer.settings.url.origin().ascii_serialization();
        tracing::info!(collector, "traces are on");
        let ((running, watched), egress) = (watch::channel(()), egress());
        let sender = Sender { tracer: tracer.clone(), egress, running: watched, is_failing: false };
        Some(Self { tracer, task: tokio::spawn(sender.run()), running })
    }

    pub fn tracer(&self) -> Arc<Tracer> {
        self.tracer.clone()
    }

    pub async fn flush(self) {
        drop(self.running);
        if timeout(FLUSH_TIME, self.task).await.is_err() {
            tracing::warn!("the collector did not take the last spans in time");
        }
    }
}

impl Sender {
    async fn run(mut self) {
        let tracer = self.tracer.clone();
        while !self.is_closing() {
            tokio::select! {
                _ = timeout(tracer.settings.delay, tracer.batch_is_full.notified()) => {}
                _ = self.running.changed() => {}
            }
            let mut least = 1;
            while let Some(batch) = tracer.take_batch(least) {
                self.deliver(batch).await;
                least = tracer.settings.batch_size;
            }
        }
        while let Some(batch) = tracer.take_batch(1) {
            self.deliver(batch).await;
        }
    }

    fn is_closing(&self) -> bool {
        self.running.has_changed().is_err()
    }

    async fn deliver(&mut self, batch: Vec<Span>) {
        let body = Bytes::from(otlp::request(&self.tracer.settings.resource, &batch));
        for retry in 0..=RETRIES {
            let Err(Undelivered { cause, retry_after }) = self.post(body.clone()).await else {
                if std::mem::take(&mut self.is_failing) {
                    tracing::info!("the collector takes spans again");
                }
                self.tracer.sent.fetch_add(batch.len() as u64, Relaxed);
                return;
            };
            if !std::mem::replace(&mut self.is_failing, true) {
                tracing::warn!("Spans can't be sent to the collector. {cause}");
            }
            let may_retry = retry < RETRIES && !self.is_closing();
            let Some(least) = retry_after.filter(|_| may_retry) else { break };
            let backoff = FIRST_PAUSE.mul_f64(f64::from(1_u32 << retry) * (0.5 + fastrand::f64()));
            let _ = timeout(backoff.max(least).min(LONGEST_PAUSE), self.running.changed()).await;
        }
        self.tracer.failed.fetch_add(batch.len() as u64, Relaxed);
    }

    async fn post(&self, body: Bytes) -> Result<(), Undelivered> {
        let settings = &self.tracer.settings;
        let fetch = Fetch {
            method: Method::POST,
            url: settings.url.clone(),
            headers: settings.headers.clone(),
            body,
            time_limit: settings.time_limit,
            reply_limit: 0,
        };
        let reply = self.egress.fetch(&TeamId::platform(), fetch).await.map_err(|error| {
            let is_refusal = matches!(&error, FetchError::Egress(cause) if cause.is_refusal());
            let retry_after = (!is_refusal).then_some(Duration::ZERO);
            Undelivered { cause: error.to_string(), retry_after }
        })?;
        if reply.status.is_success() {
            return Ok(());
        }
        let seconds = reply.headers.get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
        let is_passing = matches!(reply.status.as_u16(), 429 | 502..=504);
        Err(Undelivered {
            cause: format!("It answered {}. Check its endpoint and headers.", reply.status),
            retry_after: is_passing.then(|| Duration::from_secs(seconds.unwrap_or(0))),
        })
    }
}
