//! Periodic background work. Between runs a job is one timer, and holds no connection.

use crate::{error::Result, silence::Silences};
use std::{
    mem,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};
use tokio::{sync::Notify, task::JoinSet, time::timeout};

/// After a failure a job runs again this soon, unless its period is shorter.
const RETRY: Duration = Duration::from_secs(60);

#[derive(Clone, Default)]
pub(crate) struct Jobs {
    tasks: Arc<Mutex<JoinSet<()>>>,
    pub(crate) silences: Silences,
}

impl Jobs {
    pub(crate) fn new(silences: Silences) -> Self {
        Self { tasks: Arc::default(), silences }
    }

    /// Runs `job` now, and then `period` after each run has ended, or as soon as the returned
    /// handle is notified. Every node runs it, and shutting down cancels it at any `await`,
    /// as does a database that was silent.
    pub(crate) fn every<Run: Future<Output = Result<()>> + Send + 'static>(
        &self,
        name: &'static str,
        period: Duration,
        job: impl Fn() -> Run + Send + 'static,
    ) -> Arc<Notify> {
        let wake = Arc::new(Notify::new());
        let (woken, silences) = (wake.clone(), self.silences.clone());
        self.tasks().spawn(async move {
            loop {
                // In a task of its own, a run keeps its panic and its memory to itself.
                let mut run = JoinSet::from_iter([job()]);
                let Some(run) = silences.unless_stuck(run.join_next()).await else { continue };
                let failure = match run {
                    Some(Ok(Err(error))) => Some(error.message),
                    Some(Err(panic)) => Some(panic.to_string()),
                    _ => None,
                };
                let pause = failure.map_or(period, |cause| {
                    tracing::warn!("{name} failed, and will be tried again. {cause}");
                    period.min(RETRY)
                });
                let _ = timeout(pause, woken.notified()).await;
            }
        });
        wake
    }

    pub(crate) async fn stop(&self) {
        let mut tasks = mem::take(&mut *self.tasks());
        tasks.shutdown().await;
    }

    fn tasks(&self) -> MutexGuard<'_, JoinSet<()>> {
        self.tasks.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::ApiError;
    use tokio::sync::mpsc;

    #[tokio::test]
    async fn a_job_outlives_its_failures_and_ends_with_the_rest() {
        let (jobs, (runs, mut seen)) = (Jobs::default(), mpsc::unbounded_channel());
        let wake = jobs.every("a test", Duration::from_secs(3600), move || {
            runs.send(()).unwrap();
            async { Err(ApiError::changed_meanwhile()) }
        });
        assert!(seen.recv().await.is_some());
        wake.notify_one();
        assert!(seen.recv().await.is_some());
        jobs.stop().await;
        assert!(seen.recv().await.is_none());
    }
}
