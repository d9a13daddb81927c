//! Lets a worker reuse the blocks that its last calls freed.
//!
//! A busy worker frees the buffers of dozens of calls and then asks for the same again. glibc keeps
//! seven of each small size at hand, and none above 1 KiB, which costs a small call a tenth of its
//! time. mimalloc and jemalloc are as quick as this, but hold more memory at rest and under load.

#![expect(unsafe_code, reason = "an allocator has no safe interface")]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    ptr,
};

const MOST_KEPT_BYTES: usize = 4 << 20;
/// Sizes are rounded up as glibc does, to a multiple of this and half of it more.
const STEP: usize = 16;
/// Enough for hyper's buffers of 8 KiB.
const PLAIN_SHELVES: usize = 513;
/// Tokio aligns its tasks and channels to cache lines.
const LINE: usize = 128;
const SHELVES: usize = PLAIN_SHELVES + 64;

/// The system's allocator. Only threads that have called [`keep_blocks`] keep anything.
pub struct Recycler;

struct Shelves {
    room: Cell<usize>,
    /// Each block holds the address of the one that was freed before it.
    newest: [Cell<*mut u8>; SHELVES],
}

thread_local! {
    static OWN: Shelves = const {
        Shelves { room: Cell::new(0), newest: [const { Cell::new(ptr::null_mut()) }; SHELVES] }
    };
}

/// What the system is asked for, so that any block on a shelf suits every request for that shelf.
#[inline]
fn place(wanted: Layout) -> (Option<usize>, Layout) {
    let steps = wanted.size().saturating_sub(STEP / 2 + 1) / STEP + 1;
    let shelf = match wanted.align() {
        ..=STEP if steps < PLAIN_SHELVES => steps,
        LINE if PLAIN_SHELVES + steps < SHELVES => PLAIN_SHELVES + steps,
        _ => return (None, wanted),
    };
    (Some(shelf), layout_on(shelf))
}

#[inline]
fn layout_on(shelf: usize) -> Layout {
    let (steps, align) = shelf.checked_sub(PLAIN_SHELVES).map_or((shelf, STEP), |it| (it, LINE));
    // SAFETY: both alignments are powers of two, and the size is a few KiB at most.
    unsafe { Layout::from_size_align_unchecked(steps * STEP + STEP / 2, align) }
}

impl Shelves {
    #[inline]
    fn take(&self, shelf: usize) -> Option<*mut u8> {
        let block = Some(self.newest[shelf].get()).filter(|block| !block.is_null())?;
        // SAFETY: `put` wrote an address there, and nobody else has had the block since.
        self.newest[shelf].set(unsafe { block.cast::<*mut u8>().read() });
        self.room.set(self.room.get() + layout_on(shelf).size());
        Some(block)
    }

    /// # Safety
    /// `block` must be unused, and have the layout of `shelf`.
    #[inline]
    unsafe fn put(&self, shelf: usize, block: *mut u8) -> bool {
        let Some(room) = self.room.get().checked_sub(layout_on(shelf).size()) else { return false };
        self.room.set(room);
        // SAFETY: every shelf's blocks are large and aligned enough for an address.
        unsafe { block.cast::<*mut u8>().write(self.newest[shelf].replace(block)) };
        true
    }
}

// SAFETY: every block is the system's, with the layout that `place` gives for its request.
unsafe impl GlobalAlloc for Recycler {
    #[inline]
    unsafe fn alloc(&self, wanted: Layout) -> *mut u8 {
        let (shelf, layout) = place(wanted);
        let kept = shelf.and_then(|shelf| OWN.with(|own| own.take(shelf)));
        kept.unwrap_or_else(|| unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, wanted: Layout) -> *mut u8 {
        unsafe { System.alloc_zeroed(place(wanted).1) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, wanted: Layout) {
        let (shelf, layout) = place(wanted);
        if !shelf.is_some_and(|shelf| OWN.with(|own| unsafe { own.put(shelf, block) })) {
            unsafe { System.dealloc(block, layout) }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        let new = unsafe { Layout::from_size_align_unchecked(size, old.align()) };
        if place(old).0 == place(new).0 {
            let is_shelved = place(old).0.is_some();
            return if is_shelved { block } else { unsafe { System.realloc(block, old, size) } };
        }
        let moved = unsafe { self.alloc(new) };
        if !moved.is_null() {
            unsafe {
                moved.copy_from_nonoverlapping(block, old.size().min(size));
                self.dealloc(block, old);
            }
        }
        moved
    }
}

/// Frees what this thread has kept, so that sizes which are no longer in use don't fill its room.
pub(crate) fn keep_blocks() {
    start_over(MOST_KEPT_BYTES);
}

pub(crate) fn stop_keeping_blocks() {
    start_over(0);
}

fn start_over(room: usize) {
    OWN.with(|own| {
        for shelf in 0..SHELVES {
            while let Some(block) = own.take(shelf) {
                // SAFETY: a shelf holds only the system's blocks of its layout.
                unsafe { System.dealloc(block, layout_on(shelf)) };
            }
        }
        own.room.set(room);
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_aligned_apart_and_keep_their_bytes() {
        let (mut rng, mut live) = (fastrand::Rng::with_seed(7), Vec::new());
        keep_blocks();
        for _ in 0..20_000 {
            let most = rng.choice([40, 1100, 9000]).unwrap();
            let (size, mark) = (rng.usize(1..most), rng.u8(..));
            let mut layout = Layout::from_size_align(size, 1 << rng.u32(0..9)).unwrap();
            let block = if live.len() < rng.usize(1..200) {
                unsafe { Recycler.alloc(layout) }
            } else {
                let (block, old, old_mark): (*mut u8, Layout, u8) =
                    live.swap_remove(rng.usize(..live.len()));
                let holds = |at, size| unsafe { std::slice::from_raw_parts(at, size) };
                assert_eq!(holds(block, old.size()), vec![old_mark; old.size()]);
                if rng.bool() {
                    unsafe { Recycler.dealloc(block, old) };
                    continue;
                }
                layout = Layout::from_size_align(size, old.align()).unwrap();
                let (moved, kept) =
                    (unsafe { Recycler.realloc(block, old, size) }, size.min(old.size()));
                assert_eq!(holds(moved, kept), vec![old_mark; kept]);
                moved
            };
            assert!(block.addr().is_multiple_of(layout.align()));
            assert!(place(layout).1.size() >= size);
            unsafe { block.write_bytes(mark, size) };
            live.push((block, layout, mark));
        }
        assert!(OWN.with(|own| own.room.get()) < MOST_KEPT_BYTES);
        stop_keeping_blocks();
        assert!(OWN.with(|own| own.newest.iter().all(|block| block.get().is_null())));
    }
}
