//! An allocator that keeps count, for tests of leaks and of huge allocations.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::Relaxed};

pub static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);
pub static LARGEST: AtomicUsize = AtomicUsize::new(0);

/// The allocation of `DOOMED_SIZE` or more that takes this to 0 fails.
pub static COUNTDOWN: AtomicIsize = AtomicIsize::new(0);

/// Smaller allocations are bookkeeping, whose failure aborts.
const DOOMED_SIZE: usize = 48 << 10;

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call fails, or goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() >= DOOMED_SIZE
            && COUNTDOWN.load(Relaxed) > 0
            && COUNTDOWN.fetch_sub(1, Relaxed) == 1
        {
            return std::ptr::null_mut();
        }
        LIVE_BYTES.fetch_add(layout.size(), Relaxed);
        if layout.size() > LARGEST.load(Relaxed) {
            LARGEST.fetch_max(layout.size(), Relaxed);
        }
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}
