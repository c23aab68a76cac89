//! Point containment and signed distance. Inside and outside are decided by counting a ray's signed crossings
//! exactly.

use std::fmt;
use std::sync::Arc;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::assembly::{OpenMesh, assemblies};
use super::query::{CHUNK, NearestPoint, PointQuery};
use crate::accel::SpatialIndex;
use crate::math::Vec3;
use crate::scene::record::Record;
use crate::scene::{Filter, Object, ObjectId, Scene};
use crate::shape::BoundaryEdge;

/// Where a point is among a scene's [`Solids`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Side {
    /// Within a solid, and on no closed surface.
    Inside,
    /// Exactly on a closed surface.
    Surface,
    /// In no solid.
    Outside,
    /// In no solid, but the nearest surface is a mesh that is not closed. It is also the answer if no surface is in
    /// range and the scene has such a mesh.
    ///
    /// An open mesh has no inside. [`Solids::winding_number`] says how nearly it surrounds the point.
    Open,
}

/// The nearest point of any surface, and which side the given point is on.
#[doc(alias = "SDF")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SignedDistance {
    /// The nearest point, or `None` if no surface is in range. Where solids overlap, it may be on a surface that is
    /// buried in another solid.
    pub nearest: Option<NearestPoint>,
    /// The side that the query point is on. Inside is detected whatever the query's range is.
    pub side: Side,
}

impl SignedDistance {
    /// The distance, negative inside. `None` if no surface is in range, or the side is [`Side::Open`].
    pub fn distance(&self) -> Option<f64> {
        let distance = self.nearest?.distance;
        match self.side {
            Side::Inside => Some(0.0 - distance),
            Side::Surface => Some(0.0),
            Side::Outside => Some(distance),
            Side::Open => None,
        }
    }
}

/// A scene's closed surfaces, made by [`Scene::solids`]. Its queries do not allocate.
pub struct Solids<'a> {
    pub(super) scene: &'a Scene,
    pub(super) filter: Filter<'a>,
    /// The objects that are closed by themselves.
    pub(super) closed: Vec<&'a Record>,
    /// The meshes that are not closed by themselves.
    pub(super) open_meshes: Vec<OpenMesh<'a>>,
    /// One joined mesh for each set of open meshes that close together.
    joined: Scene,
    /// For each joined mesh, whether its faces agree on which side is outside.
    is_oriented: Vec<bool>,
    /// A spatial index of all the closed surfaces. A key below `closed.len()` is an index into `closed`, and higher
    /// keys continue with the slots of `joined`.
    pub(super) index: SpatialIndex,
    open: Vec<ObjectId>,
}

impl Scene {
    /// Finds the closed surfaces among the objects that `filter` admits, for queries about inside and outside.
    ///
    /// Open meshes count if they close together, with their edges at exactly the same world positions. The cost
    /// grows with the number of objects and of triangles in open meshes, so keep the result if you have many
    /// points. The filter's culling, predicate and `solid` affect nearest points, but not which side a point is on.
    ///
    /// ```
    /// # use truecast::{Filter, Object, PointQuery, Scene, Shape, Side};
    /// let mut scene = Scene::new();
    /// scene.add(Object::new("ball", Shape::sphere(2.0)?))?;
    /// let found = scene.solids(&Filter::new()).signed_distance(&PointQuery::new([0.5, 0.0, 0.0])?);
    /// assert_eq!((found.side, found.distance()), (Side::Inside, Some(-1.5)));
    /// # Ok::<(), truecast::Error>(())
    /// ```
    pub fn solids<'a>(&'a self, filter: &Filter<'a>) -> Solids<'a> {
        let mut records: Vec<_> = self
            .records
            .iter()
            .flatten()
            .filter(|record| filter.admits(record) && record.can_be_hit())
            .collect();
        records.sort_unstable_by_key(|record| record.id);
        let (closed, rest): (Vec<_>, Vec<_>) = records
            .into_par_iter()
            .with_min_len(CHUNK)
            .partition(|record| record.shape(filter.simple).is_solid());
        let open_meshes = open_meshes(&rest, filter.simple);

        let (mut joined, mut is_oriented, mut is_open) =
            (Self::new(), Vec::new(), vec![true; open_meshes.len()]);
        for assembly in assemblies(&open_meshes) {
            // A set that is too large to fit in one mesh stays open.
            if assembly.joined(&open_meshes).and_then(|mesh| joined.add(Object::new("", mesh))).is_ok() {
                is_oriented.push(assembly.is_oriented);
                assembly.open_meshes.iter().for_each(|&open_mesh| is_open[open_mesh] = false);
            }
        }
        let open = open_meshes
            .iter()
            .zip(is_open)
            .filter(|open_mesh| open_mesh.1)
            .map(|open_mesh| open_mesh.0.record.id)
            .collect();

        let (records, mut index) =
            (closed.iter().copied().chain(joined.records.iter().flatten()), SpatialIndex::default());
        let boxes: Vec<_> = (0..).zip(records).map(|(key, record)| (key, record.world_bounds(), 0)).collect();
        index.extend(boxes.into_iter());
        Solids { scene: self, filter: *filter, closed, open_meshes, joined, is_oriented, index, open }
    }
}

