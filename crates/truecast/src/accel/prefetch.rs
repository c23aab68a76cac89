//! Software prefetch hints for x86-64 and AArch64. They affect only speed, and do nothing on other targets.

#![allow(unsafe_code)]

/// Prefetches a slice that is about to be read or written, in steps of one cache line.
#[inline(always)]
pub(crate) fn prefetch_all<T>(values: &[T]) {
    prefetch_ahead(values, 0);
}

/// Prefetches as much memory as `values` takes, from `distance` elements further on. That may be beyond the end of the
/// array. Processors drop prefetches that come in long bursts, so a loop should ask for a little at a time.
#[inline(always)]
pub(crate) fn prefetch_ahead<T>(values: &[T], distance: usize) {
    for offset in (0..size_of_val(values)).step_by(64) {
        prefetch(values.as_ptr().wrapping_add(distance).cast::<u8>().wrapping_add(offset));
    }
}

/// Prefetches the cache line at `address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, and x86-64 always has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch reads nothing and cannot fault.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}
