//! Keeps freed memory while calls flow, and gives it back to the system at all other times.

use parking_lot::Mutex;
use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

const QUIET_TIME: Duration = Duration::from_millis(250);

pub(crate) struct Activity {
    any: Flag,
    calls: Flag,
    /// Whether the allocator is set to keep what is freed.
    is_keeping: Mutex<bool>,
}

#[derive(Default)]
struct Flag(AtomicBool);

impl Flag {
    /// True if it was down. Reading first keeps the workers from passing a cache line around.
    fn raise(&self) -> bool {
        !self.0.load(Relaxed) && !self.0.swap(true, Relaxed)
    }

    fn take(&self) -> bool {
        self.0.swap(false, Relaxed)
    }
}

impl Activity {
    pub fn new() -> Self {
        allocator::keep_freed(false);
        Self { any: Flag::default(), calls: Flag::default(), is_keeping: Mutex::new(false) }
    }

    pub fn note(&self) {
        self.any.raise();
    }

    pub fn note_call(&self) {
        if self.calls.raise() {
            self.keep_freed(true);
        }
    }

    fn keep_freed(&self, keep: bool) {
        let mut is_keeping = self.is_keeping.lock();
        if std::mem::replace(&mut *is_keeping, keep) != keep {
            allocator::keep_freed(keep);
        }
    }

    /// Only in a pause, because trimming locks the allocator.
    pub async fn release_memory_in_pauses(&self, free_kept_blocks: impl AsyncFn()) {
        let mut was_active = true;
        loop {
            tokio::time::sleep(QUIET_TIME).await;
            if !self.calls.take() {
                self.keep_freed(false);
            }
            let is_active = self.any.take();
            if was_active && !is_active {
                free_kept_blocks().await;
                allocator::trim();
            }
            was_active = is_active;
        }
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the standard library has no way to ask")]
mod allocator {
    /// Left alone, glibc raises both thresholds for good after one large buffer, and each thread
    /// that helped to add a server then holds megabytes that `trim` can't reach.
    pub fn keep_freed(keep: bool) {
        let (own_mapping, kept) = if keep { (32 << 20, 64 << 20) } else { (128 << 10, 128 << 10) };
        // SAFETY: `mallopt` takes the allocator's lock, and these two only steer later requests.
        unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, own_mapping);
            libc::mallopt(libc::M_TRIM_THRESHOLD, kept);
        }
    }

    /// glibc keeps freed pages in the middle of its heaps for good, unless it is asked.
    pub fn trim() {
        // SAFETY: `malloc_trim` is thread-safe, and touches only memory that is free.
        unsafe { libc::malloc_trim(0) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod allocator {
    pub fn keep_freed(_: bool) {}

    pub fn trim() {}
}
