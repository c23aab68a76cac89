//! Merges static meshes that overlap or lie close together into one BLAS, so that a ray need not enter each
//! of them separately.
//!
//! The merged BLAS holds their rounded world-space triangles, and is only used for culling. Each triangle is
//! still decided in its object's local space, so results have the same bits whether or not objects are
//! merged.

use std::collections::HashMap;

use super::record::Record;
use crate::accel::{Blas, Bvh, Members, Padding};
use crate::math::{Bounds, Pose, Vec3, greater};
use crate::shape::Mesh;

/// Instances of a shared mesh are merged only if the copies add at most this fraction to the number of
/// distinct triangles. Otherwise they keep sharing the mesh's own BLAS, which takes far less memory and time
/// to build.
const MAX_COPIED_SHARE: f64 = 0.25;

/// Meshes are merged if the surface areas of their boxes add up to at least this fraction of the area of
/// their common box. As in the surface area heuristic, area stands for the probability that a ray meets a
/// box. Scattered meshes gain nothing from merging, and their common box would overlap other objects.
const MIN_AREA_RATIO: f64 = 0.5;

/// The smallest typical triangle size that a member may have, relative to the size of the merged BLAS. All
/// members share one `f32` frame, in which smaller triangles would nearly all be doubtful and need the exact
/// test.
const MIN_TRIANGLE_SIZE: f64 = 1.0 / (1 << 18) as f64;

/// A mesh with at most this many triangles fills only a few leaves, so it is merged however small they are.
const SMALL_MESH_TRIANGLES: usize = 32;

/// A mesh that may be merged, with its box in the world.
type MeshWithBounds<'a> = (&'a Record, Bounds);

/// Chooses the sets of objects to merge, by splitting the candidates top-down until each part is dense
/// enough. Each set has at least two objects, in the order of their ids.
pub(super) fn choose<'a>(records: impl Iterator<Item = &'a Record>) -> Vec<Vec<&'a Record>> {
    let mut candidates: Vec<MeshWithBounds<'_>> = records
        .filter(|record| record.triangle_count() > 0 && record.object.simple_shape.is_none())
        // A sweep treats a convex hull as a solid. A BVH of its triangles would miss a shape that is inside
        // it.
        .filter(|record| record.object.shape.hull_points().is_none())
        // Traversal culls faces for a whole instance, so one-sided meshes cannot share one with others.
        .filter(|record| !record.object.shape.is_one_sided() && record.can_be_hit())
        .filter_map(|record| Some((record, record.world_bounds()?)))
        .collect();

    let identity = |record: &Record| record.object.shape.as_mesh().map(Mesh::identity);
    let (mut uses, mut triangles) = (HashMap::new(), [0; 2]);
    for (record, _) in &candidates {
        let count = uses.entry(identity(record)).or_insert(0usize);
        triangles[usize::from(*count > 0)] += record.triangle_count();
        *count += 1;
    }
    let [distinct, copied] = triangles.map(|count| count as f64);
    candidates.retain(|(record, _)| copied <= MAX_COPIED_SHARE * distinct || uses[&identity(record)] == 1);

    let (mut sets, mut pending) = (Vec::new(), vec![candidates.as_mut_slice()]);
    while let Some(candidates) = pending.pop() {
        let bounds = candidates.iter().fold(Bounds::EMPTY, |all, candidate| all.union(candidate.1));
        if candidates.len() < 2 {
            continue;
        } else if candidates.iter().map(|candidate| area(candidate.1)).sum::<f64>()
            >= MIN_AREA_RATIO * area(bounds)
        {
            sets.push(fitting(candidates, bounds));
        } else {
            pending.extend(split_in_two(candidates));
        }
    }
    sets.retain(|set| set.len() > 1);
    sets
}

fn area(bounds: Bounds) -> f64 {
    let Vec3 { x, y, z } = bounds.size();
    x * y + y * z + z * x
}

/// Splits the candidates at the midpoint of the longest axis of their centres, or into equal halves if the
/// centres coincide.
fn split_in_two<'s, 'a>(candidates: &'s mut [MeshWithBounds<'a>]) -> [&'s mut [MeshWithBounds<'a>]; 2] {
    let centers: Bounds = candidates.iter().map(|candidate| candidate.1.center()).collect();
    let (axis, mut below) = (centers.size().longest_axis(), 0);
    for at in 0..candidates.len() {
        if candidates[at].1.center()[axis] < centers.center()[axis] {
            candidates.swap(below, at);
            below += 1;
        }
    }
    candidates.split_at_mut(if below == 0 { candidates.len() / 2 } else { below }).into()
}

/// Selects the candidates that one BLAS with these `bounds` can hold.
fn fitting<'a>(candidates: &[MeshWithBounds<'a>], bounds: Bounds) -> Vec<&'a Record> {
    let is_coarse_enough = |(record, extent): &&MeshWithBounds<'_>| {
        let count = record.triangle_count();
        count <= SMALL_MESH_TRIANGLES
            || extent.size().max_abs() / (count as f64).sqrt() >= bounds.size().max_abs() * MIN_TRIANGLE_SIZE
    };
    let mut chosen: Vec<_> =
        candidates.iter().filter(is_coarse_enough).map(|candidate| candidate.0).collect();

    // If there are too many ids or triangles, the largest meshes are left out, because they gain least from
    // merging.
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

/// The number of bits that a triangle's index needs.
fn shift_for(triangle_count: usize) -> u32 {
    triangle_count.next_power_of_two().ilog2()
}

/// A merged BLAS that is ready to go into a scene.
pub(super) struct MergedBlas {
    pub(super) blas: Blas,
    /// The members' slots in the scene.
    pub(super) slots: Vec<usize>,
    pub(super) bounds: Bounds,
    /// How far, within `bounds`, a ray in a member's own space can lie from the world's ray.
    pub(super) position_error: f64,
}

impl MergedBlas {
    /// Builds the BLAS for one of the sets that [`choose`] returns.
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

/// The world-space corners of the triangle with this id. Each mesh comes with its pose and whether that pose
/// mirrors it. If it does, two corners are swapped so that the front face stays the front.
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
