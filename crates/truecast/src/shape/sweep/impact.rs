//! The time of impact of two moving shapes.

use super::motion::rotation_by;
use super::spin::Spin;
use super::{Motion, Mover, Piece, Stop, Sweep, Trail, check_length};
use crate::Error;
use crate::math::{Bounds, Pose, Quat, Transform, Vec3, check_point, check_size};
use crate::shape::convex::{Convex, Feature};
use crate::shape::{Shape, without_minus_zero};

/// The mover's path past a turning shape is culled in straight slices of at most this turn.
const SLICE_TURN: f64 = 0.125;
const MOST_SLICES: f64 = 64.0;

/// A mover with its velocities, for a while. Its origin goes straight, and it turns about that.
#[derive(Clone, Copy, Debug)]
pub struct Flight<'a> {
    pub(crate) mover: Mover<'a>,
    /// The origin's move, and the axis times the angle, over the whole duration.
    pub(crate) shift: Vec3,
    turn: Vec3,
    duration: f64,
    tolerance: f64,
}

/// The first contact of a flight.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// From the start.
    pub time: f64,
    /// The time as a share of the flight's duration.
    pub fraction: f64,
    /// Where the mover's origin is then.
    pub position: Vec3,
    /// The mover's rotation then.
    pub rotation: Quat,
    /// The point touched, in the world then.
    pub point: Vec3,
    /// From the other shape to the mover, of unit length. In an overlap it is the way out.
    pub normal: Vec3,
    /// The outward normal of the face touched.
    pub face_normal: Vec3,
    /// The part touched.
    pub feature: Feature,
    /// The triangle's number, on a mesh or a hull.
    pub triangle: Option<u32>,
    /// They overlap at the start, by more than the tolerance.
    pub overlap: bool,
    /// How deep the mover is at the start, if this contact is there; otherwise zero.
    pub depth: f64,
    /// If not, the search was cut short: nothing is touched before `time`, and perhaps nothing then.
    pub converged: bool,
}

impl<'a> Flight<'a> {
    /// A mover that has `velocity` for `duration`.
    pub fn new(mover: Mover<'a>, velocity: impl Into<Vec3>, duration: f64) -> Result<Self, Error> {
        let duration = check_size("the flight's duration", duration)?;
        let shift = check_point("the flight's travel", velocity.into() * duration)?;
        Ok(Self { mover, shift, turn: Vec3::ZERO, duration, tolerance: 0.0 })
    }

    /// Makes it turn about an axis in the world, which is as long as the radians turned in unit time.
    pub fn with_spin(self, angular_velocity: impl Into<Vec3>) -> Result<Self, Error> {
        Ok(Self { turn: check_point("the flight's turn", angular_velocity.into() * self.duration)?, ..self })
    }

    /// Sets the contact tolerance, as [`Sweep::with_tolerance`] does.
    pub fn with_tolerance(self, tolerance: f64) -> Result<Self, Error> {
        Ok(Self { tolerance: check_length("the contact tolerance", tolerance)?, ..self })
    }

    /// The first contact with a shape that has `motion`. Both start at once, and the motion's velocities hold
    /// for the whole flight. Touching while moving away or sideways is no impact.
    ///
    /// ```
    /// # use truecast::{Flight, Motion, Mover, Shape, Transform};
    /// let ball = Shape::sphere(0.5)?;
    /// let flight = Flight::new(Mover::new(&ball, [-5.0, 0.0, 0.0])?, [10.0, 0.0, 0.0], 1.0)?;
    /// let [from, to] = [6.0, -4.0].map(|x| Transform::from_translation([x, 0.0, 0.0]));
    /// let impact = flight.impact(&ball, &Motion::new(from, to, 1.0)?);
    /// assert_eq!(impact.map(|impact| impact.time), Some(0.5));
    /// # Ok::<(), truecast::Error>(())
    /// ```
    pub fn impact(&self, shape: &Shape, motion: &Motion) -> Option<Impact> {
        let mut best: Option<(Stop, Option<u32>)> = None;
        self.relative_to(Some(motion)).stops(
            shape,
            &Pose::new(*motion.start()).ok()?,
            1.0,
            &mut |piece, stop| {
                if best.is_none_or(|best| (stop.rank, piece.triangle) < (best.0.rank, best.1)) {
                    best = Some((stop, piece.triangle));
                }
                best.map_or(1.0, |best| best.0.horizon())
            },
        );
        best.map(|(stop, triangle)| self.report(&stop, triangle))
    }

    pub(crate) fn report(&self, stop: &Stop, triangle: Option<u32>) -> Impact {
        let (fraction, touch) = (stop.travel, &stop.touch);
        let (position, turn) = (self.mover.position() + self.shift * fraction, self.turn * fraction);
        let rotation = self.mover.rotation();
        Impact {
            time: fraction * self.duration,
            fraction,
            position: without_minus_zero(position),
            rotation: Quat::from_axis_angle(turn, turn.length()).map_or(rotation, |turned| turned * rotation),
            point: without_minus_zero(position + touch.gap.point),
            normal: without_minus_zero(touch.gap.normal),
            face_normal: without_minus_zero(touch.face_normal),
            feature: touch.feature,
            triangle: triangle.or(touch.triangle),
            overlap: stop.overlap,
            depth: stop.depth,
            converged: touch.gap.converged,
        }
    }

