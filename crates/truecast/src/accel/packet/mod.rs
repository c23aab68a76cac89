//! Traces a tile of rays that run together: nodes against their frustum, then boxes and leaves against the rays.

mod course;
mod descent;
mod frustum;
mod leaves;

use fearless_simd::prelude::*;

use super::beam::{Goal, Rebased, Ruler, axes_of};
use super::leaf::Slot;
use super::node::Child;
use super::rows::{Narrowed, store};
use super::tile::{Judge, TILE, Tile};
use super::tree::Tree;
use super::wide::{Lanes, Wide};
use crate::math::{Real, Reals};
use course::Course;
use descent::Descent;

/// All rays are sheared along the first one's longest axis, which may be this much shorter for the others.
const STEEPEST: f64 = 2.0;

type Row = [f32; TILE];

/// The working memory of [`Tree::trace_packet`]: a tile's rays in the frame.
///
/// The fields mean what those of a `Sieve` do.
#[repr(C, align(64))]
pub(crate) struct Packet {
    base: [Row; 2],
    back_slope: [Row; 2],
    inverse: [Row; 2],
    low_offset: [Row; 2],
    high_offset: [Row; 2],
    near: Row,
    limit: Row,
    sure_near: Row,
    sure_far: Row,
    held_leaf: [u32; TILE],
    held_lane: [u32; TILE],
}

#[inline(always)]
pub(super) fn trace<S: Simd>(
    simd: S,
    tree: &Tree,
    packet: &mut Packet,
    tile: &mut Tile,
    goal: Goal,
    judge: Judge<'_>,
) -> bool {
    let axes = axes_of(tile.beam(0).direction);
    let sign = 1f64.copysign(tile.direction[axes[2] % 3][0]);
    let zero = Lanes::zero(simd);
    for start in (0..TILE).step_by(Lanes::<S>::LANES) {
        let [x, y, z] = in_order(zero, &tile.direction, axes, start).0;
        if Lanes::<S>::bits(z.times(sign * STEEPEST).is_below(x.abs().greater(y.abs()))) != 0 {
            return false;
        }
    }
    let fuzz = packet.load(simd, tree, tile, axes, goal);
    let Some(course) = Course::of(simd, packet, axes, sign as f32, fuzz) else { return false };
    let mut judge_lane =
        |lane: usize, slot: Slot| Ruler::verdict(&tree.frame, &tile.beam(lane), axes[2], judge(lane, slot));
    Descent { simd, tree, course: &course, goal, packet, judge: &mut judge_lane }.run();
    (tile.held_leaf, tile.held_lane) = (packet.held_leaf, packet.held_lane);
    true
}

#[inline(always)]
fn in_order<W: Wide>(zero: W, rows: &[[f64; TILE]; 3], [x, y, z]: [usize; 3], start: usize) -> Reals<W> {
    Reals([zero.load(&rows[x], start), zero.load(&rows[y], start), zero.load(&rows[z], start)])
}

#[inline(always)]
fn rebase<W: Wide>(zero: W, tree: &Tree, tile: &Tile, axes: [usize; 3], start: usize) -> Rebased<W> {
    let ([x, y, z], center) = (axes, &tree.frame.center);
    let center =
        Reals([zero.constant(center.pick(x)), zero.constant(center.pick(y)), zero.constant(center.pick(z))]);
    let offset = in_order(zero, &tile.origin, axes, start).minus(center);
    Rebased::new(&tree.frame, offset, in_order(zero, &tile.direction, axes, start), tile.blur)
}

impl Packet {
    pub(crate) const BLANK: Self = Self {
        base: [[0.0; TILE]; 2],
        back_slope: [[0.0; TILE]; 2],
        inverse: [[0.0; TILE]; 2],
        low_offset: [[0.0; TILE]; 2],
        high_offset: [[0.0; TILE]; 2],
        near: [0.0; TILE],
        limit: [0.0; TILE],
        sure_near: [0.0; TILE],
        sure_far: [0.0; TILE],
        held_leaf: [Child::END.0; TILE],
        held_lane: [0; TILE],
    };

    /// Returns the greatest fuzz.
    #[inline(always)]
    fn load<S: Simd>(&mut self, simd: S, tree: &Tree, tile: &Tile, axes: [usize; 3], goal: Goal) -> f32 {
        let (zero, mut fuzz) = (Lanes::zero(simd), S::f32s::splat(simd, 0.0));
        for start in (0..TILE).step_by(S::f32s::LEN) {
            let halves = [
                rebase(zero, tree, tile, axes, start),
                rebase(zero, tree, tile, axes, start + Lanes::<S>::LANES),
            ];
            let rays = Narrowed::<S>::new(&halves, tile, start, goal);
            for (axis, slab) in rays.slabs.iter().enumerate() {
                store(&mut self.base[axis], start, rays.base[axis]);
                store(&mut self.back_slope[axis], start, rays.back_slope[axis]);
                store(&mut self.inverse[axis], start, slab.inverse);
                store(&mut self.low_offset[axis], start, slab.low_offset);
                store(&mut self.high_offset[axis], start, slab.high_offset);
            }
            store(&mut self.near, start, rays.near);
            store(&mut self.limit, start, rays.limit);
            store(&mut self.sure_near, start, rays.sure_near);
            store(&mut self.sure_far, start, rays.sure_far);
            store(&mut self.held_leaf, start, S::u32s::splat(simd, Child::END.0));
            fuzz = fuzz.max(rays.fuzz);
        }
        fuzz.reduce_max()
    }
}
