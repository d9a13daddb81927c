//! Decides which traces are kept, and holds their spans until they are sent.

use super::{Context, Span, settings::Settings};
use crate::Metrics;
use parking_lot::Mutex;
use std::{
    collections::VecDeque,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};
use tokio::sync::Notify;

/// W3C Trace Context promises randomness only in the last seven bytes of a trace's id.
const RANDOM_VALUES: u64 = 1 << 56;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sampler {
    pub follows_parent: bool,
    pub ratio: f64,
}

impl Sampler {
    fn keeps(self, span: &Context, parent: Option<&Context>) -> bool {
        let random = u128::from_be_bytes(span.trace_id) as u64 % RANDOM_VALUES;
        let by_ratio = random >= ((1.0 - self.ratio) * RANDOM_VALUES as f64) as u64;
        parent.filter(|_| self.follows_parent).map_or(by_ratio, Context::is_sampled)
    }
}

pub struct Tracer {
    pub(super) settings: Settings,
    queue: Mutex<VecDeque<Span>>,
    pub(super) batch_is_full: Notify,
    pub(super) sent: AtomicU64,
    pub(super) failed: AtomicU64,
    dropped: AtomicU64,
}

impl Tracer {
    pub(super) fn new(settings: Settings) -> Self {
        let (queue, batch_is_full, sent, failed, dropped) = Default::default();
        Self { settings, queue, batch_is_full, sent, failed, dropped }
    }

    /// The context of a new span, which says whether to record it.
    pub fn begin(&self, parent: Option<&Context>) -> Context {
        let own = parent.map_or_else(Context::root, Context::child);
        let is_kept = self.settings.sampler.keeps(&own, parent);
        own.sampled_if(is_kept)
    }

    /// It never waits: a span that finds the queue full is lost.
    pub fn record(&self, span: Span) {
        let mut queue = self.queue.lock();
        if queue.len() == self.settings.queue_size {
            self.dropped.fetch_add(1, Relaxed);
            return;
        }
        queue.push_back(span);
        if queue.len() == self.settings.batch_size {
            self.batch_is_full.notify_one();
        }
    }

    pub fn measure(&self, metrics: &mut Metrics) {
        let results = [("sent", &self.sent), ("failed", &self.failed), ("dropped", &self.dropped)];
        let counts = results.map(|(result, count)| (result, count.load(Relaxed)));
        metrics.counters("toolgate_spans", "What became of recorded spans.", "result", counts);
    }

    /// `None` while fewer than `least` spans wait.
    pub(super) fn take_batch(&self, least: usize) -> Option<Vec<Span>> {
        let mut queue = self.queue.lock();
        let count = queue.len().min(self.settings.batch_size);
        (count >= least).then(|| queue.drain(..count).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sampler_keeps_its_share_of_traces_unless_it_follows_a_parent() {
        let mut rng = fastrand::Rng::with_seed(3);
        let span = |_| Context { trace_id: rng.u128(..).to_be_bytes(), ..Context::root() };
        let spans: Vec<_> = (0..4000).map(span).collect();
        let (sampled, unsampled) = (Context::root().sampled_if(true), Context::root());
        for (follows_parent, ratio, parent, expected) in [
            (true, 0.25, None, 900..1100),
            (true, 0.0, Some(&sampled), 4000..4001),
            (true, 1.0, Some(&unsampled), 0..1),
            (false, 0.0, Some(&sampled), 0..1),
            (false, 1.0, Some(&unsampled), 4000..4001),
        ] {
            let sampler = Sampler { follows_parent, ratio };
            let kept = spans.iter().filter(|span| sampler.keeps(span, parent)).count();
            assert!(expected.contains(&kept), "{sampler:?} kept {kept}");
        }
    }
}
