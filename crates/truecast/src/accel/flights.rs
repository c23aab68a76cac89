//! The rays of a stream, prepared together in vectors and read one at a time.

use std::hint::select_unpredictable;

use fearless_simd::Select;
use fearless_simd::prelude::*;

use super::beam::{BoxTest, Goal, Rebased};
use super::frame::Frame;
use super::leaf::Slot;
use super::node::Child;
use super::rows::{Narrowed, store};
use super::shear::coordinate_error;
use super::sieve::{Sieve, lower};
use super::tile::{TILE, TILES, Tile};
use super::tree::PlaneRow;
use super::wide::{Lanes, Wide};
use crate::math::{Real, Reals};

pub(super) const RAYS: usize = TILES * TILE;

/// The extra cache line keeps one ray's values out of each other's cache sets.
type Row<T> = [T; RAYS + 16];

/// The fields of each ray's `BoxTest` and `Sieve`.
#[repr(C, align(64))]
pub(super) struct Flights {
    inverse: [Row<f32>; 3],
    entry_offset: [Row<f32>; 2],
    exit_offset: [Row<f32>; 2],
    /// Along the ray the slab's offsets are this and its negative.
    pad: Row<f32>,
    entry_planes: [Row<PlaneRow>; 3],
    /// Three times the octant.
    pub(super) shift: Row<u32>,
    base: [Row<f32>; 2],
    back_slope: [Row<f32>; 2],
    delta: Row<f32>,
    pub(super) near: Row<f32>,
    pub(super) limit: Row<f32>,
    sure_near: Row<f32>,
    sure_far: Row<f32>,
    held_leaf: Row<u32>,
    held_lane: Row<u32>,
}

/// A vector's components with the longest axis last, in the order of `axes_of`.
#[inline(always)]
fn turn<R: Real>(Reals([x, y, z]): Reals<R>, y_wins: R::Mask, z_wins: R::Mask) -> Reals<R> {
    Reals([
        R::select(z_wins, x, R::select(y_wins, z, y)),
        R::select(z_wins, y, R::select(y_wins, x, z)),
        R::select(z_wins, z, R::select(y_wins, y, x)),
    ])
}

/// The rays from lane `start`, each re-based across its longest axis, and the number of that axis.
#[inline(always)]
fn rebase<W: Wide>(zero: W, frame: &Frame, tile: &Tile, start: usize) -> (Rebased<W>, W) {
    let (direction, center) = (zero.load_rows(&tile.direction, start), frame.center);
    let [x, y, z] = [direction.0[0].abs(), direction.0[1].abs(), direction.0[2].abs()];
    let (y_wins, z_wins) = (x.is_below(y), x.greater(y).is_below(z));
    let center = Reals([zero.constant(center.x), zero.constant(center.y), zero.constant(center.z)]);
    let offset = turn(zero.load_rows(&tile.origin, start).minus(center), y_wins, z_wins);
    let along = W::select(z_wins, zero.constant(2.0), W::select(y_wins, zero.constant(1.0), zero));
    (Rebased::new(frame, offset, turn(direction, y_wins, z_wins), tile.blur), along)
}

