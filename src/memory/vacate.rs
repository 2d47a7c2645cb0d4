//! Gives pages that others own back to the system.

/// Gives back the whole pages within `bytes`, whose contents are then arbitrary.
pub fn vacate(bytes: &mut [u8]) {
    // SAFETY: the call has no preconditions.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let Some(aligned) = bytes.get_mut(bytes.as_ptr().align_offset(page)..) else { return };
    let len = aligned.len() / page * page;
    // SAFETY: these whole pages are borrowed exclusively, and stay mapped.
    unsafe { libc::madvise(aligned.as_mut_ptr().cast(), len, libc::MADV_DONTNEED) };
}

/// Has `malloc` give back the pages of what has been freed.
pub fn trim_allocator() {
    // SAFETY: the call has no preconditions.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::malloc_trim(0)
    };
}
