//! Many rays, borrowed from the caller's own arrays.

use std::ops::Range;

use crate::Error;
use crate::accel::{TILE, Tile, prefetch_all, vectorized};
use crate::math::{MIN_SIZE, Ray, Vec3, is_supported, is_supported_direction};

/// `f32` or `f64`.
pub trait Scalar: sealed::Sealed {}

impl Scalar for f32 {}
impl Scalar for f64 {}

mod sealed {
    pub trait Sealed: Copy + Into<f64> + Sync {
        fn list(values: &[Self]) -> List<'_>;
    }

    /// Numbers of either precision.
    #[derive(Clone, Copy, Debug)]
    pub enum List<'a> {
        Single(&'a [f32]),
        Double(&'a [f64]),
    }

    impl Sealed for f32 {
        fn list(values: &[Self]) -> List<'_> {
            List::Single(values)
        }
    }

    impl Sealed for f64 {
        fn list(values: &[Self]) -> List<'_> {
            List::Double(values)
        }
    }
}

use crate::threads;
use sealed::List;

/// Runs `$body` on the slice in a list, whichever its precision.
macro_rules! with_values {
    ($list:expr, $values:ident => $body:expr) => {
        match $list {
            List::Single($values) => $body,
            List::Double($values) => $body,
        }
    };
}

#[inline(always)]
fn widen(value: impl Into<f64>) -> f64 {
    value.into()
}

#[inline(always)]
fn vector<T: Into<f64> + Copy>([x, y, z]: [T; 3]) -> Vec3 {
    Vec3::new(x.into(), y.into(), z.into())
}

/// The rays of a batch: a slice of [`Ray`]s, or plain `f32` or `f64` arrays, which are read where they lie.
#[derive(Clone, Copy, Debug)]
pub struct RayArrays<'a>(Layout<'a>);

#[derive(Clone, Copy, Debug)]
enum Layout<'a> {
    Rays(&'a [Ray]),
    Arrays(Arrays<'a>),
}

#[derive(Clone, Copy, Debug)]
struct Arrays<'a> {
    origins: List<'a>,
    aims: List<'a>,
    maxima: Option<List<'a>>,
    len: usize,
    are_segments: bool,
    /// No direction needs rescaling.
    are_moderate: bool,
}

/// Arrays are checked in runs of this many, which threads share.
const RUN: usize = 1 << 14;

impl<'a> RayArrays<'a> {
    /// A ray from each origin along its direction. The error names the first that [`Ray::new`] would refuse.
    pub fn new<T: Scalar>(origins: &'a [[T; 3]], directions: &'a [[T; 3]]) -> Result<Self, Error> {
        Arrays::checked(T::list(origins.as_flattened()), T::list(directions.as_flattened()), false)
    }

    /// A segment between each pair of points. The error names the first that [`Ray::segment`] would refuse.
    pub fn segments<T: Scalar>(from: &'a [[T; 3]], to: &'a [[T; 3]]) -> Result<Self, Error> {
        Arrays::checked(T::list(from.as_flattened()), T::list(to.as_flattened()), true)
    }

    /// Gives each ray of plain arrays its greatest distance. [`Ray`]s carry their own, so they are refused.
    pub fn with_max<T: Scalar>(self, maxima: &'a [T]) -> Result<Self, Error> {
        let Layout::Arrays(arrays) = self.0 else {
            return Err(Error::WrongCount {
                what: "distances for rays that have their own",
                expected: 0,
                found: maxima.len(),
            });
        };
        if maxima.len() != arrays.len {
            return Err(Error::WrongCount {
                what: "greatest distances",
                expected: arrays.len,
                found: maxima.len(),
            });
        }
        let arrays = Arrays { maxima: Some(T::list(maxima)), ..arrays };
        if !maxima.iter().fold(true, |valid, &max| valid & (widen(max) >= 0.0)) {
            arrays.first_fault()?;
        }
        Ok(Self(Layout::Arrays(arrays)))
    }

