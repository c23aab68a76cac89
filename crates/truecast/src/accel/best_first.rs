//! Finds triangles in order of any measure that the caller can bound on a box.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::bvh::Bvh;
use super::frame::ROUNDING_F32;
use super::leaf::TriangleRef;
use super::node::{Child, WIDTH};
use crate::math::{Bounds, Vec3};

impl Bvh {
    /// Gives `visit` at least the triangles that measure less than `reach`, some perhaps twice. It returns the
    /// reach that still matters. `least` is a bound, zero or more, on the measure of all within a box.
    ///
    /// It allocates and uses no SIMD, so it suits questions that are asked seldom.
    pub(crate) fn best_first(
        &self,
        least: &dyn Fn(Bounds) -> f64,
        mut reach: f64,
        visit: &mut dyn FnMut(TriangleRef) -> f64,
    ) {
        let pad = Vec3::splat((self.frame.padding.length + 2.0 * f64::from(ROUNDING_F32)) * self.frame.unit);
        // Numbers that are not negative sort as their bits do.
        let mut open = BinaryHeap::from([Reverse((0, Child::ROOT.0))]);
        while let Some(Reverse((_, child))) = open.pop().filter(|next| f64::from_bits(next.0.0) < reach) {
            let child = Child(child);
            if !child.is_node() {
                (0..child.count() as u32).for_each(|lane| reach = visit(TriangleRef { leaf: child, lane }));
                continue;
            }
            let node = self.node(child);
            for lane in (0..WIDTH).filter(|&lane| node.planes[0][lane] <= node.planes[1][lane]) {
                let corner =
                    |side: usize| self.frame.leave([0, 2, 4].map(|row: usize| node.planes[row + side][lane]));
                let bound = least(Bounds { min: corner(0) - pad, max: corner(1) + pad });
                if bound < reach {
                    open.push(Reverse((bound.abs().to_bits(), node.children[lane])));
                }
            }
        }
    }
}
