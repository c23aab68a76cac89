//! Boxes as the builder handles them: one vector each.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};

/// A box no wider than this, in the frame, is not divided into bins or cells, as their rate would overflow `f32`.
/// It shapes the tree, and no answer.
pub(super) const LEAST_SIZE: f32 = 1e-30;

/// A box as minus its low corner in lanes 0 to 2 and its high corner in lanes 4 to 6, so that a union is
/// one lane-wise maximum. Lanes 3 and 7 mean nothing.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(super) struct Extent(pub(super) [f32; 8]);

impl Extent {
    /// Inside out by more than the frame is wide, and finite, so that no area is NaN.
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

    /// Half the surface area.
    #[inline(always)]
    pub(super) fn area(&self) -> f32 {
        let [x, y, z] = self.size();
        x * y + z * (x + y)
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0)
    }

    /// Twice the centre along one axis. Doubling changes no order, and saves a product.
    #[inline(always)]
    pub(super) fn middle(&self, axis: usize) -> f32 {
        self.0[4 + axis % 4] - self.0[axis % 4]
    }
}

/// The point at twice the centre of a loaded box, as a box.
#[inline(always)]
pub(super) fn middle_of<S: Simd>(extent: f32x8<S>) -> f32x8<S> {
    let (low, high) = extent.split();
    extent - high.combine(low)
}

/// A triangle's box, or part of it, with the triangle's id in the spare lanes.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub(super) struct Reference(pub(super) Extent);

impl Reference {
    /// The id is kept as two whole numbers, since its raw bits could be a slow subnormal or a NaN.
    #[inline(always)]
    pub(super) fn new(mut extent: Extent, id: u32) -> Self {
        (extent.0[3], extent.0[7]) = (f32::from(id as u16), f32::from((id >> 16) as u16));
        Self(extent)
    }

    #[inline(always)]
    pub(super) fn around<S: Simd>(simd: S, [a, b, c]: [[f32; 3]; 3], id: u32) -> Self {
        let (low_bits, high_bits) = (f32::from(id as u16), f32::from((id >> 16) as u16));
        let (a, b, c) = (padded(simd, a), padded(simd, b), padded(simd, c));
        let spare = f32x8::load_array(simd, [0.0, 0.0, 0.0, low_bits, 0.0, 0.0, 0.0, high_bits]);
        Self(Extent(((-a.min(b).min(c)).combine(a.max(b).max(c)) + spare).to_array()))
    }

    #[inline(always)]
    pub(super) fn id(&self) -> u32 {
        self.0.0[3] as u32 | (self.0.0[7] as u32) << 16
    }
}

#[inline(always)]
fn padded<S: Simd>(simd: S, [x, y, z]: [f32; 3]) -> f32x4<S> {
    f32x4::load_array(simd, [x, y, z, 0.0])
}

/// The box around some references, and the box around their doubled centres.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spread {
    pub(super) bounds: Extent,
    pub(super) middles: Extent,
}

impl Spread {
    pub(super) const EMPTY: Self = Self { bounds: Extent::EMPTY, middles: Extent::EMPTY };

    #[inline(always)]
    pub(super) fn of<S: Simd>(simd: S, references: &[Reference]) -> Self {
        let (mut bounds, mut middles) = (Extent::EMPTY.load(simd), Extent::EMPTY.load(simd));
        for reference in references {
            let extent = reference.0.load(simd);
            (bounds, middles) = (bounds.max(extent), middles.max(middle_of(extent)));
        }
        Self { bounds: Extent(bounds.to_array()), middles: Extent(middles.to_array()) }
    }

    #[inline(always)]
    pub(super) fn union(self, other: Self) -> Self {
        Self { bounds: self.bounds.union(other.bounds), middles: self.middles.union(other.middles) }
    }
}
