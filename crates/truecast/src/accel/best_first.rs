//! Best-first search of a BLAS with a priority queue, by any cost for which the caller has a lower bound on a
//! box.
//!
//! Each node that is taken from the queue is followed down to a leaf, by the least child at every level, as in the
//! best-bin-first search of k-d trees. So triangles are found from the start even if a great many boxes have
//! about the same bound, and a search that is stopped early has a good answer.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::bvh::Bvh;
use super::frame::ROUNDING_F32;
use super::leaf::TriangleRef;
use super::node::{Child, WIDTH};
use crate::math::{Bounds, Vec3};

impl Bvh {
    /// Visits every triangle whose cost is below `limit`, and possibly others. A triangle may be visited
    /// twice.
    ///
    /// `lower_bound` returns a bound, zero or more, on the cost of everything within a box. `visit` returns
    /// the limit for the rest of the search, or minus infinity to stop.
    ///
    /// This allocates and uses no SIMD, so it is meant for rare queries such as explanations.
    pub(crate) fn best_first(
        &self,
        lower_bound: &dyn Fn(Bounds) -> f64,
        mut limit: f64,
        visit: &mut dyn FnMut(TriangleRef) -> f64,
    ) {
        let pad = Vec3::splat((self.frame.padding.length + 2.0 * f64::from(ROUNDING_F32)) * self.frame.unit);
        // The queue's keys are the bits of the bounds, since floats that are not negative order as their bits
        // do.
        let mut queue = BinaryHeap::from([Reverse((0, Child::ROOT.0))]);
        let mut least_child = None;
        while let Some((_, child)) =
            least_child.take().or_else(|| Some(queue.pop()?.0)).filter(|next| f64::from_bits(next.0) < limit)
        {
            let child = Child(child);
            if !child.is_node() {
                (0..child.count() as u32).for_each(|lane| limit = visit(TriangleRef { leaf: child, lane }));
                continue;
            }
            let node = self.node(child);
            for lane in (0..WIDTH).filter(|&lane| node.planes[0][lane] <= node.planes[1][lane]) {
                let corner =
                    |side: usize| self.frame.leave([0, 2, 4].map(|row: usize| node.planes[row + side][lane]));
                let bound = lower_bound(Bounds { min: corner(0) - pad, max: corner(1) + pad });
                if bound < limit {
                    let entry = (bound.abs().to_bits(), node.children[lane]);
                    queue.extend(least_child.map(|least| Reverse(entry.max(least))));
                    least_child = Some(least_child.map_or(entry, |least| entry.min(least)));
                }
            }
        }
    }
}
