//! Giving up work that waits on a database connection which will never answer.

use std::time::Duration;
use tokio::sync::watch;

/// The driver has no time-out for an answer, so such work would keep its locks for good.
#[derive(Clone, Default)]
pub(crate) struct Silences {
    /// Receivers hear only of its turning false.
    is_silent: watch::Sender<bool>,
    grace: Duration,
}

impl Silences {
    pub(crate) fn new(grace: Duration) -> Self {
        Self { is_silent: watch::Sender::default(), grace }
    }

    pub(crate) fn note_silence(&self) {
        self.is_silent.send_if_modified(|is_silent| {
            *is_silent = true;
            false
        });
    }

    pub(crate) fn note_answer(&self) {
        self.is_silent.send_if_modified(std::mem::take);
    }

    /// `None` if `work` began before a silence ended, and outlasts that by the grace.
    pub(crate) async fn unless_stuck<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut ended = self.is_silent.subscribe();
        let is_stuck = async {
            let _ = ended.changed().await;
            tokio::time::sleep(self.grace).await;
        };
        tokio::select! {
            done = work => Some(done),
            () = is_stuck => None,
        }
    }
}