    /// How many rays there are.
    pub fn len(&self) -> usize {
        match self.0 {
            Layout::Rays(rays) => rays.len(),
            Layout::Arrays(arrays) => arrays.len,
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub(super) fn ray(&self, index: usize) -> Ray {
        match &self.0 {
            Layout::Rays(rays) => rays[index],
            Layout::Arrays(arrays) => {
                arrays.ray(index).expect("the arrays were checked when they were borrowed")
            }
        }
    }

    /// Writes the lines and ranges of the rays from `first` on into a tile, if they are plain arrays that need no
    /// rescaling. Returns whether they are.
    pub(super) fn load(&self, first: usize, tile: &mut Tile) -> bool {
        let Layout::Arrays(arrays @ Arrays { are_moderate: true, .. }) = &self.0 else { return false };
        vectorized(
            #[inline(always)]
            || arrays.load(first..first + tile.len, tile),
        );
        true
    }
}

impl<'a> Arrays<'a> {
    fn checked(origins: List<'a>, aims: List<'a>, are_segments: bool) -> Result<RayArrays<'a>, Error> {
        let (len, found) = (
            with_values!(origins, values => values.len() / 3),
            with_values!(aims, values => values.len() / 3),
        );
        if found != len {
            return Err(Error::WrongCount {
                what: if are_segments { "end points" } else { "directions" },
                expected: len,
                found,
            });
        }
        let are_moderate = match (origins, aims) {
            (List::Single(origins), List::Single(aims)) => are_plainly_valid(origins, aims, are_segments),
            (List::Double(origins), List::Double(aims)) => are_plainly_valid(origins, aims, are_segments),
            _ => false,
        };
        let arrays = Self { origins, aims, maxima: None, len, are_segments, are_moderate };
        if !are_moderate {
            arrays.first_fault()?;
        }
        Ok(RayArrays(Layout::Arrays(arrays)))
    }

    fn first_fault(&self) -> Result<(), Error> {
        (0..self.len)
            .try_for_each(|index| self.ray(index).map(drop).map_err(|error| error.in_item("ray", index)))
    }

    #[inline]
    fn ray(&self, index: usize) -> Result<Ray, Error> {
        let at = |list| with_values!(list, values => vector(values.as_chunks().0[index]));
        let (origin, aim) = (at(self.origins), at(self.aims));
        let ray = if self.are_segments { Ray::segment(origin, aim)? } else { Ray::new(origin, aim)? };
        self.maxima
            .map_or(Ok(ray), |maxima| ray.with_max(with_values!(maxima, values => widen(values[index]))))
    }

    /// What `RayInterval` gives ray by ray, in loops that vectorise.
    #[inline(always)]
    fn load(&self, range: Range<usize>, tile: &mut Tile) {
        for (list, [x, y, z]) in [(self.origins, &mut tile.origin), (self.aims, &mut tile.aim)] {
            with_values!(list, values => {
                // The processor's own prefetcher loses track during the traversal between two tiles.
                prefetch_all(values.get(3 * range.end..3 * (range.end + TILE)).unwrap_or(&[]));
                for (((value, x), y), z) in values.as_chunks::<3>().0[range.clone()].iter().zip(x).zip(y).zip(z) {
                    Vec3 { x: *x, y: *y, z: *z } = vector(*value);
                }
            });
        }
        let (segment, end) = if self.are_segments { (1.0, 1.0) } else { (0.0, f64::INFINITY) };
        tile.segment.fill(segment);
        tile.near.fill(0.0);
        tile.far.fill(end);
        if let Some(maxima) = self.maxima {
            let Tile { origin, aim, far, .. } = tile;
            with_values!(maxima, values => {
                for (lane, (max, far)) in values[range].iter().zip(far).enumerate() {
                    let direction = [0, 1, 2].map(|axis| aim[axis][lane] - segment * origin[axis][lane]);
                    *far = crate::math::lesser(widen(*max) / Vec3::from(direction).length(), end);
                }
            });
        }
    }
}

fn are_plainly_valid<T: Into<f64> + Copy + Sync>(origins: &[T], aims: &[T], are_segments: bool) -> bool {
    let runs = origins.as_chunks::<3>().0.chunks(RUN).zip(aims.as_chunks::<3>().0.chunks(RUN));
    let mut verdicts = threads::map(runs, |(origins, aims)| {
        vectorized(
            #[inline(always)]
            || {
                let mut valid = true;
                for (&origin, &aim) in origins.iter().zip(aims) {
                    let (origin, aim) = (vector(origin), vector(aim));
                    let is_aim_valid = if are_segments {
                        is_supported(aim) & ((aim - origin).max_abs() >= MIN_SIZE)
                    } else {
                        is_supported_direction(aim)
                    };
                    valid &= is_supported(origin) & is_aim_valid;
                }
                valid
            },
        )
    });
    verdicts.all(|is_valid| is_valid)
}

impl<'a> From<&'a [Ray]> for RayArrays<'a> {
    fn from(rays: &'a [Ray]) -> Self {
        Self(Layout::Rays(rays))
    }
}

impl<'a> From<&'a Vec<Ray>> for RayArrays<'a> {
    fn from(rays: &'a Vec<Ray>) -> Self {
        rays.as_slice().into()
    }
}

impl<'a, const N: usize> From<&'a [Ray; N]> for RayArrays<'a> {
    fn from(rays: &'a [Ray; N]) -> Self {
        rays.as_slice().into()
    }
}

impl<'a> From<&RayArrays<'a>> for RayArrays<'a> {
    fn from(rays: &RayArrays<'a>) -> Self {
        *rays
    }
}
