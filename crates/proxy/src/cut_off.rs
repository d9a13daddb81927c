//! Tells the calls that are still running that the gateway can wait no longer.

use std::sync::atomic::{
    AtomicBool, AtomicUsize,
    Ordering::{Relaxed, SeqCst},
};
use tokio::sync::Notify;

const BELLS: usize = 16;

#[derive(Default)]
pub(crate) struct CutOff {
    has_come: AtomicBool,
    bells: [Bell; BELLS],
}

/// Every call waits on one, so each thread has its own, in a cache line of its own.
#[derive(Default)]
#[repr(align(128))]
struct Bell(Notify);

impl CutOff {
    pub fn announce(&self) {
        self.has_come.store(true, SeqCst);
        self.bells.iter().for_each(|bell| bell.0.notify_waiters());
    }

    pub async fn comes(&self) {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static BELL: usize = THREADS.fetch_add(1, Relaxed) % BELLS);
        let rung = self.bells[BELL.with(|bell| *bell)].0.notified();
        if !self.has_come.load(SeqCst) {
            rung.await;
        }
    }
}
