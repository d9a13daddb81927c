//! Counters of which each thread has its own copy. Only a scrape adds the copies up.

use parking_lot::Mutex;
use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};
use thread_local::ThreadLocal;

pub(super) struct Counters<const N: usize>(ThreadLocal<Box<Row<N>>>);

/// Aligned to the pair of cache lines that a core fetches together.
#[repr(align(128))]
pub(super) struct Row<const N: usize>([AtomicU64; N]);

impl<const N: usize> Counters<N> {
    pub const fn new() -> Self {
        Self(ThreadLocal::new())
    }

    #[inline]
    pub fn own(&self) -> &Row<N> {
        self.0.get_or(|| Box::new(Row([const { AtomicU64::new(0) }; N])))
    }

    pub fn totals(&self) -> [u64; N] {
        std::array::from_fn(|at| self.0.iter().map(|row| row.0[at].load(Relaxed)).sum())
    }
}

impl<const N: usize> Row<N> {
    /// No other thread writes here, so the processor need not lock anything.
    #[inline]
    pub fn add(&self, at: usize, amount: u64) {
        self.0[at].store(self.0[at].load(Relaxed) + amount, Relaxed);
    }
}

/// How many of something there are now.
pub struct Level(Counters<2>);

/// Counts in its level until it is dropped, on whichever thread.
pub struct Held(&'static Level);

const BEGUN: usize = 0;
const ENDED: usize = 1;

impl Level {
    pub(super) const fn new() -> Self {
        Self(Counters::new())
    }

    #[inline]
    pub fn hold(&'static self) -> Held {
        self.0.own().add(BEGUN, 1);
        Held(self)
    }

    pub(super) fn now(&self) -> u64 {
        let totals = self.0.totals();
        totals[BEGUN].saturating_sub(totals[ENDED])
    }
}

impl Drop for Held {
    #[inline]
    fn drop(&mut self) {
        self.0.0.own().add(ENDED, 1);
    }
}

/// Counts by the code of an error. Being static, a code can't be a caller's text.
pub struct Codes(ThreadLocal<Box<Mutex<BTreeMap<&'static str, u64>>>>);

impl Codes {
    pub(super) const fn new() -> Self {
        Self(ThreadLocal::new())
    }

    pub fn count(&self, code: &'static str) {
        *self.0.get_or_default().lock().entry(code).or_default() += 1;
    }

    pub(super) fn all(&self) -> BTreeMap<&'static str, u64> {
        let mut all = BTreeMap::new();
        for (code, count) in self.0.iter().flat_map(|own| own.lock().clone()) {
            *all.entry(code).or_default() += count;
        }
        all
    }
}
