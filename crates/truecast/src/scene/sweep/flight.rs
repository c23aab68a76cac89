//! Objects' motions, and a moving shape against them.

use super::first::Ground;
use super::hit::Found;
use crate::Error;
use crate::math::{Pose, Transform};
use crate::scene::record::Record;
use crate::scene::{Filter, ObjectId, Scene};
use crate::shape::sweep::{Approach, Flight, Impact, Motion, Piece, Stop};

impl Scene {
    /// States how an object is moving, or with `None` that it is still. That holds until it is replaced.
    ///
    /// It does not move the object: the scene has no clock. Only [`impact`](Self::impact) and what rides on
    /// objects read it. Every other query sees the object's transform.
    pub fn set_motion(&mut self, id: ObjectId, motion: impl Into<Option<Motion>>) -> Result<(), Error> {
        self.record(id).ok_or(Error::NoSuchObject)?;
        self.moves.remove(id);
        match motion.into() {
            Some(motion) => self.motions.insert(id, motion),
            None => self.motions.remove(&id),
        };
        Ok(())
    }

    /// Puts an object at `to`, as a move that took `duration`: one call for a platform in each frame that it moves.
    ///
    /// The move carries or pushes each [mover](crate::motion) once, in its next step, or in its next steps if they
    /// are shorter than `duration`. After that the object is still. Every query, [`impact`](Self::impact) included,
    /// sees it still at `to`. It replaces a motion from [`set_motion`](Self::set_motion), and is not saved.
    pub fn move_to(&mut self, id: ObjectId, to: Transform, duration: f64) -> Result<(), Error> {
        let motion = Motion::new(*self.get(id).ok_or(Error::NoSuchObject)?.transform(), to, duration)?;
        self.replace_transform(id, to)?;
        self.motions.remove(&id);
        if motion.start() == motion.end() {
            self.moves.remove(id);
        } else {
            self.moves.insert(id, motion);
        }
        Ok(())
    }

    /// The motion that [`set_motion`](Self::set_motion) stated for an object, if any.
    pub fn motion(&self, id: ObjectId) -> Option<&Motion> {
        self.motions.get(&id)
    }

    /// Every object that has such a motion, in the order added.
    pub fn motions(&self) -> impl ExactSizeIterator<Item = (ObjectId, &Motion)> {
        self.motions.iter().map(|(&id, motion)| (id, motion))
    }

    /// The first contact of a flight, with objects that have a [motion](Self::set_motion) making it meanwhile.
    ///
    /// Those start from where their motions do, and keep their velocities for the whole flight. Each of them
    /// is looked at, so the cost grows with their number. It allocates nothing.
    pub fn impact(&self, flight: &Flight<'_>, filter: &Filter<'_>) -> Option<(ObjectId, Impact)> {
        let admits = |approach: &Approach<'_>,
                      ground: &Ground<'_>,
                      record: &Record,
                      piece: &Piece<'_>,
                      stop: &Stop| {
            let position = flight.mover.position() + flight.shift * stop.travel;
            if approach.is_straight() {
                filter.admits_stop(record, piece, stop, approach.sweep.direction, position)
                    && !ground.hides(piece)
            } else {
                let is_front =
                    piece.front().is_none() || stop.touch.face_normal.dot(stop.touch.gap.normal) >= 0.0;
                filter.admits_face(is_front) && filter.keeps_touch(record, piece, &stop.touch, position)
            }
        };

        let (still, mut best, mut far) = (flight.relative_to(None), None, 1.0);
        self.search_stops_inside(&still.sweep, filter, &mut |found, _| far = found.contest(&mut best));
        let ground = Ground::new(self, &still.sweep, filter);
        self.search_trail(&still.trail(), filter, far, &mut |record, piece| {
            if !self.motions.contains_key(&record.id)
                && let Some(stop) = still.stop_at(piece, far)
                && admits(&still, &ground, record, piece, &stop)
            {
                far = Found::new(record, piece, stop).contest(&mut best).min(1.0);
            }
            far
        });

        for (&id, motion) in &self.motions {
            if let Some(record) = self.record(id).filter(|record| filter.admits(record))
                && let (shape, approach) = (record.shape(filter.simple), flight.relative_to(Some(motion)))
                && approach.may_reach(shape.bounds(), motion.start())
                && let Ok(pose) = Pose::new(*motion.start())
            {
                let ground = Ground::new(self, &approach.sweep, filter);
                approach.stops(shape, &pose, far, &mut |piece, stop| {
                    if admits(&approach, &ground, record, piece, &stop) {
                        far = Found::new(record, piece, stop).contest(&mut best).min(1.0);
                    }
                    far
                });
            }
        }
        // A search finds an object's neighbours where it stands, which is not where a motion has it.
        let is_still = !self.motions.contains_key(&best?.object);
        let best = if is_still { self.with_way_out(best?, &still.sweep, filter) } else { best? };
        Some((best.object, flight.report(&best.stop, best.triangle)))
    }
}
