//! Gives pages that others own back to the system.

/// Gives back the pages of an array. They still read as zeros, so its owner sees no change.
///
/// Returns whether they were out already. If not, the next call tells whether this kind of memory
/// has let them go.
///
/// # Safety
/// `zeros` must hold only zeros.
pub unsafe fn vacate(zeros: &mut [u8]) -> bool {
    // SAFETY: the call has no preconditions.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let Some(aligned) = zeros.get_mut(zeros.as_ptr().align_offset(page)..) else { return false };
    let pages = aligned.len() / page;
    if pages == 0 {
        return false;
    }
    // Whatever moves or touches the array does so from end to end, so one page speaks for all.
    let (middle, mut residence) = (aligned[pages / 2 * page..].as_mut_ptr(), 1);
    // SAFETY: the page is mapped, and its answer takes one byte.
    if unsafe { libc::mincore(middle.cast(), page, &raw mut residence) } == 0 && residence & 1 == 0
    {
        return true;
    }
    // SAFETY: these whole pages hold zeros, and will read as zeros again.
    unsafe { libc::madvise(aligned.as_mut_ptr().cast(), pages * page, libc::MADV_DONTNEED) };
    false
}

/// Has `malloc` give back the pages of what has been freed.
pub fn trim_allocator() {
    // SAFETY: the call has no preconditions.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::malloc_trim(0)
    };
}
