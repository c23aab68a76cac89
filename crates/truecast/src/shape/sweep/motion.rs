//! [`Motion`]: rigid motion with constant linear and angular velocities.

use crate::Error;
use crate::math::{Pose, Quat, Transform, Vec3, check_point, check_size};

/// Two transforms count as related by a rigid motion if their scale and shear differ by no more than this. It
/// allows for the rounding of a chain of `f32` products, as engines compute them.
const RIGID: f64 = 1.0 / (1u64 << 17) as f64;

/// How a shape moves for a duration. Its origin moves in a straight line and it rotates about that origin, both at
/// constant speed.
#[doc(alias("NonlinearRigidMotion", "kinematic"))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    from: Transform,
    to: Transform,
    duration: f64,
    /// The origin's displacement over the whole duration.
    shift: Vec3,
    /// The rotation vector (axis times angle) over the whole duration.
    turn: Vec3,
}

impl Motion {
    /// The motion from one transform to another in `duration`, rotating along the shortest arc.
    ///
    /// The transforms may have any scale, but it must be the same in both. For half a turn or more, use
    /// [`from_velocity`](Self::from_velocity).
    pub fn new(from: Transform, to: Transform, duration: f64) -> Result<Self, Error> {
        let (start, _) = (Pose::new(from)?, Pose::new(to)?);
        let duration = check_size("the motion's duration", duration)?;
        let turn = if from.columns() == to.columns() {
            Vec3::ZERO
        } else {
            let columns = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| to.vector(start.local_vector(axis)));
            turn_of(columns).ok_or(Error::NotRigid)?
        };
        Ok(Self { from, to, duration, shift: to.translation() - from.translation(), turn })
    }

    /// The motion that starts at `from` with these velocities. `angular_velocity` is a world-space axis whose
    /// length is in radians per unit of time.
    pub fn from_velocity(
        from: Transform,
        velocity: impl Into<Vec3>,
        angular_velocity: impl Into<Vec3>,
        duration: f64,
    ) -> Result<Self, Error> {
        let still = Self::new(from, from, duration)?;
        let shift = check_point("the motion's travel", velocity.into() * duration)?;
        let turn = check_point("the motion's turn", angular_velocity.into() * duration)?;
        let to = Self { shift, turn, ..still }.at_fraction(1.0);
        Pose::new(to).map(|_| Self { to, shift, turn, ..still })
    }

    /// The transform at the start.
    pub fn start(&self) -> &Transform {
        &self.from
    }

    /// The transform at the end.
    pub fn end(&self) -> &Transform {
        &self.to
    }

    /// How long the motion takes.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// The velocity of the origin.
    pub fn velocity(&self) -> Vec3 {
        self.shift / self.duration
    }

    /// The angular velocity: a world-space axis whose length is in radians per unit of time.
    pub fn angular_velocity(&self) -> Vec3 {
        self.turn / self.duration
    }

    /// The transform at `time` after the start. Before the start and after the end, the same velocities apply.
    pub fn transform_at(&self, time: f64) -> Transform {
        if time == self.duration { self.to } else { self.at_fraction(time / self.duration) }
    }

    /// The velocity of the point of the shape that is at the world position `point` at `time`.
    pub fn velocity_at(&self, point: impl Into<Vec3>, time: f64) -> Vec3 {
        let arm = point.into() - self.from.translation() - self.shift * (time / self.duration);
        self.velocity() + self.angular_velocity().cross(arm)
    }

    /// The position at `time` of the point of the shape that starts at `point`. Use it to move something that rides
    /// on the shape, which would drift if you integrated its velocity instead.
    pub fn carry(&self, point: impl Into<Vec3>, time: f64) -> Vec3 {
        let (point, fraction) = (point.into(), time / self.duration);
        let arm = point - self.from.translation();
        point + (rotation_by(self.turn * fraction).vector(arm) - arm) + self.shift * fraction
    }

    /// The origin's displacement and the rotation vector over `duration`.
    pub(super) fn over(&self, duration: f64) -> (Vec3, Vec3) {
        let share = duration / self.duration;
        (self.shift * share, self.turn * share)
    }

    fn at_fraction(&self, fraction: f64) -> Transform {
        let rotation = rotation_by(self.turn * fraction);
        let columns = self.from.columns().map(|column| rotation.vector(column));
        Transform::from_columns(columns, self.from.translation() + self.shift * fraction)
    }
}

/// The rotation for a rotation vector: about its direction, by its length in radians.
pub(super) fn rotation_by(turn: Vec3) -> Transform {
    Quat::from_axis_angle(turn, turn.length()).map_or(Transform::IDENTITY, Transform::from_rotation)
}

/// The rotation vector (axis times angle) of the matrix with these columns, or `None` if it is not a rotation.
fn turn_of([x, y, z]: [Vec3; 3]) -> Option<Vec3> {
    let deviations = [x.dot(x) - 1.0, y.dot(y) - 1.0, x.dot(y), (x.cross(y) - z).length()];
    if !deviations.iter().all(|deviation| deviation.abs() <= RIGID) {
        return None;
    }
    let rows = Quat::scaled_quaternions([x, y, z]);
    let [x, y, z, w] = rows[(0..4).max_by(|&a, &b| rows[a][a].total_cmp(&rows[b][b]))?];
    let axis = Vec3::new(x, y, z) * w.signum();
    let angle = 2.0 * libm::atan2(axis.length(), w.abs());
    Some(axis.try_normalize().map_or(Vec3::ZERO, |axis| axis * angle))
}
