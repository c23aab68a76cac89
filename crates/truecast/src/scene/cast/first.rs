//! The first hit, and any hit.

use super::Hit;
use super::grove::Grove;
use super::probe::{Found, Probe, Sink};
use crate::accel::Goal;
use crate::math::{Ray, Vec3};
use crate::scene::placement::Entry;
use crate::scene::record::Record;
use crate::scene::{Filter, Scene};
use crate::shape::Encounter;

impl Scene {
    /// The first hit along a ray. Shapes are closed sets, so touching counts.
    ///
    /// Of hits at exactly the same distance it is the one of highest priority, then on the object added
    /// first, then on the lowest triangle. It allocates nothing.
    pub fn cast(&self, ray: &Ray, filter: &Filter<'_>) -> Option<Hit> {
        match self.shortcut_for(ray, filter) {
            Some(shortcut) => shortcut.first(self, ray),
            None => self.ask::<Nearest>(ray, filter),
        }
    }

    /// Whether a ray hits anything: the same verdict as [`cast`](Self::cast) gives, sooner.
    pub fn cast_any(&self, ray: &Ray, filter: &Filter<'_>) -> bool {
        match self.shortcut_for(ray, filter) {
            Some(shortcut) => shortcut.any(self, ray),
            None => self.ask::<Any>(ray, filter),
        }
    }

    #[inline(never)]
    fn ask<Q: Question>(&self, ray: &Ray, filter: &Filter<'_>) -> Q::Answer {
        Probe::with(self, ray, filter, |probe| Q::ask(probe).answer())
    }

    /// About how many nodes, leaves and objects a [`cast`](Self::cast) visits, to show where a scene is slow.
    ///
    /// Unlike answers, the figure may differ between CPUs and versions.
    pub fn cast_cost(&self, ray: &Ray) -> u32 {
        Probe::with(self, ray, &Filter::new(), |probe| {
            let (mut nearest, mut cost) = (Nearest::new(probe), 0);
            let beam = probe.world_beam(&nearest);
            let mut visit = |entry| {
                let grove = Grove::of(self, entry, probe.filter);
                cost += grove.map_or(1, |grove| grove.tree.cost(&grove.beam(probe, &nearest)));
                probe.visit(entry, &mut nearest);
                nearest.far()
            };
            for &entry in &self.direct {
                visit(entry);
            }
            self.index.along(&beam, Vec3::ZERO, &mut |key| visit(Entry::of_key(key)));
            cost
        })
    }
}

/// A sink that boils a ray down to one answer.
pub(super) trait Question: Sink + Sized {
    type Answer: Clone + Send;
    const MISS: Self::Answer;

    /// Before any search.
    fn reaching(far: f64) -> Self;
    fn take_found(&mut self, probe: &Probe<'_>, found: Found);
    fn answer(&self) -> Self::Answer;

    #[inline(always)]
    fn new(probe: &Probe<'_>) -> Self {
        Self::reaching(probe.window.far())
    }

    #[inline(always)]
    fn ask(probe: &Probe<'_>) -> Self {
        let mut question = Self::new(probe);
        probe.starts_inside(|found| question.take_found(probe, found));
        probe.search(&mut question);
        question
    }
}

pub(super) struct Nearest {
    pub(super) best: Option<Found>,
    far: f64,
}

impl Nearest {
    #[inline(always)]
    fn is_beaten_by(&self, probe: &Probe<'_>, found: &Found) -> bool {
        self.best.as_ref().is_none_or(|best| probe.order(found, best).is_lt())
    }
}

impl Sink for Nearest {
    const GOAL: Goal = Goal::First;

    #[inline(always)]
    fn far(&self) -> f64 {
        self.far
    }

    #[inline(always)]
    fn take(&mut self, probe: &Probe<'_>, record: &Record, encounter: &Encounter<'_>) {
        if !encounter.meeting.start.is_surely_beyond(self.far)
            && let Some(found) = probe.report(record, encounter)
            && self.is_beaten_by(probe, &found)
            && probe.keeps(&found)
        {
            (self.far, self.best) = (found.at.t, Some(found));
        }
    }
}

impl Question for Nearest {
    type Answer = Option<Hit>;
    const MISS: Option<Hit> = None;

    #[inline(always)]
    fn reaching(far: f64) -> Self {
        Self { best: None, far }
    }

    fn take_found(&mut self, probe: &Probe<'_>, found: Found) {
        if self.is_beaten_by(probe, &found) {
            (self.far, self.best) = (found.at.t, Some(found));
        }
    }

    #[inline(always)]
    fn answer(&self) -> Option<Hit> {
        self.best.as_ref().map(|found| found.hit)
    }
}

/// Its reach drops to minus infinity at the first hit.
pub(super) struct Any {
    far: f64,
}

impl Sink for Any {
    const GOAL: Goal = Goal::Any;

    #[inline(always)]
    fn far(&self) -> f64 {
        self.far
    }

    fn take(&mut self, probe: &Probe<'_>, record: &Record, encounter: &Encounter<'_>) {
        if probe.report(record, encounter).is_some_and(|found| probe.keeps(&found)) {
            self.take_sure_hit();
        }
    }

    #[inline(always)]
    fn take_sure_hit(&mut self) {
        self.far = f64::NEG_INFINITY;
    }
}

impl Question for Any {
    type Answer = bool;
    const MISS: bool = false;

    #[inline(always)]
    fn reaching(far: f64) -> Self {
        Self { far }
    }

    fn take_found(&mut self, _: &Probe<'_>, _: Found) {
        self.take_sure_hit();
    }

    #[inline(always)]
    fn answer(&self) -> bool {
        self.far == f64::NEG_INFINITY
    }
}
