//! How long the routes may be relied on, where other nodes can change what they should be.

use crate::problem::Problem;
use http::StatusCode;
use std::{
    sync::atomic::{
        AtomicI64, AtomicU64,
        Ordering::{Acquire, Relaxed, Release},
    },
    time::Instant,
};

/// A deadline and not a flag, so that it also holds for a process that was frozen.
pub(crate) struct Freshness {
    origin: Instant,
    /// In milliseconds from `origin`. Zero on a lone node, which so reads no clock.
    until: AtomicU64,
    last_change: AtomicI64,
}

impl Freshness {
    pub fn new() -> Self {
        Self { origin: Instant::now(), until: AtomicU64::new(0), last_change: AtomicI64::new(0) }
    }

    pub fn trust_until(&self, time: Instant, last_change: i64) {
        self.until.store(self.millis(time).max(1), Relaxed);
        self.last_change.store(last_change, Release);
    }

    /// The number of the newest change that the routes hold. All nodes count alike.
    pub fn last_change(&self) -> i64 {
        self.last_change.load(Acquire)
    }

    /// Whether other nodes may have made a change that this one does not know yet.
    pub fn can_lag(&self) -> bool {
        self.until.load(Relaxed) != 0
    }

    pub fn is_stale(&self) -> bool {
        let until = self.until.load(Relaxed);
        until != 0 && self.millis(Instant::now()) >= until
    }

    pub fn require(&self) -> Result<(), Problem> {
        if !self.is_stale() {
            return Ok(());
        }
        let message = "This gateway node can't reach its database to learn what is allowed, so it \
                       refuses calls. Try again.";
        Err(Problem::http(StatusCode::SERVICE_UNAVAILABLE, "stale_routes", message))
    }

    fn millis(&self, time: Instant) -> u64 {
        time.saturating_duration_since(self.origin).as_millis() as u64
    }
}
