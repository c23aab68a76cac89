//! Merges the triangles of still meshes that crowd together into one BLAS, so that a ray need not enter each.
//!
//! The BLAS holds their rounded world positions, and only culls. Each triangle is still decided in its object's own
//! space, so an answer has the same bits whether or not objects are merged.

use std::collections::HashMap;

use super::record::Record;
use crate::accel::{Blas, Bvh, Members, Padding};
use crate::math::{Bounds, Pose, Vec3, greater};
use crate::shape::Mesh;

/// Instances of a shared mesh are merged only while the copies add less than this share to the other triangles.
/// Beyond that they keep the mesh's own BLAS, which takes far less memory and time to build.
const MOST_COPIED: f64 = 0.25;

/// A ray meets a box about in proportion to its surface area. Meshes are merged if their boxes' areas add up to this
/// share of that of the box around them all. Scattered meshes gain nothing, and their common box would overlap others.
const LEAST_CROWDING: f64 = 0.5;

/// A frame has 24 bits for all the members, so the triangles of a fine, small one could not be told apart and would
/// all go to `f64`. This is the least ratio of their size to the whole's.
const FINEST_TRIANGLES: f64 = 1.0 / (1 << 18) as f64;

/// A member with no more triangles than a few leaves hold does no harm however small it is.
const HARMLESS_TRIANGLES: usize = 32;

/// A mesh that may be merged, with its box in the world.
type Piece<'a> = (&'a Record, Bounds);

/// The sets of records that are best off merged, each of at least two and in the order of their ids.
pub(super) fn choose<'a>(records: impl Iterator<Item = &'a Record>) -> Vec<Vec<&'a Record>> {
    let mut pieces: Vec<Piece<'_>> = records
        .filter(|record| record.triangle_count() > 0 && record.object.simple_shape.is_none())
        // A sweep takes a hull as one solid, which a BVH of its triangles would miss from within.
        .filter(|record| record.object.shape.hull_points().is_none())
        // Faces are culled for a whole instance.
        .filter(|record| !record.object.shape.is_one_sided() && record.can_be_hit())
        .filter_map(|record| Some((record, record.world_bounds()?)))
        .collect();

    let identity = |record: &Record| record.object.shape.as_mesh().map(Mesh::identity);
    let (mut uses, mut triangles) = (HashMap::new(), [0; 2]);
    for (record, _) in &pieces {
        let count = uses.entry(identity(record)).or_insert(0usize);
        triangles[usize::from(*count > 0)] += record.triangle_count();
        *count += 1;
    }
    let [distinct, copied] = triangles.map(|count| count as f64);
    pieces.retain(|(record, _)| copied <= MOST_COPIED * distinct || uses[&identity(record)] == 1);

    let (mut sets, mut pending) = (Vec::new(), vec![pieces.as_mut_slice()]);
    while let Some(pieces) = pending.pop() {
        let bounds = pieces.iter().fold(Bounds::EMPTY, |all, piece| all.union(piece.1));
        if pieces.len() < 2 {
            continue;
        } else if pieces.iter().map(|piece| area(piece.1)).sum::<f64>() >= LEAST_CROWDING * area(bounds) {
            sets.push(fitting(pieces, bounds));
        } else {
            pending.extend(halves(pieces));
        }
    }
    sets.retain(|set| set.len() > 1);
    sets
}

fn area(bounds: Bounds) -> f64 {
    let Vec3 { x, y, z } = bounds.size();
    x * y + y * z + z * x
}

/// Splits pieces at the middle of their centres' longest axis, or by count if their centres coincide.
fn halves<'s, 'a>(pieces: &'s mut [Piece<'a>]) -> [&'s mut [Piece<'a>]; 2] {
    let centers: Bounds = pieces.iter().map(|piece| piece.1.center()).collect();
    let (axis, mut below) = (centers.size().longest_axis(), 0);
    for at in 0..pieces.len() {
        if pieces[at].1.center()[axis] < centers.center()[axis] {
            pieces.swap(below, at);
            below += 1;
        }
    }
    pieces.split_at_mut(if below == 0 { pieces.len() / 2 } else { below }).into()
}

