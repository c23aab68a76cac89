//! The ray-box test of BVH traversal (Kay and Kajiya's slabs, 1986), padded so that it never rejects a box that the
//! exact ray meets.

#![allow(unsafe_code)]

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};

use super::frame::ROUNDING_F32;
use super::node::{Axis, Node, WIDTH};

/// Slopes nearer zero than this are replaced by it, so that no inverse is infinite. Across the frame
/// that moves a ray by less than the frame's least padding.
pub(super) const LEAST_SLOPE: f32 = 1e-17;

/// One axis of the slab test. The ray crosses the plane at coordinate `p` at the depth
/// `p * inverse + offset`.
///
/// # Error bound
/// Errors are relative, in multiples of the unit roundoff `u`. The term `p * inverse` has an error of 2 from
/// the inverse (rounding the slope, and the division), 1 from the product if it is not fused, 1 from the sum,
/// 1 from rounding the vertex and 1 from growing the plane. The offset has the same 2, 1 and 1, and 2 more
/// from rounding and padding the base. It is therefore enough to move each plane outward by `8 u |p|`, which
/// the builder does, and to move the base by `8 u |base|` plus the padding, which is done here.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slab<V> {
    pub(super) inverse: V,
    pub(super) low_offset: V,
    pub(super) high_offset: V,
}

impl<V> Slab<V> {
    /// `step` is the change in this coordinate per unit of depth.
    #[inline(always)]
    pub(super) fn new<S: Simd>(base: V, step: V, padding: V) -> Self
    where
        V: SimdFloat<S, Element = f32>,
    {
        let (inverse, pad) =
            (V::splat(base.token(), 1.0) / step.abs().max(LEAST_SLOPE).copysign(step), pad(base, padding));
        Self { inverse, low_offset: -(base + pad) * inverse, high_offset: (pad - base) * inverse }
    }
}

/// The distance by which the base is moved to make the test conservative.
#[inline(always)]
fn pad<S: Simd, V: SimdFloat<S, Element = f32>>(base: V, padding: V) -> V {
    base.abs().mul_add(8.0 * ROUNDING_F32, padding + padding)
}

/// The offset, in floats, of the row of `Node::planes` through which a ray enters boxes on one axis.
///
/// It is always the start of one of the six rows. The unchecked reads below rely on that. Zero is a valid
/// value.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub(super) struct EntryRow(u32);

impl EntryRow {
    /// A ray whose direction is negative on an axis enters boxes through their max planes.
    const fn new(axis: u32, runs_down: u32) -> Self {
        assert!(axis < 3);
        Self((2 * axis + runs_down % 2) * WIDTH as u32)
    }

    #[inline(always)]
    pub(super) fn axis(self) -> Axis {
        // SAFETY: there are two rows for each axis, so the quotient is 0, 1 or 2, which are the values of `Axis`.
        unsafe { std::mem::transmute(self.0 / (2 * WIDTH as u32)) }
    }

    /// Computes [`new`](Self::new) for a vector of rays, and stores the results at the start of `rows`.
    #[inline(always)]
    pub(super) fn store_all<S: Simd>(rows: &mut [Self], axis: S::u32s, runs_down: S::u32s) {
        let (rows, numbers) = (&mut rows[..S::u32s::LEN], (axis + axis + runs_down).min(5) << WIDTH.ilog2());
        // SAFETY: the type is a transparent `u32`, and each number is that of a row below six, times `WIDTH`.
        numbers.store_slice(unsafe { std::slice::from_raw_parts_mut(rows.as_mut_ptr().cast(), rows.len()) });
    }
}

/// One ray's slab test against the eight boxes of a node. The axes may be in any order, provided that all the
/// arrays use the same one.
#[derive(Clone, Copy, Debug)]
pub(super) struct BoxTest {
    pub(super) inverse: [f32; 3],
    pub(super) entry_offset: [f32; 3],
    pub(super) exit_offset: [f32; 3],
    pub(super) entry_rows: [EntryRow; 3],
    /// Three times the ray's octant, which is the position of its bits in `Node::order`.
    pub(super) order_shift: u32,
}

impl BoxTest {
    /// `base` and `inverse` have x, y and z in their first three lanes. Bit `axis` of `octant` is set if the
    /// ray's direction is negative on that axis.
    #[inline(always)]
    pub(super) fn new<S: Simd>(base: f32x4<S>, inverse: f32x4<S>, padding: f32, octant: u32) -> Self {
        const fn rows(octant: u32) -> ([EntryRow; 3], u32) {
            (
                [EntryRow::new(0, octant), EntryRow::new(1, octant >> 1), EntryRow::new(2, octant >> 2)],
                3 * octant,
            )
        }
        static ROWS: [([EntryRow; 3], u32); 8] =
            [rows(0), rows(1), rows(2), rows(3), rows(4), rows(5), rows(6), rows(7)];
        let (entry_rows, order_shift) = ROWS[octant as usize % 8];
        let (middle, pad) = (base * inverse, pad(base, f32x4::splat(base.simd, padding)));
        let (entry, exit) = (pad.mul_sub(-inverse.abs(), middle), pad.mul_sub(inverse.abs(), middle));
        let axes = |[x, y, z, _]: [f32; 4]| [x, y, z];
        let (entry_offset, exit_offset) = (axes(entry.to_array()), axes(exit.to_array()));
        Self { inverse: axes(inverse.to_array()), entry_offset, exit_offset, entry_rows, order_shift }
    }

    /// The depths at which the ray enters and leaves each box, within `near` to `far`.
    #[inline(always)]
    pub(super) fn spans<S: Simd>(&self, simd: S, node: &Node, near: f32, far: f32) -> (f32x8<S>, f32x8<S>) {
        let (x, y, z) = (self.slab(simd, node, 0), self.slab(simd, node, 1), self.slab(simd, node, 2));
        (x.0.max(y.0).max(z.0.max(near)), x.1.min(y.1).min(z.1.min(far)))
    }

    #[inline(always)]
    fn slab<S: Simd>(&self, simd: S, node: &Node, axis: usize) -> (f32x8<S>, f32x8<S>) {
        let (planes, row) = (node.planes.as_flattened().as_ptr(), self.entry_rows[axis].0 as usize);
        // SAFETY: `row` is the start of one of the six rows, and flipping this bit gives the other of its pair.
        let (entry, exit) = unsafe { (&*planes.add(row).cast(), &*planes.add(row ^ WIDTH).cast()) };
        (
            f32x8::load_array_ref(simd, entry).mul_add(self.inverse[axis], self.entry_offset[axis]),
            f32x8::load_array_ref(simd, exit).mul_add(self.inverse[axis], self.exit_offset[axis]),
        )
    }
}
