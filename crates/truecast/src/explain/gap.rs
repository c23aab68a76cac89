//! Where a query comes nearest to an object that it does not hit.

use super::Query;
use crate::math::{Bounds, Transform, Vec3};
use crate::scene::Scene;
use crate::scene::record::{Home, Record};
use crate::shape::convex::{Convex, Core, Gap, Pair};
use crate::shape::sweep::Piece;

/// Halvings of a mover's way past a piece: one for each bit of a number.
const HALVINGS: usize = 53;

/// A bound on a gap and the gap itself are rounded apart by less than this share of the lengths in them. A search
/// looks that much further, so that it sees every piece that ties.
const TIE: f64 = 1.0 / (1u64 << 40) as f64;

/// All that a point or a mover covers between two distances.
#[derive(Clone, Copy)]
pub(super) struct Path<'a> {
    /// Relative to `origin`, as pieces and gaps are.
    convex: Convex<'a>,
    pub(super) origin: Vec3,
    /// Of unit length, or zero.
    pub(super) direction: Vec3,
    near: f64,
    far: f64,
}

/// The nearest that a path comes to a piece.
#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    pub(super) record: &'a Record,
    pub(super) piece: Piece<'a>,
    pub(super) gap: Gap,
    /// The distance along the path there.
    pub(super) travel: f64,
}

/// Which passes a search wants.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    pub(super) simple: bool,
    /// Gaps below this.
    pub(super) reach: f64,
    /// A unit vector from the path, and the least cosine from it of the way to a piece.
    pub(super) side: Option<(Vec3, f64)>,
    pub(super) keep: &'a dyn Fn(&Pass<'_>) -> bool,
}

impl Wanted<'_> {
    pub(super) fn any(simple: bool) -> Self {
        Self { simple, reach: f64::INFINITY, side: None, keep: &|_| true }
    }
}

impl<'a> Path<'a> {
    pub(super) fn of(query: &Query<'a>) -> Self {
        let (still, (near, far)) = (Self::point(query.origin()), query.range());
        let convex = match query {
            Query::Ray(_) => still.convex,
            Query::Sweep(sweep) => sweep.mover.convex,
        };
        Self { convex, direction: query.direction(), near, far, ..still }
    }

    pub(super) fn point(origin: Vec3) -> Self {
        let convex = Convex::capsule(Vec3::ZERO, Vec3::ZERO, 0.0);
        Self { convex, origin, direction: Vec3::ZERO, near: 0.0, far: 0.0 }
    }

    /// A bound on the gap to a box under a transform: the room along the way from the path to the box's middle.
    pub(super) fn room_to(&self, bounds: Bounds, transform: &Transform, side: Option<(Vec3, f64)>) -> f64 {
        let half = bounds.size() * 0.5;
        let center = transform.vector(bounds.center()) + (transform.translation() - self.origin);
        let [x, y, z] = transform.columns();
        let spread = |axis: Vec3| Vec3::new(x.dot(axis), y.dot(axis), z.dot(axis)).abs().dot(half);
        let room = self.room(center, &|axis| center.dot(axis) + spread(axis));
        let is_aside = side.is_some_and(|(side, cosine)| center.dot(side) + spread(side) < cosine * room);
        if is_aside { f64::INFINITY } else { room }
    }

    /// The same for any convex set, known by a point in it and how far it reaches along a unit vector.
    fn room(&self, center: Vec3, extent: &dyn Fn(Vec3) -> f64) -> f64 {
        let offset = center - self.convex.center;
        let shift = self.direction * self.within(offset.dot(self.direction));
        let room = |axis: Vec3| -extent(-axis) - self.convex.extent(axis) - shift.dot(axis);
        (offset - shift).try_normalize().map_or(0.0, room).max(0.0)
    }

    fn within(&self, travel: f64) -> f64 {
        travel.min(self.far).max(self.near)
    }

    /// The least gap to a piece, and the distance along the path there.
    pub(super) fn pass(&self, target: &Convex<'_>) -> (Gap, f64) {
        let direction = self.direction;
        let gap_at = |travel: f64| Pair { mover: &self.convex.shifted(direction * travel), target }.gap();
        if direction == Vec3::ZERO || matches!(target.core, Core::HalfSpace) {
            // A path that misses a plane never gets nearer to it.
            return (gap_at(self.within(0.0)), self.within(0.0));
        }
        // The gap is least while the two are abreast, and leaving out the rest keeps the numbers small.
        let mut low = self.within(-target.extent(-direction) - self.convex.extent(direction));
        let mut high = self.within(target.extent(direction) + self.convex.extent(-direction));
        if let Core::Point = self.convex.core {
            let (middle, half) = (direction * ((low + high) / 2.0), direction * ((high - low) / 2.0));
            let mover = &Convex::capsule(self.convex.center + middle, half, self.convex.radius);
            let gap = Pair { mover, target }.gap();
            return (gap, self.within((gap.point - self.convex.center).dot(direction)));
        }
        // The gap is convex in the travel, and its slope is the normal's share of the direction.
        for _ in 0..HALVINGS {
            let middle = (low + high) / 2.0;
            *(if gap_at(middle).normal.dot(direction) < 0.0 { &mut low } else { &mut high }) = middle;
        }
        (gap_at(high), high)
    }