/// Pairs each mesh among `records` with its boundary edges, which are computed once for all its instances.
fn open_meshes<'a>(records: &[&'a Record], simple: bool) -> Vec<OpenMesh<'a>> {
    let meshes = records.iter().filter_map(|&record| Some((record, record.shape(simple).as_mesh()?)));
    let distinct: HashMap<_, _> = meshes.clone().map(|(_, mesh)| (mesh.identity(), mesh)).collect();
    let distinct: Vec<_> = distinct.into_iter().collect();
    let edges: std::collections::HashMap<_, Arc<[BoundaryEdge]>> =
        distinct.into_par_iter().map(|(identity, mesh)| (identity, mesh.boundary_edges().into())).collect();
    meshes.map(|(record, mesh)| OpenMesh { record, mesh, edges: edges[&mesh.identity()].clone() }).collect()
}

impl Solids<'_> {
    /// The objects whose meshes are not closed, either alone or together with others, in the order added.
    pub fn open_objects(&self) -> &[ObjectId] {
        &self.open
    }

    /// Whether the point is in a solid or on its surface, decided exactly. Open meshes are ignored.
    #[doc(alias("contains_point", "point in mesh", "inside", "occupancy"))]
    pub fn contains(&self, query: &PointQuery) -> bool {
        self.side(query.point) != Side::Outside
    }

    /// The nearest point within the query's range, and which side the query point is on.
    pub fn signed_distance(&self, query: &PointQuery) -> SignedDistance {
        let (nearest, side) = (self.scene.nearest(query, &self.filter), self.side(query.point));
        let is_open =
            nearest.map_or(!self.open.is_empty(), |nearest| self.open.binary_search(&nearest.object).is_ok());
        SignedDistance { nearest, side: if is_open && side == Side::Outside { Side::Open } else { side } }
    }

    /// Runs [`signed_distance`](Self::signed_distance) for many points on rayon's threads. `answers` gets one
    /// result for each, in order.
    pub fn signed_distance_batch(&self, queries: &[PointQuery], answers: &mut Vec<SignedDistance>) {
        queries
            .par_iter()
            .with_min_len(CHUNK)
            .map(|query| self.signed_distance(query))
            .collect_into_vec(answers);
    }

    /// Classifies a point by the sum of the winding numbers of all closed meshes. So the overlap of two solids is
    /// inside, and an inward-facing shell within a solid is a cavity.
    ///
    /// If the sum is zero, the smallest mesh around the point decides. That keeps a crate solid when it stands in a
    /// room whose walls face inward. A point in a primitive is always inside.
    fn side(&self, point: Vec3) -> Side {
        let (mut total, mut is_on_surface, mut is_in_primitive) = (0, false, false);
        let mut smallest = (f64::INFINITY, 0, 0);
        let mut visit = |key: u32| {
            let (scene, record, is_oriented) = match (key as usize).checked_sub(self.closed.len()) {
                None => (self.scene, Some(self.closed[key as usize]), true),
                Some(slot) => (&self.joined, self.joined.record_at(slot), self.is_oriented[slot]),
            };
            let Some(record) = record else { return };
            let shape = record.shape(self.filter.simple);
            if !shape.bounds().contains(record.pose.local_point(point)) {
                return;
            }
            match scene.signed_crossings(record, self.filter.simple, point) {
                None => is_on_surface = true,
                Some(winding) if shape.as_mesh().is_none() => is_in_primitive |= winding > 0,
                Some(winding) => {
                    let winding = if is_oriented { winding } else { winding & 1 };
                    let size = record.pose.transform().half_extents(shape.bounds().size()).length();
                    total += winding;
                    if winding != 0 && (size, key, winding) < smallest {
                        smallest = (size, key, winding);
                    }
                }
            }
        };
        self.index.around(point, 0.0, None, &mut |key| {
            visit(key);
            0.0
        });
        match (is_on_surface, is_in_primitive || total != 0 || smallest.2 > 0) {
            (true, _) => Side::Surface,
            (false, true) => Side::Inside,
            (false, false) => Side::Outside,
        }
    }
}

impl fmt::Debug for Solids<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let closed = self.closed.len() + self.joined.len();
        f.debug_struct("Solids").field("closed", &closed).field("open", &self.open).finish_non_exhaustive()
    }
}
