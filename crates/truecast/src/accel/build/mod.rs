//! Builds the tree over triangles: in parallel, with the same result on any number of threads.

mod binary;
mod binning;
mod collapse;
mod emit;
mod extent;
mod morton;
mod refit;
mod reinsert;
mod spatial;

use std::ops::Range;

use rayon::prelude::*;

use super::bvh::Bvh;
use super::frame::{Frame, Padding};
use super::leaf::{ROWS, TAIL};
use super::node::{Child, MAX_DEPTH, Node};
use super::pages::prefer_huge_pages;
use super::simd::level;
use crate::accel::dispatch;
use crate::math::{Bounds, Vec3};
use crate::threads;
use binary::{Builder, LARGE_LEAF};
use emit::{NodeRange, emit};
use extent::{Extent, Reference, Spread};

/// How much work goes into a mesh's tree. It changes speed, never an answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Quality {
    /// For meshes that are rebuilt often and take few rays.
    Fast,
    /// Right for most meshes.
    #[default]
    Default,
    /// Also splits long, thin triangles between leaves. For still scenes that take very many rays.
    High,
}

/// Triangles are measured in runs of this many, which threads share.
const RUN: usize = 1024;

impl Bvh {
    /// Builds over the triangles with the given ids, at most [`MAX_TRIANGLES`](Self::MAX_TRIANGLES), whose
    /// corners all lie within `bounds`.
    pub(crate) fn build(
        ids: &[Range<u32>],
        corners: impl Fn(u32) -> [Vec3; 3] + Sync,
        bounds: Bounds,
        padding: Padding,
        quality: Quality,
    ) -> Self {
        let frame = Frame::around(bounds, padding);
        let count: usize = ids.iter().map(Range::len).sum();
        if count == 0 {
            return Self { frame, nodes: vec![Node::EMPTY], leaves: vec![0.0; TAIL], verbatim: true };
        }
        let rounded = |id| frame.round_all(corners(id));
        let room = if quality == Quality::High { (count + count / 2).min(Child::MAX_SLOTS) } else { count };
        let mut references = filled(room, Reference(Extent::EMPTY));
        let spread = measure(&mut references, ids, &frame, &corners);
        let mut codes = Vec::new();
        if quality == Quality::Fast {
            (references, codes) = morton::sorted(&references, &spread);
        }
        let root_area = spread.bounds.area();
        let large_leaf_area = root_area * LARGE_LEAF / count as f32;
        // Moving branches is the one step that threads do not share, so it is kept short.
        let movable = if quality == Quality::High { count / 32 } else { count / 256 };
        let root = dispatch!(level(), simd => {
            let builder = Builder { simd, large_leaf_area, root_area, corners: &rounded };
            match quality {
                Quality::Fast => builder.build_sorted(&mut references, &codes, 0),
                _ => reinsert::improved(simd, builder.build(&mut references, count, &spread, 0), movable),
            }
        });
        assert!(root.height() <= MAX_DEPTH, "the stacks of the kernels rest on this");
        let mut nodes = filled(root.node_count().max(1), Node::EMPTY);
        let mut leaves = vec![0.0; root.slots() * ROWS + TAIL];
        prefer_huge_pages(&mut leaves);
        let range = NodeRange { nodes: &mut nodes, leaves: &mut leaves, first_node: 0, first_slot: 0 };
        let verbatim = emit(root, range, &frame, &corners);
        Self { frame, nodes, leaves, verbatim }
    }
}

/// Touching fresh memory is a good part of a build, so threads share it.
fn filled<T: Clone + Send>(len: usize, value: T) -> Vec<T> {
    let mut values = Vec::with_capacity(len);
    prefer_huge_pages(values.spare_capacity_mut());
    if len <= RUN {
        values.resize(len, value);
    } else {
        values.par_extend(rayon::iter::repeat_n(value, len).with_min_len(RUN));
    }
    values
}

/// Writes a reference to each triangle.
fn measure(
    mut references: &mut [Reference],
    ids: &[Range<u32>],
    frame: &Frame,
    corners: &(impl Fn(u32) -> [Vec3; 3] + Sync),
) -> Spread {
    let mut runs = Vec::new();
    for range in ids {
        let (part, rest) = references.split_at_mut(range.len());
        runs.extend(part.chunks_mut(RUN).zip(range.clone().step_by(RUN)));
        references = rest;
    }
    let run = |(references, first_id): (&mut [Reference], u32)| {
        dispatch!(level(), simd => {
            for (id, reference) in (first_id..).zip(references.iter_mut()) {
                *reference = Reference::around(simd, frame.round_all(corners(id)), id);
            }
            Spread::of(simd, references)
        })
    };
    threads::map(runs, run).fold(Spread::EMPTY, Spread::union)
}
