//! A packet's rays against the triangles of a leaf.

use fearless_simd::prelude::*;
use fearless_simd::{Select, f32x8};

use super::course::Course;
use super::descent::Descent;
use crate::accel::beam::Goal;
use crate::accel::leaf::Slot;
use crate::accel::node::Child;
use crate::accel::rows::{load, store};
use crate::accel::shear::{Sheared, depth, edge_error};
use crate::accel::sieve::Sieve;
use crate::accel::tile::TILE;

impl<S: Simd> Descent<'_, S> {
    /// Tests a few `rays` against a leaf one at a time, with the triangles in the lanes.
    #[inline(always)]
    pub(super) fn sift_each(&mut self, child: Child, mut rays: u64) {
        let Self { simd, tree, course, goal, .. } = *self;
        while rays != 0 {
            let ray = rays.trailing_zeros() as usize % TILE;
            rays &= rays - 1;
            let mut sieve = Sieve {
                axes: course.axes,
                base: [self.packet.base[0][ray], self.packet.base[1][ray]],
                back_slope: [self.packet.back_slope[0][ray], self.packet.back_slope[1][ray]],
                sign: course.sign,
                delta: course.delta,
                near: self.packet.near[ray],
                limit: self.packet.limit[ray],
                sure_near: self.packet.sure_near[ray],
                sure_far: self.packet.sure_far[ray],
                held: Slot { leaf: Child(self.packet.held_leaf[ray]), lane: self.packet.held_lane[ray] },
            };
            let cover = sieve.cover(simd, tree.leaf(child));
            if cover.lanes != 0 {
                sieve.sift_in_turn(tree, &cover, child, goal, |slot| (self.judge)(ray, slot));
                (self.packet.limit[ray], self.packet.sure_far[ray]) = (sieve.limit, sieve.sure_far);
                (self.packet.held_leaf[ray], self.packet.held_lane[ray]) =
                    (sieve.held.leaf.0, sieve.held.lane);
            }
        }
    }

    /// Tests `rays` against a leaf, and returns whether any got as far as a depth test.
    #[inline(always)]
    pub(super) fn sift_leaf(&mut self, child: Child, rays: u64, far: f32) -> bool {
        let Self { simd, tree, course, .. } = *self;
        let leaf = tree.leaf(child);
        let [x, y, z] = course.axes;
        let bounds = [
            range(leaf.coordinates(simd, x)),
            range(leaf.coordinates(simd, y)),
            range(leaf.coordinates(simd, z)),
        ];
        let (entry, exit) = course.spans(bounds, far);
        let mut triangles = entry.simd_le(exit).to_bitmask() as u32 & leaf.lanes();
        // A ray that hits a triangle has its sheared corners within the triangle's own size, so one bound for
        // all rays is enough to reject with.
        let size = (bounds[2][1] - bounds[2][0]) * course.steepest
            + (bounds[0][1] - bounds[0][0]).max(bounds[1][1] - bounds[1][0]);
        let reject_below = (-edge_error(size + 4.0 * course.delta, course.delta)).to_array();
        let group_lanes = u64::MAX >> (64 - S::f32s::LEN);
        let mut touched = false;
        while triangles != 0 {
            let lane = triangles.trailing_zeros() as usize % 8;
            triangles &= triangles - 1;
            let mut corners = [[S::f32s::splat(simd, 0.0); 3]; 3];
            for (corners, axis) in corners.iter_mut().zip(course.axes) {
                let [a, b, c] = leaf.coordinates_of(axis, lane);
                *corners = [S::f32s::splat(simd, a), S::f32s::splat(simd, b), S::f32s::splat(simd, c)];
            }
            let mut remaining = rays;
            while remaining != 0 {
                let start = remaining.trailing_zeros() as usize & (TILE - S::f32s::LEN);
                remaining &= !(group_lanes << start);
                let sheared = Sheared::new(
                    corners,
                    [load(simd, &self.packet.base[0], start), load(simd, &self.packet.base[1], start)],
                    [
                        load(simd, &self.packet.back_slope[0], start),
                        load(simd, &self.packet.back_slope[1], start),
                    ],
                );
                let inset = sheared.inset();
                if inset.simd_ge(reject_below[lane]).any_true() {
                    let depths = [
                        corners[2][0] * course.sign,
                        corners[2][1] * course.sign,
                        corners[2][2] * course.sign,
                    ];
                    let slot = Slot { leaf: child, lane: lane as u32 };
                    self.sift_group(start, &sheared, inset, depths, slot);
                    touched = true;
                }
            }
        }
        touched
    }

    /// What `Sieve::sift` does, for one triangle and one vector of rays.
    #[inline(always)]
    fn sift_group(
        &mut self,
        start: usize,
        sheared: &Sheared<S::f32s>,
        inset: S::f32s,
        depths: [S::f32s; 3],
        slot: Slot,
    ) {
        let Self { simd, goal, course: &Course { delta, .. }, .. } = *self;
        let error = sheared.error(delta);
        let (low, high) = depth(sheared.edges, depths, error, delta);
        let (limit, sure_far) =
            (load(simd, &self.packet.limit, start), load(simd, &self.packet.sure_far, start));
        let open =
            inset.simd_ge(-error) & low.simd_le(limit) & high.simd_ge(load(simd, &self.packet.near, start));
        let sure = open
            & inset.simd_gt(error)
            & low.simd_gt(load(simd, &self.packet.sure_near, start))
            & high.simd_lt(sure_far);
        let new_limit =
            if goal == Goal::Any { S::f32s::splat(simd, f32::NEG_INFINITY) } else { limit.min(high) };
        store(&mut self.packet.limit, start, sure.select(new_limit, limit));
        store(&mut self.packet.sure_far, start, sure.select(low, sure_far));
        for (row, value) in
            [(&mut self.packet.held_leaf, slot.leaf.0), (&mut self.packet.held_lane, slot.lane)]
        {
            let before = S::u32s::from_slice(simd, &row[start..start + S::u32s::LEN]);
            store(row, start, sure.select(S::u32s::splat(simd, value), before));
        }
        let mut doubtful = (open & !sure).to_bitmask();
        while doubtful != 0 {
            let lane = (start + doubtful.trailing_zeros() as usize) % TILE;
            doubtful &= doubtful - 1;
            let held = Slot { leaf: Child(self.packet.held_leaf[lane]), lane: self.packet.held_lane[lane] };
            if !self.tree.repeats(held, slot) {
                self.packet.limit[lane] = self.packet.limit[lane].min((self.judge)(lane, slot));
            }
        }
    }
}

#[inline(always)]
fn range<S: Simd>([a, b, c]: [f32x8<S>; 3]) -> [f32x8<S>; 2] {
    [a.min(b).min(c), a.max(b).max(c)]
}
