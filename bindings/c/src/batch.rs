//! Batches of rays, and the fork-join loop that runs every kind of batch on rayon's thread pool.

use std::cell::Cell;
use std::ops::Range;

use truecast::{Hit, Keep, Ray, RayArrays, Scalar};

use crate::memory::output;
use crate::prelude::*;
use crate::ray::{tc_hit, tc_ray};
use crate::shape::is_double;

/// The number of rays in one job. It is small enough for a thread's temporary results to stay in its cache.
const RAYS_PER_JOB: usize = 1024;
/// The number of slower queries, such as sweeps, in one job. A smaller job would not repay its scheduling.
const QUERIES_PER_JOB: usize = 64;

type Work<'a, T> = &'a (dyn Fn(Range<usize>, &mut [T]) -> Result + Sync);

/// Splits `items` into chunks of `chunk_size`, and runs `work` on them in parallel. `first` is the index of
/// `items[0]` in the whole batch. If several chunks fail, the error of the earliest is returned.
fn par_chunks<T: Send>(first: usize, items: &mut [T], chunk_size: usize, work: Work<'_, T>) -> Result {
    if items.len() <= chunk_size {
        return work(first..first + items.len(), items);
    }
    let half = items.len().div_ceil(chunk_size) / 2 * chunk_size;
    let (low, high) = items.split_at_mut(half);
    let (low, high) = rayon::join(
        || par_chunks(first, low, chunk_size, work),
        || par_chunks(first + half, high, chunk_size, work),
    );
    low.and(high)
}

/// Runs `work` on every item in parallel, even if some fail, and returns the error of the earliest that did.
pub(crate) fn par_for_each<T: Send>(
    items: &mut [T],
    work: impl Fn(usize, &mut T) -> Result + Sync,
) -> Result {
    par_chunks(0, items, QUERIES_PER_JOB, &|range, items| {
        let mut first_error = None;
        for (index, item) in range.zip(items) {
            if let Err(error) = work(index, item) {
                first_error.get_or_insert_with(|| error.in_item(index));
            }
        }
        first_error.map_or(Ok(()), Err)
    })
}

/// The rays of a batch, either as plain arrays, which are read in place, or as `tc_ray` structs. Any order gives
/// correct results, but a batch is fastest if each run of 64 rays is coherent.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_rays {
    /// The size of this struct, which its `_init` function sets.
    pub(crate) struct_size: u32,
    /// The `tc_scalar` of the plain arrays. The default is `TC_SCALAR_FLOAT`.
    pub(crate) scalar: u32,
    pub(crate) count: usize,
    /// Three numbers for each ray.
    pub(crate) origins: *const c_void,
    /// Three numbers for each ray: its direction, or its end point if `are_segments` is set.
    pub(crate) aims: *const c_void,
    /// The maximum distance of each ray, or null.
    pub(crate) maxima: *const c_void,
    /// The rays as structs. If this is not null, the plain arrays must be null.
    pub(crate) rays: *const tc_ray,
    pub(crate) are_segments: tc_bool,
    pub(crate) reserved: u32,
}

// SAFETY: the arrays are only read.
unsafe impl Sync for tc_rays {}

/// Sets the defaults, which describe a batch with no rays.
#[unsafe(no_mangle)]
pub extern "C" fn tc_rays_init(rays: Option<&mut MaybeUninit<tc_rays>>, struct_size: usize) -> tc_status {
    catch_errors(|| {
        init(rays, struct_size, tc_rays { struct_size: struct_size as u32, ..Default::default() })
    })
}

