//! Requests transparent huge pages for the large arrays of a BVH.

#![allow(unsafe_code)]

/// Asks Linux to back an array that has not been touched yet with 2 MiB pages, as far as whole ones fit.
///
/// With 4 KiB pages, a ray in a large BVH misses the TLB at nearly every step, and a build takes a page fault
/// for every 4 KiB. The kernel may ignore the request, and on other systems this does nothing.
pub(super) fn prefer_huge_pages<T>(array: &mut [T]) {
    #[cfg(target_os = "linux")]
    {
        const PAGE: usize = 2 << 20;
        let start = array.as_mut_ptr().cast::<u8>();
        let skipped = start.addr().next_multiple_of(PAGE) - start.addr();
        let len = size_of_val(array).saturating_sub(skipped) / PAGE * PAGE;
        if len > 0 {
            // SAFETY: the range lies within the array, and this advice changes no contents.
            unsafe { libc::madvise(start.add(skipped).cast(), len, libc::MADV_HUGEPAGE) };
        }
    }
    let _ = array;
}
