//! Circular arcs, stored as a start point, a start tangent, a signed radius and a sweep.
//!
//! No calculation goes through the centre. Drawings hold arcs that are nearly straight, whose centres are so far away
//! that rounding the centre would move the arc by more than its own length.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use super::vector::{perp, signed_angle, unit_vector};
use crate::Vec2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Arc {
    pub(super) from: Vec2,
    pub(super) to: Vec2,
    /// The exact start minus `from`. At large coordinates, `from` is rounded far more coarsely than the radius is,
    /// and this keeps the digits that were lost.
    pub(super) residue: Vec2,
    /// The unit tangent at the start.
    pub(super) tangent: Vec2,
    /// The radius, which is positive if the arc turns left and negative if it turns right.
    pub(super) radius: f64,
    /// The angle that the arc turns through, with the same sign as `radius`.
    pub(super) sweep: f64,
}

/// The implicit equation of a circle or a line, expanded about a reference point. The offset `v` from that point is
/// on the curve if `value + slope·v + curvature |v|² / 2` is zero.
pub(super) struct Implicit {
    pub(super) value: f64,
    pub(super) slope: Vec2,
    pub(super) curvature: f64,
}

impl Arc {
    pub(super) fn about(center: Vec2, radius: f64, start: f64, sweep: f64) -> Self {
        let radial = unit_vector(start);
        let from = center + radial * radius;
        Self {
            from,
            to: if sweep.abs() == TAU { from } else { center + unit_vector(start + sweep) * radius },
            residue: (center - from) + radial * radius,
            tangent: perp(radial) * sweep.signum(),
            radius: radius.copysign(sweep),
            sweep,
        }
    }

    pub(super) fn bulged(from: Vec2, to: Vec2, bulge: f64) -> Self {
        let (chord, square) = (to - from, 1.0 + bulge * bulge);
        let along = chord / chord.length();
        // The bulge is the tangent of a quarter of the sweep. The angle between the chord and the start tangent is
        // half of the sweep, so its cosine and sine follow from the double-angle formulas.
        let tangent = along * ((1.0 - bulge * bulge) / square) - perp(along) * (2.0 * bulge / square);
        let radius = chord.length() * square / (4.0 * bulge);
        Self { from, to, residue: Vec2::ZERO, tangent, radius, sweep: 4.0 * libm::atan(bulge) }
    }

    pub(super) fn is_circle(&self) -> bool {
        self.sweep.abs() == TAU
    }

    pub(super) fn center(&self) -> Vec2 {
        self.from + (self.residue + perp(self.tangent) * self.radius)
    }

    /// The vector from `from` to the point that the arc reaches after turning by `angle`.
    pub(super) fn offset(&self, angle: f64) -> Vec2 {
        let half = unit_vector(angle / 2.0);
        let chord = 2.0 * self.radius * half.y;
        self.residue + (self.tangent * half.x + perp(self.tangent) * half.y) * chord
    }

    pub(super) fn direction(&self, angle: f64) -> Vec2 {
        let turned = unit_vector(angle);
        self.tangent * turned.x + perp(self.tangent) * turned.y
    }

    /// Converts a turning angle of at most a full circle, in either direction, to a parameter that is not negative.
    /// The result exceeds 1 if that point of the circle is not on the arc.
    pub(super) fn parameter(&self, angle: f64) -> f64 {
        let along = angle / self.sweep;
        if along < 0.0 { along + TAU / self.sweep.abs() } else { along + 0.0 }
    }

    /// The coordinates of `point` in the frame of the start: along the tangent, and to the left of it.
    fn local(&self, point: Vec2) -> Vec2 {
        let offset = (point - self.from) - self.residue;
        Vec2::new(offset.dot(self.tangent), offset.dot(perp(self.tangent)))
    }

    /// The parameter of the point of the full circle that is closest to `point`.
    pub(super) fn project(&self, point: Vec2) -> f64 {
        let local = self.local(point) / self.radius;
        self.parameter(libm::atan2(local.x, 1.0 - local.y))
    }

    /// The signed distance from the full circle, which is positive on the left.
    pub(super) fn signed_distance(&self, point: Vec2) -> f64 {
        let local = self.local(point);
        let from_center = Vec2::new(local.x / self.radius, 1.0 - local.y / self.radius).length();
        (2.0 * local.y - local.dot(local) / self.radius) / (1.0 + from_center)
    }

    pub(super) fn implicit(&self, near: Vec2) -> Implicit {
        let offset = (near - self.from) - self.residue;
        let (curvature, normal) = (1.0 / self.radius, perp(self.tangent));
        let value = offset.dot(offset) * curvature / 2.0 - offset.dot(normal);
        Implicit { value, slope: offset * curvature - normal, curvature }
    }

    /// The two turning angles at which this circle has a normal in common with another line or circle. These are the
    /// extremes of the distance between the two. `other` must be expanded about `self.from`.
    pub(super) fn common_normals(&self, other: &Implicit) -> [f64; 2] {
        let ahead = other.slope.dot(self.tangent);
        let aside = other.slope.dot(perp(self.tangent)) + other.curvature * self.radius;
        let angle = libm::atan2(-ahead * aside.signum(), aside.abs());
        [angle, angle - PI.copysign(angle)]
    }

    /// The turning angles at which this circle crosses another line or circle, which must be expanded about
    /// `self.from`.
    pub(super) fn roots(&self, other: &Implicit) -> Option<[f64; 2]> {
        // With u = tan(angle / 2), a point of the circle is 2 radius (u, u²) / (1 + u²) in the frame of the start.
        // Substituting that into the implicit equation gives a quadratic in u, which is solved in the form that
        // avoids cancellation.
        let aside = other.slope.dot(perp(self.tangent)) + other.curvature * self.radius;
        let a = other.value + 2.0 * self.radius * aside;
        let (half_b, c) = (self.radius * other.slope.dot(self.tangent), other.value);
        let discriminant = half_b * half_b - a * c;
        let q = -(half_b + discriminant.sqrt().copysign(half_b));
        let angle = |top: f64, bottom: f64| 2.0 * libm::atan2(top * bottom.signum(), bottom.abs());
        (discriminant > 0.0).then(|| [angle(q, a), angle(c, q)])
    }

    /// The bounding box of the ends, and of any of the four axis-aligned extremes that lie on the arc.
    pub(super) fn bounds(&self) -> [Vec2; 2] {
        let mut bounds = [self.from.min(self.to), self.from.max(self.to)];
        let to_axis = signed_angle(self.tangent, Vec2::new(1.0, 0.0));
        for quarter in 0..4 {
            let angle = (to_axis + FRAC_PI_2 * f64::from(quarter)) % TAU;
            if self.parameter(angle) <= 1.0 {
                let extreme = self.from + self.offset(angle);
                bounds = [bounds[0].min(extreme), bounds[1].max(extreme)];
            }
        }
        bounds
    }

    /// The part of the same circle between two parameters, with the given points as its ends.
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
