//! Inside and outside, decided exactly, and signed distance.

use std::fmt;
use std::sync::Arc;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::assembly::{Piece, assemblies};
use super::{CHUNK, NearestPoint, PointQuery};
use crate::accel::Index;
use crate::math::Vec3;
use crate::scene::record::Record;
use crate::scene::{Filter, Object, ObjectId, Scene};
use crate::shape::LooseEdge;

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
    /// In no solid, but the nearest surface is a mesh that is not closed, or is out of range and may be one.
    /// Such a mesh has no inside. [`Solids::winding_number`] says how nearly it surrounds the point.
    Open,
}

/// The nearest point of any surface, and which side the given point is on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SignedDistance {
    /// `None` if no surface is in range. Where solids overlap, it may be on one within the other.
    pub nearest: Option<NearestPoint>,
    /// The side, which the range does not limit.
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

/// A scene's closed surfaces, made by [`Scene::solids`]. Its queries allocate nothing.
pub struct Solids<'a> {
    pub(super) scene: &'a Scene,
    pub(super) filter: Filter<'a>,
    /// The objects that are closed alone, and the meshes that are not.
    pub(super) whole: Vec<&'a Record>,
    pub(super) pieces: Vec<Piece<'a>>,
    /// A mesh for each set of pieces that close together, and whether its faces agree on which side is outside.
    joined: Scene,
    is_oriented: Vec<bool>,
    /// A key is a place in `whole`, or past its end a slot of `joined`.
    index: Index,
    open: Vec<ObjectId>,
}

impl Scene {
    /// Finds the closed surfaces among the objects that `filter` admits, to ask about inside and outside.
    ///
    /// Meshes that are open alone count if they close together, with their edges at exactly the same places in
    /// the world. The work follows the number of objects and the triangles of open meshes, so keep the result for
    /// many points. The filter's culling, predicate and `solid` bear on nearest points, not on sides.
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
        let (whole, rest): (Vec<_>, Vec<_>) = records
            .into_par_iter()
            .with_min_len(CHUNK)
            .partition(|record| record.shape(filter.simple).is_solid());
        let pieces = pieces(&rest, filter.simple);

        let (mut joined, mut is_oriented, mut is_open) = (Self::new(), Vec::new(), vec![true; pieces.len()]);
        for assembly in assemblies(&pieces) {
            // One that is too large for a mesh stays open.
            if assembly.joined(&pieces).and_then(|mesh| joined.add(Object::new("", mesh))).is_ok() {
                is_oriented.push(assembly.is_oriented);
                assembly.pieces.iter().for_each(|&piece| is_open[piece] = false);
            }
        }
        let open =
            pieces.iter().zip(is_open).filter(|piece| piece.1).map(|piece| piece.0.record.id).collect();

        let (records, mut index) =
            (whole.iter().copied().chain(joined.records.iter().flatten()), Index::default());
        let boxes: Vec<_> = (0..).zip(records).map(|(key, record)| (key, record.world_bounds(), 0)).collect();
        index.extend(boxes.into_iter());
        Solids { scene: self, filter: *filter, whole, pieces, joined, is_oriented, index, open }
    }
}

/// The meshes among `records`, with their loose edges.
fn pieces<'a>(records: &[&'a Record], simple: bool) -> Vec<Piece<'a>> {
    let meshes = records.iter().filter_map(|&record| Some((record, record.shape(simple).as_mesh()?)));
    let distinct: HashMap<_, _> = meshes.clone().map(|(_, mesh)| (mesh.identity(), mesh)).collect();
    let distinct: Vec<_> = distinct.into_iter().collect();
    let edges: std::collections::HashMap<_, Arc<[LooseEdge]>> =
        distinct.into_par_iter().map(|(identity, mesh)| (identity, mesh.loose_edges().into())).collect();
    meshes.map(|(record, mesh)| Piece { record, mesh, edges: edges[&mesh.identity()].clone() }).collect()
}

impl Solids<'_> {
    /// The objects whose meshes are not closed, alone or with others, in the order added.
    pub fn open_objects(&self) -> &[ObjectId] {
        &self.open
    }

    /// Whether the point is in a solid or on its surface, decided exactly. Open meshes play no part.
    pub fn contains(&self, query: &PointQuery) -> bool {
        self.side(query.point) != Side::Outside
    }

    /// The nearest point within the query's range, and the side.
    pub fn signed_distance(&self, query: &PointQuery) -> SignedDistance {
        let (nearest, side) = (self.scene.nearest(query, &self.filter), self.side(query.point));
        let is_open =
            nearest.map_or(!self.open.is_empty(), |nearest| self.open.binary_search(&nearest.object).is_ok());
        SignedDistance { nearest, side: if is_open && side == Side::Outside { Side::Open } else { side } }
    }

    /// [`signed_distance`](Self::signed_distance) for many points, on rayon's threads. `answers` gets one for
    /// each, in order.
    pub fn signed_distance_batch(&self, queries: &[PointQuery], answers: &mut Vec<SignedDistance>) {
        queries
            .par_iter()
            .with_min_len(CHUNK)
            .map(|query| self.signed_distance(query))
            .collect_into_vec(answers);
    }

    /// The windings of all closed surfaces add up, so overlaps are inside, and a shell that faces inward makes a
    /// cavity. If they cancel, the smallest surface decides: a crate in a room that faces inward is no cavity.
    fn side(&self, point: Vec3) -> Side {
        let (mut total, mut is_on_surface, mut is_in_primitive) = (0, false, false);
        let mut smallest = (f64::INFINITY, 0, 0);
        let mut visit = |key: u32| {
            let (scene, record, is_oriented) = match (key as usize).checked_sub(self.whole.len()) {
                None => (self.scene, Some(self.whole[key as usize]), true),
                Some(slot) => (&self.joined, self.joined.record_at(slot), self.is_oriented[slot]),
            };
            let Some(record) = record else { return };
            let shape = record.shape(self.filter.simple);
            if !shape.bounds().contains(record.pose.local_point(point)) {
                return;
            }
            match scene.crossings_above(record, self.filter.simple, point) {
                None => is_on_surface = true,
                Some(winding) if shape.as_mesh().is_none() => is_in_primitive |= winding > 0,
                Some(winding) => {
                    let winding = if is_oriented { winding } else { winding & 1 };
                    let size = record.pose.transform().reach(shape.bounds().size()).length();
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
        let closed = self.whole.len() + self.joined.len();
        f.debug_struct("Solids").field("closed", &closed).field("open", &self.open).finish_non_exhaustive()
    }
}
