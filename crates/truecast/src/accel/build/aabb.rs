//! The builder's axis-aligned bounding boxes (AABBs) and triangle references. Each fits one eight-lane `f32`
//! vector. Coordinates are in the BVH's frame, which is the cube from -1 to 1.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};

/// A box that is no wider than this is not divided into bins or cells, because the number of them per unit of
/// length could overflow `f32`. It affects the shape of the BVH, and never an answer.
pub(super) const MIN_BINNED_SIZE: f32 = 1e-30;

/// An AABB, with its negated minimum corner in lanes 0 to 2 and its maximum corner in lanes 4 to 6. The
/// negation makes the union of two boxes a single lane-wise maximum. Lanes 3 and 7 are not part of the box.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(super) struct Aabb(pub(super) [f32; 8]);

impl Aabb {
    /// The box that contains nothing, and is the identity of [`union`](Self::union). It is inverted by more
    /// than the width of the frame. It is finite so that no area is NaN.
    pub(super) const EMPTY: Self = Self([-8.0; 8]);

    #[inline(always)]
    pub(super) fn of_point([x, y, z]: [f32; 3]) -> Self {
        Self([-x, -y, -z, 0.0, x, y, z, 0.0])
    }

    #[inline(always)]
    pub(super) fn of_triangle([a, b, c]: [[f32; 3]; 3]) -> Self {
        Self::of_point(a).union(Self::of_point(b)).union(Self::of_point(c))
    }

    #[inline(always)]
    pub(super) fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(
            |lane| if self.0[lane] > other.0[lane] { self.0[lane] } else { other.0[lane] },
        ))
    }

    #[inline(always)]
    pub(super) fn intersection(self, other: Self) -> Self {
        Self(std::array::from_fn(
            |lane| if self.0[lane] < other.0[lane] { self.0[lane] } else { other.0[lane] },
        ))
    }

    #[inline(always)]
    pub(super) fn low(&self) -> [f32; 3] {
        [-self.0[0], -self.0[1], -self.0[2]]
    }

    #[inline(always)]
    pub(super) fn high(&self) -> [f32; 3] {
        [self.0[4], self.0[5], self.0[6]]
    }

    #[inline(always)]
    pub(super) fn size(&self) -> [f32; 3] {
        [self.0[0] + self.0[4], self.0[1] + self.0[5], self.0[2] + self.0[6]]
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.size().iter().any(|&size| size < 0.0)
    }

    /// Half the surface area. The surface area heuristic only compares areas, so the factor does not matter.
    #[inline(always)]
    pub(super) fn area(&self) -> f32 {
        let [x, y, z] = self.size();
        x * y + z * (x + y)
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0)
    }

    /// Twice the box's centre along one axis. The builder only orders and bins centroids, so it need not
    /// halve them.
    #[inline(always)]
    pub(super) fn centroid_x2(&self, axis: usize) -> f32 {
        self.0[4 + axis % 4] - self.0[axis % 4]
    }
}

/// Takes a box in a vector, and returns the box of zero size at twice its centre.
#[inline(always)]
pub(super) fn centroid_x2_of<S: Simd>(aabb: f32x8<S>) -> f32x8<S> {
    let (low, high) = aabb.split();
    aabb - high.combine(low)
}

/// A triangle as the builder sorts it (a `PrimRef` in Embree): its box, with its id in lanes 3 and 7. After a
/// spatial split a triangle has several references, each bounding a part of it.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub(super) struct Reference(pub(super) Aabb);

impl Reference {
    /// The id is stored as two 16-bit integers converted to `f32`. Its raw bits could be a NaN, or a
    /// subnormal number, which is slow on some CPUs.
    #[inline(always)]
    pub(super) fn new(mut aabb: Aabb, id: u32) -> Self {
        (aabb.0[3], aabb.0[7]) = (f32::from(id as u16), f32::from((id >> 16) as u16));
        Self(aabb)
    }

    #[inline(always)]
    pub(super) fn of_triangle<S: Simd>(simd: S, [a, b, c]: [[f32; 3]; 3], id: u32) -> Self {
        let (low_bits, high_bits) = (f32::from(id as u16), f32::from((id >> 16) as u16));
        let (a, b, c) = (load_point(simd, a), load_point(simd, b), load_point(simd, c));
        let id_lanes = f32x8::load_array(simd, [0.0, 0.0, 0.0, low_bits, 0.0, 0.0, 0.0, high_bits]);
        Self(Aabb(((-a.min(b).min(c)).combine(a.max(b).max(c)) + id_lanes).to_array()))
    }

    #[inline(always)]
    pub(super) fn id(&self) -> u32 {
        self.0.0[3] as u32 | (self.0.0[7] as u32) << 16
    }
}

#[inline(always)]
fn load_point<S: Simd>(simd: S, [x, y, z]: [f32; 3]) -> f32x4<S> {
    f32x4::load_array(simd, [x, y, z, 0.0])
}

/// The bounds of a set of references, and the bounds of their centroids.
#[derive(Clone, Copy, Debug)]
pub(super) struct CentroidBounds {
    pub(super) bounds: Aabb,
    /// The box around the [doubled centroids](Aabb::centroid_x2).
    pub(super) centroids: Aabb,
}

impl CentroidBounds {
    pub(super) const EMPTY: Self = Self { bounds: Aabb::EMPTY, centroids: Aabb::EMPTY };

    #[inline(always)]
    pub(super) fn of<S: Simd>(simd: S, references: &[Reference]) -> Self {
        let (mut bounds, mut centroids) = (Aabb::EMPTY.load(simd), Aabb::EMPTY.load(simd));
        for reference in references {
            let aabb = reference.0.load(simd);
            (bounds, centroids) = (bounds.max(aabb), centroids.max(centroid_x2_of(aabb)));
        }
        Self { bounds: Aabb(bounds.to_array()), centroids: Aabb(centroids.to_array()) }
    }

    #[inline(always)]
    pub(super) fn union(self, other: Self) -> Self {
        Self { bounds: self.bounds.union(other.bounds), centroids: self.centroids.union(other.centroids) }
    }
}
