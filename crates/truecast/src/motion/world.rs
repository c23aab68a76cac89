//! The scene as a mover sees it during one step, with each moving object where it is at the time asked about.
//!
//! The scene holds one pose for each object. For another time the mover is carried into that pose's frame, and
//! the answer is carried back. A path that is unbroken in an object's frame cannot pass through it.

use smallvec::SmallVec;

use super::figure::Figure;
use super::moving::Moving;
use crate::math::greater;
use crate::scene::PendingMoves;
use crate::shape::without_minus_zero;
use crate::{Candidate, Contact, Cull, Feature, Filter, Hit, Mover, ObjectId, Quat, Ray, Scene, Sweep, Vec3};

/// In a turning object's frame a straight move is a curve. It is swept in chords of at most this turn.
pub(super) const CHORD_TURN: f64 = 1.0 / 16.0;
const MOST_CHORDS: f64 = 256.0;

pub(super) type Contacts = SmallVec<[Contact; 4]>;

#[derive(Clone)]
pub(super) struct World<'a> {
    pub(super) scene: &'a Scene,
    filter: &'a Filter<'a>,
    /// Those that the mover may reach. The rest count as still.
    pub(super) moving: SmallVec<[Moving; 2]>,
    /// What the filter ignores, and the moving objects. Empty if there never were any.
    not_still: SmallVec<[ObjectId; 4]>,
}

/// A straight move of a figure's position, from one time to another.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub(super) from: Vec3,
    pub(super) by: Vec3,
    pub(super) times: [f64; 2],
    /// How deep the figure is in something that it could not be pushed out of.
    pub(super) sunk: f64,
}

/// Where a move is stopped.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub(super) fraction: f64,
    /// The move until then.
    pub(super) shift: Vec3,
    pub(super) contact: Contact,
    pub(super) overlap: bool,
}

impl<'a> World<'a> {
    /// For a mover that stays within `reach` of `point` for `dt`.
    pub(super) fn new(
        scene: &'a Scene,
        filter: &'a Filter<'a>,
        moves: PendingMoves<'a>,
        dt: f64,
        point: Vec3,
        reach: f64,
    ) -> Self {
        let near = |(id, motion)| Moving::near(id, scene.get(id)?, motion, dt, point, reach);
        let mut moving: SmallVec<[Moving; 2]> =
            scene.motions().chain(moves.iter()).filter_map(near).collect();
        moving.sort_unstable_by_key(|object| object.id);
        let mut not_still: SmallVec<_> = moving.iter().map(|object: &Moving| object.id).collect();
        if !moving.is_empty() {
            not_still.extend_from_slice(filter.ignored);
        }
        Self { scene, filter, moving, not_still }
    }

    /// The same world with its moving objects taken away.
    pub(super) fn still(&self) -> Self {
        Self { moving: SmallVec::new(), ..self.clone() }
    }

    pub(super) fn motion_of(&self, object: ObjectId) -> Option<&Moving> {
        self.moving.iter().find(|moving| moving.id == object)
    }

    pub(super) fn velocity_at(&self, object: ObjectId, point: Vec3, time: f64) -> Vec3 {
        self.motion_of(object).map_or(Vec3::ZERO, |moving| moving.velocity_at(point, time))
    }

    /// The first hit between two points, with every object at the scene's pose.
    pub(super) fn cast(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        self.scene.cast(&Ray::segment(from, to).ok()?, self.filter)
    }

    /// Whether nothing moves, and the filter treats a ray, a sweep and a contact alike.
    pub(super) fn is_plain(&self) -> bool {
        self.not_still.is_empty() && self.filter.predicate.is_none() && self.filter.cull == Cull::None
    }

    /// Whether a move has nothing in its way, in a [plain](Self::is_plain) world.
    pub(super) fn is_free(&self, mover: Mover<'_>, by: Vec3) -> bool {
        Sweep::new(mover, by).is_ok_and(|sweep| !self.scene.sweep_any(&sweep, self.filter))
    }

    /// The face that a sphere touches against `normal`, as a ray finds it in a [plain](Self::is_plain) world.
    pub(super) fn face_at(&self, center: Vec3, normal: Vec3, radius: f64, margin: f64) -> Option<Contact> {
        let hit = self.cast(center, center - normal * (radius + margin))?;
        let contact = Contact {
            distance: hit.distance - radius,
            point: hit.point,
            normal: without_minus_zero(if hit.front { hit.normal } else { -hit.normal }),
            face_normal: hit.normal,
            feature: Feature::Face,
            object: hit.object,
            triangle: hit.triangle,
            converged: true,
        };
        Some(contact)
    }

