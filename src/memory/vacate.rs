//! Gives the pages of an array of zeros back to the system. They still read as zeros, so whoever
//! owns the array sees no change, and the process has that much more room.

/// Returns whether the pages were out already. If not, it gives them back now, where the kind of
/// memory allows that, and the next call tells whether it did.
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
