//! Vertex welding across objects, which closes cracks between meshes as well as within them.

use hashbrown::HashMap;

use super::Object;
use crate::Error;
use crate::math::{Pose, Vec3};
use crate::shape::{Mesh, Welder, position_key};

/// Closes cracks up to `distance` wide, in world units, within and between the meshes of `objects`.
///
/// Vertices move as in [`Mesh::welded`], taking the objects in order.
///
/// A seam is exact only if both sides have the same transform. So an object that is welded to one with a
/// different transform has its transform baked into its vertices, and is left with the identity. An object
/// that has a simple shape keeps its transform, and is welded only to itself. A hull or a height field whose
/// vertices change becomes a plain mesh.
#[doc(alias("merge vertices", "mergeVertices", "merge by distance"))]
pub fn weld(objects: &mut [Object], distance: f64) -> Result<(), Error> {
    let (alone, mut together): (Vec<_>, Vec<_>) =
        objects.iter_mut().partition(|object| object.simple_shape().is_some());
    weld_together(&mut together, distance)?;
    alone.into_iter().try_for_each(|object| weld_together(&mut [object], distance))
}

/// A mesh object that takes part in a weld.
struct WeldedObject {
    /// Its index among the objects being welded.
    object: usize,
    mesh: Mesh,
    /// The index of its coordinate space. Objects with identical transforms share one.
    space: usize,
    /// For each vertex, the index of the [`AnchorVertex`] onto which it moves.
    anchors: Vec<usize>,
}

/// A vertex that keeps its position, and onto which nearby vertices are moved. `local` is its position in the
/// coordinate space with index `space`.
struct AnchorVertex {
    space: usize,
    local: Vec3,
}

/// Welds the objects to themselves and to each other.
fn weld_together(objects: &mut [&mut Object], distance: f64) -> Result<(), Error> {
    let mut welder = Welder::new(distance)?;
    let (mut welded_objects, mut anchors) = (Vec::new(), Vec::<AnchorVertex>::new());
    // `is_joined` records, for each space, whether it shares an anchor with another space.
    let (mut space_numbers, mut spaces, mut is_joined) = (HashMap::new(), Vec::new(), Vec::new());
    for (index, object) in objects.iter().enumerate() {
        let Some(mesh) = object.shape.as_mesh().filter(|_| object.shape.as_panel().is_none()) else {
            continue;
        };
        let (transform, pose) = (object.transform, Pose::new(object.transform)?);
        if pose.is_collapsed() {
            continue;
        }
        let [x, y, z] = transform.columns();
        let key = [x, y, z, transform.translation()].map(|column| position_key(column.to_array()));
        let space = *space_numbers.entry(key).or_insert_with(|| {
            spaces.push(pose);
            is_joined.push(false);
            spaces.len() - 1
        });
        let anchor_of = |vertex| {
            let local = mesh.vertex(vertex);
            let anchor = welder.representative(transform.point(local));
            match anchors.get(anchor) {
                None => anchors.push(AnchorVertex { space, local }),
                Some(other) if other.space != space => {
                    (is_joined[space], is_joined[other.space]) = (true, true)
                }
                Some(_) => {}
            }
            anchor
        };
        let own_anchors = (0..mesh.vertex_count()).map(anchor_of).collect();
        welded_objects.push(WeldedObject { object: index, mesh: mesh.clone(), space, anchors: own_anchors });
    }

    // The latest result for each shared mesh is kept, so that instances that weld in the same way still share
    // one mesh.
    let mut latest = HashMap::<_, Mesh>::new();
    for WeldedObject { object, mesh, space, anchors: own } in &welded_objects {
        let own = own.iter().map(|&anchor| &anchors[anchor]);
        let (object, pose) = (&mut *objects[*object], &spaces[*space]);
        let in_world = |anchor: &AnchorVertex| spaces[anchor.space].transform().point(anchor.local);
        let welded = match (is_joined[*space], pose.is_identity()) {
            (true, true) => mesh.with_moved_vertices(own.map(in_world).collect())?,
            (true, false) => {
                let baked = mesh.baked(own.map(in_world).collect::<Vec<_>>().into(), pose)?;
                object.reset_baked_transform();
                baked
            }
            (false, _) => {
                let base = latest.entry(mesh.identity()).or_insert_with(|| mesh.clone());
                *base = base.with_moved_vertices(own.map(|anchor| anchor.local).collect())?;
                base.clone()
            }
        };
        if welded.identity() != mesh.identity() {
            object.shape = welded.into();
        }
    }
    Ok(())
}