    /// The contacts of a figure that is at `position` at `time`. `scratch` saves an allocation.
    pub(super) fn contacts(
        &self,
        figure: &Figure,
        position: Vec3,
        time: f64,
        scratch: &mut Vec<Contact>,
    ) -> Contacts {
        let mut gather = |center: Vec3, turn: Option<Quat>, filter: &Filter<'_>| {
            let found = figure
                .whole(center, turn)
                .and_then(|mover| self.scene.contacts(&mover, figure.tolerance, filter, scratch).ok());
            found.map_or_else(Contacts::new, |()| Contacts::from_slice(scratch))
        };
        let center = position + figure.center;
        if self.is_posed_at([time; 2]) {
            return gather(center, None, self.filter);
        }
        let mut contacts = gather(center, None, &self.still_filter());
        for object in &self.moving {
            let (center, turn) = (object.carry(center, time, object.posed), object.turn(time, object.posed));
            let found = self.with_only(object.id, |filter| gather(center, turn, filter));
            contacts.extend(found.iter().map(|contact| carried(contact, object, time)));
        }
        contacts
    }

    /// The normals of all that is within `margin` of a figure, with every object at the scene's pose.
    pub(super) fn near<'b>(
        &self,
        figure: &Figure,
        position: Vec3,
        margin: f64,
        scratch: &'b mut Vec<Contact>,
    ) -> impl Iterator<Item = Vec3> + use<'b> {
        let mover = figure.whole(position + figure.center, None);
        if mover.is_none_or(|mover| self.scene.contacts(&mover, margin, self.filter, scratch).is_err()) {
            scratch.clear();
        }
        scratch.iter().map(|contact| contact.normal)
    }

    /// The first thing that stops a move.
    pub(super) fn sweep(&self, figure: &Figure, path: &Move) -> Option<Stop> {
        let center = Move { from: path.from + figure.center, ..*path };
        if self.is_posed_at(path.times) {
            return self.sweep_posed(figure, &center, None, self.filter);
        }
        let still = self.sweep_posed(figure, &center, None, &self.still_filter());
        let moving = self.moving.iter().filter_map(|object| self.sweep_moving(object, figure, path));
        still.into_iter().chain(moving).min_by(|a, b| a.fraction.total_cmp(&b.fraction))
    }

    /// The same against one moving object.
    pub(super) fn sweep_moving(&self, object: &Moving, figure: &Figure, path: &Move) -> Option<Stop> {
        let ([start, end], center) = (path.times, path.from + figure.center);
        let time = |share: f64| start + (end - start) * share;
        let seen = |share: f64| object.carry(center + path.by * share, time(share), object.posed);
        let chords = (object.spin.length() * (end - start) / CHORD_TURN).ceil().clamp(1.0, MOST_CHORDS);
        (0..chords as u32).map(f64::from).find_map(|chord| {
            let (from, to) = (seen(chord / chords), seen((chord + 1.0) / chords));
            let turn = object.turn(time(chord / chords), object.posed);
            let path = Move { from, by: to - from, ..*path };
            let stop = self.with_only(object.id, |filter| self.sweep_posed(figure, &path, turn, filter))?;
            let fraction = (chord + stop.fraction) / chords;
            // The chord that was swept is what counts, not the curve beside it.
            let shift = object.carry(from + stop.shift, object.posed, time(fraction)) - center;
            Some(Stop { fraction, shift, contact: carried(&stop.contact, object, time(fraction)), ..stop })
        })
    }

    /// `path` is that of the figure's centre.
    fn sweep_posed(
        &self,
        figure: &Figure,
        path: &Move,
        turn: Option<Quat>,
        filter: &Filter<'_>,
    ) -> Option<Stop> {
        let allowed = if path.sunk > figure.tolerance / 2.0 { path.sunk + figure.tolerance } else { 0.0 };
        let sweep = Sweep::new(figure.thin(path.from, turn)?, path.by).ok()?.with_tolerance(allowed).ok()?;
        let hit = self.scene.sweep(&sweep, filter)?;
        // The gap is convex in the travel, so going back along its tangent ends at the true touch or before.
        let closing = greater(-sweep.direction().dot(hit.normal), 0.0);
        let travel = hit.distance - figure.tolerance / closing;
        let contact = Contact {
            distance: 0.0,
            point: hit.point,
            normal: hit.normal,
            face_normal: hit.face_normal,
            feature: hit.feature,
            object: hit.object,
            triangle: hit.triangle,
            converged: hit.converged,
        };
        let fraction = if travel > figure.tolerance / 4.0 { travel / sweep.length() } else { 0.0 };
        Some(Stop { fraction, shift: path.by * fraction, contact, overlap: hit.overlap })
    }

    /// Whether the scene shows just this world at both times.
    fn is_posed_at(&self, times: [f64; 2]) -> bool {
        self.not_still.is_empty()
            || (!self.moving.is_empty() && self.moving.iter().all(|object| times == [object.posed; 2]))
    }

    fn still_filter(&self) -> Filter<'_> {
        self.filter.ignore(&self.not_still)
    }

    fn with_only<T>(&self, object: ObjectId, query: impl FnOnce(&Filter<'_>) -> T) -> T {
        let theirs = self.filter.predicate;
        let keep = |found: &Candidate| found.object == object && theirs.is_none_or(|keep| keep(found));
        query(&self.filter.predicate(&keep))
    }
}

/// A contact with an object at the scene's pose, as it is at `time`.
fn carried(contact: &Contact, object: &Moving, time: f64) -> Contact {
    Contact {
        point: object.carry(contact.point, object.posed, time),
        normal: object.swing(contact.normal, object.posed, time),
        face_normal: object.swing(contact.face_normal, object.posed, time),
        ..*contact
    }
}
