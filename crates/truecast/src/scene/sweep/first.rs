//! Sweeps that return the first hit, or whether there is any.

use super::SweepHit;
use super::hit::ObjectHit;
use super::resting::RestingSurfaces;
use crate::scene::{Filter, Scene};
use crate::shape::sweep::{ConvexPiece, PieceHit, Sweep, SweptVolume};

/// Restarting a search costs about as much as processing this many hits.
const HITS_PER_SEARCH: usize = 8;

impl Scene {
    /// Casts a shape, and returns the first hit that stops it. Touching a surface while moving away from it or
    /// along it is not a hit.
    ///
    /// If the mover starts in overlap, the hit is the deepest overlap. Ties are broken as for [`cast`](Self::cast).
    /// It does not allocate.
    ///
    /// ```
    /// # use truecast::{Filter, Mover, Object, Scene, Shape, Sweep};
    /// let mut scene = Scene::new();
    /// scene.add(Object::new("floor", Shape::plane()))?;
    ///
    /// let ball = Shape::sphere(0.5)?;
    /// let fall = Sweep::new(Mover::new(&ball, [0.0, 2.0, 0.0])?, [0.0, -4.0, 0.0])?;
    /// assert_eq!(scene.sweep(&fall, &Filter::new()).map(|hit| hit.distance), Some(1.5));
    /// # Ok::<(), truecast::Error>(())
    /// ```
    #[doc(alias("shapecast", "spherecast", "capsulecast", "boxcast", "cast_shape", "SweepSingle"))]
    pub fn sweep(&self, sweep: &Sweep<'_>, filter: &Filter<'_>) -> Option<SweepHit> {
        let (mut best, mut margin) = (None::<ObjectHit>, 0.0);
        // A round mover that is deep in a fine mesh overlaps thousands of triangles. A triangle can only be deeper
        // than the best so far if it still touches the mover with its radius reduced by that depth. So after every
        // few hits, the search restarts with the smaller radius.
        loop {
            let (mut count, mut thinner) = (0, None);
            self.for_each_hit_with_margin(sweep, margin, filter, &mut |found, _| {
                let far = found.keep_if_first(&mut best);
                count += 1;
                if count >= HITS_PER_SEARCH {
                    let deepest = best.map(|best| best.piece_hit.sort_key.max(-sweep.mover.convex.radius));
                    thinner = deepest.filter(|&deepest| deepest < margin);
                }
                if thinner.is_some() { f64::NEG_INFINITY } else { far }
            });
            let Some(thinner) = thinner else { break };
            margin = thinner;
        }
        best.map(|best| self.with_depenetration(best, sweep, filter).hit(sweep))
    }

    /// Whether anything stops a mover. It agrees with [`sweep`](Self::sweep), but can return at the first hit
    /// found.
    #[doc(alias = "SweepTest")]
    pub fn sweep_any(&self, sweep: &Sweep<'_>, filter: &Filter<'_>) -> bool {
        let mut is_hit = false;
        self.for_each_hit(sweep, filter, &mut |_, _| {
            is_hit = true;
            f64::NEG_INFINITY
        });
        is_hit
    }

    /// Calls `take` for every hit that passes the filter, possibly twice for some. `take` returns the travel beyond
    /// which hits are no longer wanted, or minus infinity to end the search.
    pub(super) fn for_each_hit(
        &self,
        sweep: &Sweep<'_>,
        filter: &Filter<'_>,
        take: &mut dyn FnMut(ObjectHit, &ConvexPiece<'_>) -> f64,
    ) {
        self.for_each_hit_with_margin(sweep, 0.0, filter, take);
    }

    /// Like [`for_each_hit`](Self::for_each_hit). With a negative `margin`, it may skip everything but starting
    /// overlaps that are at least that deep. The margin must not be below minus the mover's radius.
    fn for_each_hit_with_margin(
        &self,
        sweep: &Sweep<'_>,
        margin: f64,
        filter: &Filter<'_>,
        take: &mut dyn FnMut(ObjectHit, &ConvexPiece<'_>) -> f64,
    ) {
        let mut far = if margin < 0.0 { 0.0 } else { sweep.length };
        self.for_each_enclosing_hit(sweep, filter, &mut |found, piece| far = far.min(take(found, piece)));
        let resting = RestingSurfaces::new(self, sweep, filter);
        self.for_each_piece_in(
            &SweptVolume { margin, ..sweep.swept_volume() },
            filter,
            far,
            &mut |record, piece| {
                if let Some(piece_hit) = sweep.hit_on(piece, far)
                    && filter.admits_hit(
                        record,
                        piece,
                        &piece_hit,
                        sweep.direction,
                        sweep.position_at(piece_hit.travel),
                    )
                    && !resting.hides(piece)
                {
                    far = far.min(take(ObjectHit::new(record, piece, piece_hit), piece));
                }
                far
            },
        );
    }

    /// With [`Filter::solid`], calls `take` with an overlap for each closed mesh that the mover starts inside.
    #[inline]
    pub(super) fn for_each_enclosing_hit(
        &self,
        sweep: &Sweep<'_>,
        filter: &Filter<'_>,
        take: &mut dyn FnMut(ObjectHit, &ConvexPiece<'_>),
    ) {
        self.for_each_enclosing_mesh(&sweep.mover, filter, &mut |record, piece, contact| {
            if filter.predicate_accepts(record, piece, &contact, sweep.mover.position()) {
                take(ObjectHit::new(record, piece, PieceHit::new(0.0, contact, 1.0, 0.0, 0.0)), piece);
            }
        });
    }
}