impl Flights {
    /// Prepares a tile's rays as those from number `first` on.
    #[inline(always)]
    pub(super) fn board<S: Simd>(&mut self, simd: S, frame: &Frame, tile: &Tile, first: usize, goal: Goal) {
        let zero = Lanes::zero(simd);
        for start in (0..TILE).step_by(S::f32s::LEN) {
            let (a, b) =
                (rebase(zero, frame, tile, start), rebase(zero, frame, tile, start + Lanes::<S>::LANES));
            let (rays, at) = (Narrowed::<S>::new(&[a.0, b.0], tile, start, goal), first % RAYS + start);
            for (axis, slab) in rays.slabs.iter().enumerate() {
                store(&mut self.base[axis], at, rays.base[axis]);
                store(&mut self.back_slope[axis], at, rays.back_slope[axis]);
                store(&mut self.inverse[axis], at, slab.inverse);
                store(&mut self.entry_offset[axis], at, slab.offsets()[0]);
                store(&mut self.exit_offset[axis], at, slab.offsets()[1]);
            }
            store(&mut self.inverse[2], at, rays.sign);
            store(&mut self.pad, at, rays.fuzz + rays.fuzz);
            let (least, growth) = (coordinate_error(1.0, 0.0), coordinate_error(1.0, 1.0));
            store(&mut self.delta, at, rays.fuzz.mul_add(growth, least));
            store(&mut self.near, at, rays.near);
            store(&mut self.limit, at, rays.limit);
            store(&mut self.sure_near, at, rays.sure_near);
            store(&mut self.sure_far, at, rays.sure_far);
            store(&mut self.held_leaf, at, S::u32s::splat(simd, Child::END.0));

            let along: S::u32s = a.1.narrow(b.1).to_int();
            let mut octant = S::u32s::splat(simd, 0);
            for (place, inverse) in
                [rays.slabs[0].inverse, rays.slabs[1].inverse, rays.sign].into_iter().enumerate()
            {
                let axis = along + (place as u32 + 1);
                let (axis, downward) = (axis.simd_gt(2).select(axis - 3, axis), inverse.to_bits() >> 31);
                PlaneRow::store_all(&mut self.entry_planes[place][at..], axis, downward);
                octant |= downward << axis;
            }
            store(&mut self.shift, at, octant + octant + octant);
        }
    }

    #[inline(always)]
    pub(super) fn box_test(&self, ray: usize) -> BoxTest {
        BoxTest {
            inverse: [self.inverse[0][ray], self.inverse[1][ray], self.inverse[2][ray]],
            entry_offset: [self.entry_offset[0][ray], self.entry_offset[1][ray], -self.pad[ray]],
            exit_offset: [self.exit_offset[0][ray], self.exit_offset[1][ray], self.pad[ray]],
            entry_planes: [self.entry_planes[0][ray], self.entry_planes[1][ray], self.entry_planes[2][ray]],
            octant: self.shift[ray] / 3,
        }
    }

    #[inline(always)]
    pub(super) fn sieve(&self, ray: usize) -> Sieve {
        let axis = |place: usize| self.entry_planes[place][ray].axis();
        Sieve {
            axes: [axis(0), axis(1), axis(2)],
            base: [self.base[0][ray], self.base[1][ray]],
            back_slope: [self.back_slope[0][ray], self.back_slope[1][ray]],
            sign: self.inverse[2][ray],
            delta: self.delta[ray],
            near: self.near[ray],
            limit: self.limit[ray],
            sure_near: self.sure_near[ray],
            sure_far: self.sure_far[ray],
            held: Slot { leaf: Child(self.held_leaf[ray]), lane: self.held_lane[ray] },
        }
    }

    /// One turn of [`Sieve::sift_in_turn`] without a branch. Says whether the triangle is now held, and whether it is
    /// doubtful.
    #[inline(always)]
    pub(super) fn offer(
        &mut self,
        ray: usize,
        slot: Slot,
        (low, high): (f32, f32),
        is_sure: bool,
        goal: Goal,
    ) -> (bool, bool) {
        let (ray, limit) = (ray % RAYS, self.limit[ray % RAYS]);
        let is_held = is_sure & (high < self.sure_far[ray]);
        let is_doubtful = !is_held & (low <= limit) & (high >= self.near[ray]);
        // What is not held is written to a spare place.
        let to = select_unpredictable(is_held, ray, RAYS);
        let cap = if goal == Goal::Any { f32::NEG_INFINITY } else { f32::INFINITY };
        (self.limit[to], self.sure_far[to]) = (lower(lower(limit, high), cap), low);
        (self.held_leaf[to], self.held_lane[to]) = (slot.leaf.0, slot.lane);
        (is_held, is_doubtful)
    }

    /// Gives a tile its held hits.
    pub(super) fn land(&self, tile: &mut Tile, first: usize) {
        tile.held_leaf.copy_from_slice(&self.held_leaf[first..][..TILE]);
        tile.held_lane.copy_from_slice(&self.held_lane[first..][..TILE]);
    }
}
