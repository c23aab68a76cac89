//! The job sizes by which the stages of a build divide their work between threads.

use rayon::prelude::*;

use crate::accel::huge_pages::prefer_huge_pages;

/// A pass over all the triangles is divided into jobs of about this many.
pub(super) const TRIANGLES_PER_JOB: usize = 1024;

/// A subtree with at most this many triangles is not worth dividing between threads.
pub(super) const SERIAL_SUBTREE: usize = 256;

/// Returns `len` copies of `value`. Page faults on new memory are a large part of a build's time, so a long
/// vector is filled in parallel.
pub(super) fn filled_in_parallel<T: Clone + Send>(len: usize, value: T) -> Vec<T> {
    let mut values = Vec::with_capacity(len);
    prefer_huge_pages(values.spare_capacity_mut());
    if len <= TRIANGLES_PER_JOB {
        values.resize(len, value);
    } else {
        values.par_extend(rayon::iter::repeat_n(value, len).with_min_len(TRIANGLES_PER_JOB));
    }
    values
}
