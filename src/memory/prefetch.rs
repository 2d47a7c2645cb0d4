//! Sorted order is random order in memory. Asking for a record early hides the cache miss.

/// Hints that `items[index]` will be read soon. Any index is allowed.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and SSE is part of the x86-64 baseline.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults, and changes no memory, register or flag.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}

/// For a walk from record to record, in which each miss would hold up the next step. The processor's
/// own prefetching stops at every page.
#[inline(always)]
pub fn prefetch_stream(bytes: &[u8], at: usize) {
    const DISTANCE: usize = 1536;
    prefetch(bytes, at + DISTANCE);
    prefetch(bytes, at + DISTANCE + 64);
}