/// Those of the pieces within `bounds` that one BLAS can hold.
fn fitting<'a>(pieces: &[Piece<'a>], bounds: Bounds) -> Vec<&'a Record> {
    let is_coarse_enough = |(record, extent): &&Piece<'_>| {
        let count = record.triangle_count();
        count <= HARMLESS_TRIANGLES
            || extent.size().max_abs() / (count as f64).sqrt() >= bounds.size().max_abs() * FINEST_TRIANGLES
    };
    let mut chosen: Vec<_> = pieces.iter().filter(is_coarse_enough).map(|piece| piece.0).collect();

    // Where ids or triangles run out, the largest are left out: they gain least from merging.
    chosen.sort_by_key(|record| (record.triangle_count(), record.id));
    let mut total = 0;
    let fitting = chosen.iter().enumerate().take_while(|(member, record)| {
        total += record.triangle_count();
        total <= Bvh::MAX_TRIANGLES && (*member as u64 + 1) << shift_for(record.triangle_count()) < 1 << 32
    });
    chosen.truncate(fitting.count());
    chosen.sort_by_key(|record| record.id);
    chosen
}

fn shift_for(triangle_count: usize) -> u32 {
    triangle_count.next_power_of_two().ilog2()
}

/// A merged BLAS that is ready to go into a scene.
pub(super) struct Merged {
    pub(super) blas: Blas,
    /// The members' slots in the scene.
    pub(super) slots: Vec<usize>,
    pub(super) bounds: Bounds,
    /// How far, within `bounds`, a ray in a member's own space can lie from the world's ray.
    pub(super) position_error: f64,
}

impl Merged {
    /// `records` is one of the sets of [`choose`].
    pub(super) fn new(records: &[&Record]) -> Self {
        let meshes: Vec<_> = records
            .iter()
            .filter_map(|record| {
                Some((
                    record.object.shape.as_mesh()?,
                    &record.pose,
                    record.pose.transform().determinant() < 0.0,
                ))
            })
            .collect();
        let shift = records.iter().map(|record| shift_for(record.triangle_count())).max().unwrap_or(0);
        let (mut ids, mut bounds, mut padding) = (Vec::new(), Bounds::EMPTY, Padding::default());
        for (member, (mesh, pose, _)) in meshes.iter().enumerate() {
            let first = (member as u32) << shift;
            ids.push(first..first + mesh.triangles().len() as u32);
            if pose.is_identity() {
                bounds = bounds.union(mesh.bounds());
            } else {
                bounds = bounds.union(pose.world_bounds(mesh.bounds()));
                padding.length = greater(padding.length, pose.position_error(mesh.bounds()));
                padding.per_distance = greater(padding.per_distance, 4.0 * pose.round_trip_error());
            }
        }
        let quality = meshes.iter().map(|(mesh, ..)| mesh.quality()).max().unwrap_or_default();
        let bvh = Bvh::build(
            &ids,
            #[inline(always)]
            |id| corners(&meshes, shift, id),
            bounds,
            padding,
            quality,
        );
        let ids: Vec<_> = records.iter().map(|record| record.id).collect();
        let members =
            Members::new(&ids, shift, bounds, records.iter().all(|record| record.pose.is_identity()));
        Self {
            blas: Blas { bvh: bvh.into(), members: Some(Box::new(members)), is_one_sided: false },
            slots: ids.iter().map(|id| id.slot()).collect(),
            bounds,
            position_error: padding.length + padding.per_distance * bounds.size().max_abs(),
        }
    }
}

/// A triangle in the world. Each mesh comes with its pose, and whether that mirrors it: the corners are then swapped,
/// so that the front face stays the front.
#[inline(always)]
fn corners(meshes: &[(&Mesh, &Pose, bool)], shift: u32, id: u32) -> [Vec3; 3] {
    let (mesh, pose, is_mirrored) = meshes[(id >> shift) as usize];
    let ([a, b, c], transform) = (mesh.corners((id & ((1 << shift) - 1)) as usize), pose.transform());
    if pose.is_identity() {
        return [a, b, c];
    }
    let (b, c) = if is_mirrored { (c, b) } else { (b, c) };
    [transform.point(a), transform.point(b), transform.point(c)]
}
