//! The first hit of a sweep, and any hit.

use std::cell::Cell;

use super::SweepHit;
use super::hit::Found;
use crate::math::Vec3;
use crate::scene::{Filter, Scene};
use crate::shape::sweep::{Piece, Stop, Sweep, Trail};

/// Starting a search again costs about as much as this many stops.
const STOPS_PER_SEARCH: usize = 8;

impl Scene {
    /// The first thing that stops a mover. Touching while moving away or sideways does not.
    ///
    /// If the mover starts in overlap, it is the deepest overlap. Ties go as they do for
    /// [`cast`](Self::cast). It allocates nothing.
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
    pub fn sweep(&self, sweep: &Sweep<'_>, filter: &Filter<'_>) -> Option<SweepHit> {
        let (mut best, mut margin) = (None::<Found>, 0.0);
        // A round mover that is deep in a fine mesh overlaps thousands of triangles. Only those that a thinner
        // one touches can be deeper than the best so far, so the search starts again with that, now and then.
        loop {
            let (mut count, mut thinner) = (0, None);
            self.search_stops_within(sweep, margin, filter, &mut |found, _| {
                let far = found.contest(&mut best);
                count += 1;
                if count >= STOPS_PER_SEARCH {
                    let deepest = best.map(|best| best.stop.rank.max(-sweep.mover.convex.radius));
                    thinner = deepest.filter(|&deepest| deepest < margin);
                }
                if thinner.is_some() { f64::NEG_INFINITY } else { far }
            });
            let Some(thinner) = thinner else { break };
            margin = thinner;
        }
        best.map(|best| self.with_way_out(best, sweep, filter).hit(sweep))
    }

    /// Whether anything stops a mover: the same verdict as [`sweep`](Self::sweep) gives, sooner.
    pub fn sweep_any(&self, sweep: &Sweep<'_>, filter: &Filter<'_>) -> bool {
        let mut is_hit = false;
        self.search_stops(sweep, filter, &mut |_, _| {
            is_hit = true;
            f64::NEG_INFINITY
        });
        is_hit
    }

    /// Gives `take` every stop that passes the filter, some perhaps twice. It returns how far still matters.
    pub(super) fn search_stops(
        &self,
        sweep: &Sweep<'_>,
        filter: &Filter<'_>,
        take: &mut dyn FnMut(Found, &Piece<'_>) -> f64,
    ) {
        self.search_stops_within(sweep, 0.0, filter, take);
    }

    /// With a `margin` below zero, and no lower than minus the mover's radius, only overlaps that deep matter.
    fn search_stops_within(
        &self,
        sweep: &Sweep<'_>,
        margin: f64,
        filter: &Filter<'_>,
        take: &mut dyn FnMut(Found, &Piece<'_>) -> f64,
    ) {
        let mut far = if margin < 0.0 { 0.0 } else { sweep.length };
        self.search_stops_inside(sweep, filter, &mut |found, piece| far = far.min(take(found, piece)));
        let ground = Ground::new(self, sweep, filter);
        self.search_trail(&Trail { margin, ..sweep.trail() }, filter, far, &mut |record, piece| {
            if let Some(stop) = sweep.stop_at(piece, far)
                && filter.admits_stop(record, piece, &stop, sweep.direction, sweep.position_at(stop.travel))
                && !ground.hides(piece)
            {
                far = far.min(take(Found::new(record, piece, stop), piece));
            }
            far
        });
    }

    /// The overlaps with closed meshes that the mover starts inside, if the filter asks for them.
    #[inline]
    pub(super) fn search_stops_inside(
        &self,
        sweep: &Sweep<'_>,
        filter: &Filter<'_>,
        take: &mut dyn FnMut(Found, &Piece<'_>),
    ) {
        self.search_enclosing(&sweep.mover, filter, &mut |record, piece, touch| {
            if filter.keeps_touch(record, piece, &touch, sweep.mover.position()) {
                take(Found::new(record, piece, Stop::new(0.0, touch, 1.0, 0.0, 0.0)), piece);
            }
        });
    }
}

/// What a mover starts at rest on. A mover that is sunk in a floor meets the buried sides of the next tile;
/// the floor hides them. It is searched for only once something is hit.
pub(super) struct Ground<'a> {
    scene: &'a Scene,
    sweep: &'a Sweep<'a>,
    filter: &'a Filter<'a>,
    is_absent: Cell<bool>,
    /// The normal that last hid a piece. It is likely to hide the next.
    normal: Cell<Option<Vec3>>,
}

impl<'a> Ground<'a> {
    /// With no tolerance a mover is sunk by rounding at most, which each piece allows for by itself.
    #[inline]
    pub(super) fn new(scene: &'a Scene, sweep: &'a Sweep<'a>, filter: &'a Filter<'a>) -> Self {
        Self { scene, sweep, filter, is_absent: Cell::new(sweep.tolerance == 0.0), normal: Cell::new(None) }
    }

    #[inline]
    pub(super) fn hides(&self, piece: &Piece<'_>) -> bool {
        let hides = |normal| self.sweep.rides_over(piece, normal);
        !self.is_absent.get() && (self.normal.get().is_some_and(hides) || self.find(&hides))
    }

    fn find(&self, hides: &dyn Fn(Vec3) -> bool) -> bool {
        let Self { scene, sweep, filter, .. } = *self;
        let mut is_found = false;
        self.is_absent.set(true);
        scene.search_trail(&sweep.mover.trail(sweep.tolerance), filter, 0.0, &mut |record, piece| {
            if let Some(rest) = sweep.rest_on(piece)
                && filter.admits_approach(piece, -rest.gap.normal)
                && filter.keeps_touch(record, piece, &rest, sweep.mover.position())
            {
                self.is_absent.set(false);
                if hides(rest.gap.normal) {
                    self.normal.set(Some(rest.gap.normal));
                    is_found = true;
                }
            }
            if is_found { f64::NEG_INFINITY } else { 0.0 }
        });
        is_found
    }
}