impl tc_rays {
    fn arrays<'a, T: Scalar + 'a>(&'a self, range: Range<usize>) -> Result<RayArrays<'a>> {
        // SAFETY: the header requires the caller to pass valid pointers and lengths.
        let origins = unsafe { input::<[T; 3]>("origins", self.origins.cast(), self.count) };
        // SAFETY: the header requires the caller to pass valid pointers and lengths.
        let aims = unsafe { input::<[T; 3]>("aims", self.aims.cast(), self.count) };
        let make = if self.are_segments == 0 { RayArrays::new } else { RayArrays::segments };
        let rays = make(&origins?[range.clone()], &aims?[range.clone()])?;
        if self.maxima.is_null() {
            return Ok(rays);
        }
        // SAFETY: the header requires the caller to pass valid pointers and lengths.
        let maxima = unsafe { input::<T>("maxima", self.maxima.cast(), self.count) };
        Ok(rays.with_max(&maxima?[range])?)
    }

    /// Validates the rays in `range`, and runs `work` on them.
    fn with(&self, range: Range<usize>, work: impl FnOnce(RayArrays<'_>) -> Result) -> Result {
        thread_local!(static RAYS: Cell<Vec<Ray>> = const { Cell::new(Vec::new()) });
        if self.rays.is_null() {
            let arrays = if is_double(self.scalar)? { Self::arrays::<f64> } else { Self::arrays::<f32> };
            // On an error, validate again from the first ray, so that the message gives the index in the whole batch.
            return work(
                arrays(self, range.clone())
                    .map_err(|error| arrays(self, 0..range.end).err().unwrap_or(error))?,
            );
        }
        if !(self.origins.is_null() && self.aims.is_null() && self.maxima.is_null()) {
            return Err(CallError::value("a batch takes either plain arrays or `rays`, not both"));
        }
        // SAFETY: the header requires the caller to pass valid pointers and lengths.
        let given = unsafe { input("rays", self.rays, self.count)? };
        with_scratch(&RAYS, |rays| {
            rays.clear();
            for index in range {
                rays.push(given[index].get().map_err(|error| error.in_item(index))?);
            }
            work(rays.as_slice().into())
        })
    }
}

/// Runs `tc_cast` for many rays, with bit-identical results. `hits` must have room for one result for each ray. A
/// batch of up to 1024 rays runs on the calling thread. An error names the first invalid ray, and leaves some results
/// unwritten.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_cast_batch(
    scene: tc_scene,
    rays: Option<&tc_rays>,
    filter: Option<&tc_filter>,
    hits: *mut tc_hit,
) -> tc_status {
    catch_errors(|| {
        thread_local!(static FOUND: Cell<Vec<Option<Hit>>> = const { Cell::new(Vec::new()) });
        let rays = settings!(rays);
        // SAFETY: the header requires the caller to pass valid pointers and lengths.
        let hits = unsafe { output("hits", hits, rays.count)? };
        query(scene, filter, |stored, filter| {
            par_chunks(0, hits, RAYS_PER_JOB, &|range, hits| {
                with_scratch(&FOUND, |found| {
                    rays.with(range, |rays| {
                        stored.scene.cast_batch(rays, filter, found);
                        hits.iter_mut().zip(&*found).try_for_each(|(place, &hit)| write_output(place, hit))
                    })
                })
            })
        })
    })
}

/// Runs `tc_cast_any` for many rays. Threads and errors are as in `tc_cast_batch`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_cast_any_batch(
    scene: tc_scene,
    rays: Option<&tc_rays>,
    filter: Option<&tc_filter>,
    are_hits: *mut tc_bool,
) -> tc_status {
    catch_errors(|| {
        thread_local!(static FOUND: Cell<Vec<bool>> = const { Cell::new(Vec::new()) });
        let rays = settings!(rays);
        // SAFETY: the header requires the caller to pass valid pointers and lengths.
        let flags = unsafe { output("are_hits", are_hits, rays.count)? };
        query(scene, filter, |stored, filter| {
            par_chunks(0, flags, RAYS_PER_JOB, &|range, flags| {
                with_scratch(&FOUND, |found| {
                    rays.with(range, |rays| {
                        stored.scene.cast_any_batch(rays, filter, found);
                        flags
                            .iter_mut()
                            .zip(&*found)
                            .try_for_each(|(place, &is_hit)| write_output(place, is_hit))
                    })
                })
            })
        })
    })
}

/// Runs `tc_cast_all` for many rays, and writes all the hits to one list. `starts` must have room for one more item
/// than there are rays. The hits of ray `n` are those from `starts[n]` up to `starts[n + 1]`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_cast_all_batch(
    scene: tc_scene,
    rays: Option<&tc_rays>,
    filter: Option<&tc_filter>,
    first_per_object: tc_bool,
    starts: *mut usize,
    hits: *mut tc_hit,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> tc_status {
    catch_errors(|| {
        let rays = settings!(rays);
        // SAFETY: the header requires the caller to pass valid pointers and lengths.
        let (starts, list) = unsafe {
            (output("starts", starts, rays.count.saturating_add(1))?, OutputList::new(hits, capacity, count)?)
        };
        let keep = Keep::new().first_per_object(first_per_object != 0);
        query(scene, filter, |stored, filter| {
            rays.with(0..rays.count, |rays| {
                let (mut found, mut start) = (Vec::new(), 0);
                stored.scene.cast_all_batch(rays, filter, keep, &mut found);
                for (index, place) in starts.iter_mut().enumerate() {
                    start += found[start..].iter().take_while(|hit| hit.0 < index).count();
                    place.write(start);
                }
                list.fill(found.iter().map(|hit| &hit.1))
            })
        })
    })
}
