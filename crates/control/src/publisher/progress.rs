//! How far this node's routes have come, on a database that other nodes change too.

use parking_lot::Mutex;
use std::time::{Duration, Instant};
use tokio::{
    sync::{Notify, watch},
    time::timeout,
};
use toolgate_model::{DataPlane, LookupFailed, RouteChange};
use toolgate_store::{Bookmark, Step};

pub(crate) const CATCH_UP_WAIT: Duration = Duration::from_secs(5);

pub(crate) struct Progress {
    pub(super) stale_after: Duration,
    /// Has the follower look at the database now.
    pub(super) wake: Notify,
    /// Held while the data plane takes a step.
    applied: Mutex<Bookmark>,
    /// The routes hold every change that was committed before this.
    confirmed: watch::Sender<Instant>,
}

impl Progress {
    pub(crate) fn new(stale_after: Duration) -> Self {
        let confirmed = watch::Sender::new(Instant::now());
        Self { stale_after, wake: Notify::new(), applied: Mutex::default(), confirmed }
    }

    pub(crate) fn age(&self) -> Duration {
        self.confirmed.borrow().elapsed()
    }

    pub(super) fn applied(&self) -> Bookmark {
        self.applied.lock().clone()
    }

    /// False, with nothing done, unless the routes are where `step` starts. So none is applied
    /// twice or out of order. `as_of` is a time up to which no other change can have followed it.
    pub(super) fn advance(
        &self,
        plane: &dyn DataPlane,
        step: Step,
        routes: Vec<RouteChange>,
        as_of: Instant,
    ) -> bool {
        let mut applied = self.applied.lock();
        if *applied != step.from {
            return false;
        }
        if !routes.is_empty() {
            plane.apply(routes);
        }
        *applied = step.to;
        let confirmed = as_of.max(*self.confirmed.borrow());
        plane.trust_until(confirmed + self.stale_after, applied.number());
        self.confirmed.send_replace(confirmed);
        true
    }

    /// Waits until this node obeys all that any node has acknowledged. Waiters share one query.
    pub(crate) async fn catch_up(&self, limit: Duration) -> Result<(), LookupFailed> {
        let (asked, mut confirmed) = (Instant::now(), self.confirmed.subscribe());
        self.wake.notify_one();
        let wait = async { confirmed.wait_for(|at| *at > asked).await.is_ok() };
        (timeout(limit, wait).await == Ok(true)).then_some(()).ok_or(LookupFailed)
    }
}