    /// The nearest wanted pass by an object.
    pub(super) fn nearest<'s>(
        &self,
        scene: &'s Scene,
        record: &'s Record,
        wanted: Wanted<'_>,
    ) -> Option<Pass<'s>> {
        self.nearest_few(scene, record, wanted, 1).pop()
    }

    /// The `count` nearest wanted passes, nearest first. Ties go to the lowest triangle, whatever the tree.
    pub(super) fn nearest_few<'s>(
        &self,
        scene: &'s Scene,
        record: &'s Record,
        wanted: Wanted<'_>,
        count: usize,
    ) -> Vec<Pass<'s>> {
        let (mut best, rank) = (Vec::new(), |pass: &Pass<'_>| (pass.gap.distance, pass.piece.triangle));
        self.search(scene, record, wanted, &mut |pass| {
            let place = best.partition_point(|other| rank(other) < rank(&pass));
            if best.get(place).is_none_or(|other| rank(other) != rank(&pass)) {
                best.insert(place, pass);
                best.truncate(count);
            }
            let last = best.get(count - 1).map_or(f64::INFINITY, |last| last.gap.distance);
            wanted.reach.min(last + TIE * (last + pass.travel.abs()) + pass.piece.grain)
        });
        best
    }

    /// Gives `take` the wanted passes by an object, some perhaps twice. It returns the reach that still matters.
    pub(super) fn search<'s>(
        &self,
        scene: &'s Scene,
        record: &'s Record,
        wanted: Wanted<'_>,
        take: &mut dyn FnMut(Pass<'s>) -> f64,
    ) {
        let (shape, mut reach) = (record.shape(wanted.simple), wanted.reach);
        if record.pose.is_collapsed() || shape.bounds().is_empty() {
            return;
        }
        let mut offer = |piece: Option<Piece<'s>>| {
            if let Some(piece @ Piece { convex, .. }) = piece
                && self.room(convex.inner_point(), &|axis| convex.extent(axis)) < reach
                && let (gap, travel) = self.pass(&convex)
                && let pass = (Pass { record, piece, gap, travel })
                && gap.distance < reach
                && wanted.side.is_none_or(|(side, cosine)| -gap.normal.dot(side) >= cosine)
                && (wanted.keep)(&pass)
            {
                reach = take(pass);
            }
            reach
        };
        let Some(mesh) = shape.as_mesh() else {
            offer(Piece::whole(shape, &record.pose, self.origin));
            return;
        };
        let triangle =
            |number: u32| Piece::triangle(number, mesh.corners(number as usize), &record.pose, self.origin);
        if let Home::Merged { blas, member } = record.home
            && let Some((bvh, members)) = scene.bvh.merged(blas)
            && let Some(own) = record.world_bounds()
        {
            let least = |bounds: Bounds| {
                let shared = Bounds { min: bounds.min.max(own.min), max: bounds.max.min(own.max) };
                if shared.is_empty() {
                    f64::INFINITY
                } else {
                    self.room_to(shared, &Transform::IDENTITY, wanted.side)
                }
            };
            bvh.best_first(&least, wanted.reach, &mut |found| {
                let (owner, number) = members.split(bvh.id(found));
                offer((owner == member as usize).then(|| triangle(number)).flatten())
            });
        } else {
            let (bvh, least) =
                (mesh.bvh(), |bounds| self.room_to(bounds, record.pose.transform(), wanted.side));
            bvh.best_first(&least, wanted.reach, &mut |found| offer(triangle(bvh.id(found))));
        }
    }

    /// The two ends of a pass's gap in the world: on the path, and on the piece.
    pub(super) fn ends(&self, pass: &Pass<'_>) -> [Vec3; 2] {
        let Gap { point, normal, distance, .. } = pass.gap;
        [point + normal * distance, point].map(|end| self.origin + end)
    }
}

/// The diagonal of a box around an object's shape; infinite for a plane.
pub(super) fn size_of(record: &Record, simple: bool) -> f64 {
    let size = record.shape(simple).bounds().size();
    if size.is_finite() { record.pose.transform().reach(size).length() } else { f64::INFINITY }
}
