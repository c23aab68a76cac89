//! Arcs, held by their start, heading and curvature.
//!
//! The centre is never used. A drawing's nearly straight bulge has its centre light years away, and every formula
//! that starts there loses the arc to rounding.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use super::{heading, left, turn};
use crate::Vec2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Arc {
    pub(super) from: Vec2,
    pub(super) to: Vec2,
    /// The true start less `from`, which at survey coordinates is rounded far more coarsely than the radius.
    pub(super) residue: Vec2,
    /// The unit direction at the start.
    pub(super) tangent: Vec2,
    /// Positive for a left turn.
    pub(super) radius: f64,
    /// The whole turn, with the sign of `radius`.
    pub(super) sweep: f64,
}

/// The level sets of a circle or a line near a point: `value + slope·v + curvature |v|² / 2` is zero at the
/// offsets `v` that lie on it.
pub(super) struct Implicit {
    pub(super) value: f64,
    pub(super) slope: Vec2,
    pub(super) curvature: f64,
}

impl Arc {
    pub(super) fn about(center: Vec2, radius: f64, start: f64, sweep: f64) -> Self {
        let spoke = heading(start);
        let from = center + spoke * radius;
        Self {
            from,
            to: if sweep.abs() == TAU { from } else { center + heading(start + sweep) * radius },
            residue: (center - from) + spoke * radius,
            tangent: left(spoke) * sweep.signum(),
            radius: radius.copysign(sweep),
            sweep,
        }
    }

    pub(super) fn bulged(from: Vec2, to: Vec2, bulge: f64) -> Self {
        let (chord, square) = (to - from, 1.0 + bulge * bulge);
        let along = chord / chord.length();
        // The bulge is the tangent of a quarter of the sweep, and the arc leaves its chord at half of it.
        let tangent = along * ((1.0 - bulge * bulge) / square) - left(along) * (2.0 * bulge / square);
        let radius = chord.length() * square / (4.0 * bulge);
        Self { from, to, residue: Vec2::ZERO, tangent, radius, sweep: 4.0 * libm::atan(bulge) }
    }

    pub(super) fn is_circle(&self) -> bool {
        self.sweep.abs() == TAU
    }

    pub(super) fn center(&self) -> Vec2 {
        self.from + (self.residue + left(self.tangent) * self.radius)
    }

    /// From `from` to the point reached after turning by `angle`.
    pub(super) fn offset(&self, angle: f64) -> Vec2 {
        let half = heading(angle / 2.0);
        let chord = 2.0 * self.radius * half.y;
        self.residue + (self.tangent * half.x + left(self.tangent) * half.y) * chord
    }

    pub(super) fn direction(&self, angle: f64) -> Vec2 {
        let turned = heading(angle);
        self.tangent * turned.x + left(self.tangent) * turned.y
    }

    /// A turn of at most a full circle either way, as a parameter that is not negative.
    pub(super) fn parameter(&self, angle: f64) -> f64 {
        let along = angle / self.sweep;
        if along < 0.0 { along + TAU / self.sweep.abs() } else { along + 0.0 }
    }

    /// How far `point` is ahead of the start, and to its left.
    fn local(&self, point: Vec2) -> Vec2 {
        let offset = (point - self.from) - self.residue;
        Vec2::new(offset.dot(self.tangent), offset.dot(left(self.tangent)))
    }

    /// The parameter of the nearest point of the whole circle.
    pub(super) fn project(&self, point: Vec2) -> f64 {
        let local = self.local(point) / self.radius;
        self.parameter(libm::atan2(local.x, 1.0 - local.y))
    }

    /// The distance from the whole circle, positive on the left.
    pub(super) fn side(&self, point: Vec2) -> f64 {
        let local = self.local(point);
        let from_center = Vec2::new(local.x / self.radius, 1.0 - local.y / self.radius).length();
        (2.0 * local.y - local.dot(local) / self.radius) / (1.0 + from_center)
    }

    pub(super) fn implicit(&self, near: Vec2) -> Implicit {
        let offset = (near - self.from) - self.residue;
        let (curvature, normal) = (1.0 / self.radius, left(self.tangent));
        let value = offset.dot(offset) * curvature / 2.0 - offset.dot(normal);
        Implicit { value, slope: offset * curvature - normal, curvature }
    }

    /// The two turns at which this circle shares a normal with another curve, given near the start.
    pub(super) fn common_normals(&self, other: &Implicit) -> [f64; 2] {
        let ahead = other.slope.dot(self.tangent);
        let aside = other.slope.dot(left(self.tangent)) + other.curvature * self.radius;
        let angle = libm::atan2(-ahead * aside.signum(), aside.abs());
        [angle, angle - PI.copysign(angle)]
    }

    /// The turns at which this circle passes through another curve, given near the start.
    pub(super) fn roots(&self, other: &Implicit) -> Option<[f64; 2]> {
        // With u = tan(turn / 2), the circle is 2 radius (u, u²) / (1 + u²), and the other's equation is quadratic.
        let aside = other.slope.dot(left(self.tangent)) + other.curvature * self.radius;
        let a = other.value + 2.0 * self.radius * aside;
        let (half_b, c) = (self.radius * other.slope.dot(self.tangent), other.value);
        let discriminant = half_b * half_b - a * c;
        let q = -(half_b + discriminant.sqrt().copysign(half_b));
        let angle = |top: f64, bottom: f64| 2.0 * libm::atan2(top * bottom.signum(), bottom.abs());
        (discriminant > 0.0).then(|| [angle(q, a), angle(c, q)])
    }

    pub(super) fn bounds(&self) -> [Vec2; 2] {
        let mut bounds = [self.from.min(self.to), self.from.max(self.to)];
        let to_axis = turn(self.tangent, Vec2::new(1.0, 0.0));
        for quarter in 0..4 {
            let angle = (to_axis + FRAC_PI_2 * f64::from(quarter)) % TAU;
            if self.parameter(angle) <= 1.0 {
                let extreme = self.from + self.offset(angle);
                bounds = [bounds[0].min(extreme), bounds[1].max(extreme)];
            }
        }
        bounds
    }

    /// The same circle between two parameters, with the given points as its ends.
    pub(super) fn part(&self, [start, end]: [f64; 2], [from, to]: [Vec2; 2]) -> Self {
        let sweep = self.sweep * (end - start);
        Self {
            from,
            to,
            residue: (self.from - from) + self.offset(self.sweep * start),
            tangent: self.direction(self.sweep * start) * (end - start).signum(),
            radius: self.radius.copysign(sweep),
            sweep: sweep.clamp(-TAU, TAU),
        }
    }
}