    /// The flight as it is seen by a shape that has `motion`, or none.
    pub(crate) fn relative_to(&self, motion: Option<&Motion>) -> Approach<'a> {
        let (shift, target_turn) =
            motion.map_or((Vec3::ZERO, Vec3::ZERO), |motion| motion.over(self.duration));
        let sweep = Sweep { tolerance: self.tolerance, ..Sweep::unchecked(self.mover, self.shift - shift) };
        let pivot = motion.map_or(Vec3::ZERO, |motion| motion.start().translation() - self.mover.position());
        let core_radius = self.mover.convex.core_radius();
        let mover_turn = if core_radius == 0.0 { Vec3::ZERO } else { self.turn };
        let spin = Spin { mover_turn, target_turn, pivot, shift: shift - self.shift };
        Approach {
            sweep,
            spin: (mover_turn != Vec3::ZERO || target_turn != Vec3::ZERO).then_some(spin),
            ball: Convex::capsule(Vec3::ZERO, Vec3::ZERO, core_radius + self.mover.convex.radius),
        }
    }
}

/// A flight relative to one shape. Travel is measured as a fraction of the flight.
pub(crate) struct Approach<'a> {
    /// The move, were there no turning.
    pub(crate) sweep: Sweep<'a>,
    spin: Option<Spin>,
    /// Holds the mover however it turns.
    ball: Convex<'a>,
}

impl Approach<'_> {
    pub(crate) fn is_straight(&self) -> bool {
        self.spin.is_none()
    }

    /// Whether the mover passes near enough to a shape with these `bounds`, however that turns about its origin.
    pub(crate) fn may_reach(&self, bounds: Bounds, start: &Transform) -> bool {
        let Sweep { mover, direction, length, .. } = &self.sweep;
        let pivot = start.translation() - mover.position();
        let nearest = pivot - *direction * pivot.dot(*direction).clamp(0.0, *length);
        let reach = start.reach(bounds.magnitude()).length() + self.ball.radius;
        !bounds.min.is_finite() || nearest.length() <= reach + (reach + length) / 1024.0
    }

    /// Holds all that the mover may touch of a shape that does not turn.
    pub(crate) fn trail(&self) -> Trail<'_> {
        let straight = Trail { direction: self.sweep.direction * self.sweep.length, ..self.sweep.trail() };
        if self.is_straight() { straight } else { Trail { convex: &self.ball, ..straight } }
    }

    pub(crate) fn stop_at(&self, piece: &Piece<'_>, far: f64) -> Option<Stop> {
        let sweep = &self.sweep;
        if let Some(spin) = &self.spin {
            return spin.stop_at(&sweep.mover.convex, piece, sweep.tolerance, far);
        }
        let stop = sweep.stop_at(piece, sweep.length)?;
        let share =
            |travel: f64| if travel > 0.0 && sweep.length > 0.0 { travel / sweep.length } else { travel };
        Some(Stop { travel: share(stop.travel), rank: share(stop.rank), ..stop })
    }

    /// Gives `take` the stops on the pieces of the shape, by the fraction `far`. It returns how far still matters.
    pub(crate) fn stops(
        &self,
        shape: &Shape,
        pose: &Pose,
        mut far: f64,
        take: &mut dyn FnMut(&Piece<'_>, Stop) -> f64,
    ) {
        let mut visit = |piece: &Piece<'_>| {
            if let Some(stop) = self.stop_at(piece, far) {
                far = take(piece, stop).min(1.0);
            }
            far
        };
        let is_mesh = shape.as_mesh().is_some() && shape.hull_points().is_none();
        let Some(spin) = self.spin.filter(|spin| is_mesh && spin.target_turn != Vec3::ZERO) else {
            return self.trail().pieces(shape, pose, 1.0, &mut visit);
        };
        // Seen from the shape, the mover's origin is on a curve, which strays from a chord by an eighth of its
        // second derivative times the square of the slice.
        let seen = |time: f64| {
            spin.pivot - rotation_by(spin.target_turn * -time).vector(spin.pivot + spin.shift * time)
        };
        let (turn, speed) = (spin.target_turn.length(), spin.shift.length());
        let slices = (turn / SLICE_TURN).ceil().clamp(1.0, MOST_SLICES);
        let distance = spin.pivot.length() + speed;
        let margin = (turn * (turn * distance + 2.0 * speed) / (8.0 * slices * slices)).min(2.0 * distance);
        // Each visit settles a triangle for the whole flight, and neighbouring slices find much the same ones.
        let (mut reached, mut settled) = (1.0, [None; 256]);
        for slice in (0..slices as u32).map(f64::from) {
            if slice / slices > reached {
                break;
            }
            let (from, to) = (seen(slice / slices), seen((slice + 1.0) / slices));
            let trail =
                Trail { convex: &self.ball.shifted(from), direction: to - from, margin, ..self.trail() };
            trail.pieces(shape, pose, 1.0, &mut |piece| {
                let place = piece.triangle.unwrap_or(0) as usize % settled.len();
                if std::mem::replace(&mut settled[place], piece.triangle) != piece.triangle {
                    reached = visit(piece);
                }
                1.0
            });
        }
    }
}
