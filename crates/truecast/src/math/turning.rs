//! Builds rotations from directions, and rotates toward a target by a limited angle. Billboards and IK use these.

use super::{Quat, Vec3};

impl Vec3 {
    /// An arbitrary unit vector that is perpendicular to this unit vector.
    pub(crate) fn perpendicular(self) -> Self {
        let across = self.cross(if self.x.abs() < 0.5 { Self::X } else { Self::Y });
        across / across.length()
    }

    /// The angle to `other` in radians, accurate even when it is small. It is zero if either vector is zero or not
    /// finite.
    pub(crate) fn angle_between(self, other: Self) -> f64 {
        let units = self.try_normalize().zip(other.try_normalize());
        units.map_or(0.0, |(a, b)| libm::atan2(a.cross(b).length(), a.dot(b)))
    }

    /// The unit direction of this vector's component perpendicular to `axis`, or `None` if the sine of the angle
    /// between them is below `least_sine`.
    pub(crate) fn perpendicular_direction(self, axis: Self, least_sine: f64) -> Option<Self> {
        let across = self.try_normalize()?.project_on_plane(axis);
        (across.length() >= least_sine).then(|| across.project_on_plane(axis).try_normalize())?
    }
}

impl Quat {
    /// A rotation about `axis`, or the identity if the axis or the angle is invalid.
    pub(crate) fn about(axis: Vec3, radians: f64) -> Self {
        Self::from_axis_angle(axis, radians).unwrap_or_default()
    }

    /// Converts the rotation matrix with these columns to its quaternion `q`, in four ways: row `i` is `4 q[i] q`.
    /// The row with the largest diagonal entry is the most accurate (Shepperd, 1978).
    pub(crate) fn scaled_quaternions([x, y, z]: [Vec3; 3]) -> [[f64; 4]; 4] {
        [
            [1.0 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y],
            [x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z],
            [z.x + x.z, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x],
            [y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z],
        ]
    }

    /// The rotation that takes X and Y to these perpendicular unit vectors.
    pub(crate) fn from_axes(x: Vec3, y: Vec3) -> Self {
        let rows = Self::scaled_quaternions([x, y, x.cross(y)]);
        let [x, y, z, w] =
            rows[(1..4).fold(0, |best, at| if rows[at][at] > rows[best][best] { at } else { best })];
        Self::from_xyzw(x, y, z, w).unwrap_or_default()
    }

    /// Applies the smallest further rotation that points the local `axis` along `direction`, limited to `most`
    /// radians.
    pub(crate) fn aimed(self, axis: Vec3, direction: Vec3, most: f64) -> Self {
        let from = self * axis;
        // If the two directions are opposite, any rotation axis would do. One that is fixed in the local frame
        // stays the same from one step to the next.
        let side = direction
            .perpendicular_direction(from, 8.0 * f64::EPSILON)
            .unwrap_or(self * axis.perpendicular());
        Self::about(from.cross(side), from.angle_between(direction).min(most)) * self
    }

    /// Rotates toward `wanted` by at most `most` radians.
    pub(crate) fn toward(self, wanted: Self, most: f64) -> Self {
        let angle = self.angle_to(wanted);
        if angle <= most { wanted } else { self.slerp(wanted, most / angle) }
    }

    /// Like [`toward`](Self::toward), but spends the angle first on pointing the local `axis`, and only what
    /// remains on rolling about it.
    pub(crate) fn aimed_toward(self, wanted: Self, axis: Vec3, most: f64) -> Self {
        let aimed = self.aimed(axis, wanted * axis, most);
        aimed.toward(wanted, (most - self.angle_to(aimed)).max(0.0))
    }
}

/// The angle covered in `seconds` at `rate`. It is infinite for an infinite rate, even in zero time.
pub(crate) fn max_turn_angle(rate: f64, seconds: f64) -> f64 {
    if rate == f64::INFINITY || seconds == f64::INFINITY { f64::INFINITY } else { (rate * seconds).max(0.0) }
}
