//! A brute-force reference for the gap between convex shapes, which tries every pair of features. It shares no code
//! with the library.

use truecast::{Geometry, Shape, Transform, Vec3};

use crate::support::Rng;

/// The points within `radius` of the convex hull of `corners`.
#[derive(Clone, Debug)]
pub(super) struct BruteShape {
    corners: Vec<Vec3>,
    edges: Vec<(Vec3, Vec3)>,
    normals: Vec<Vec3>,
    radius: f64,
}

impl BruteShape {
    pub(super) fn of_triangles(triangles: &[[Vec3; 3]], radius: f64) -> Self {
        let mut solid = Self { corners: Vec::new(), edges: Vec::new(), normals: Vec::new(), radius };
        for &[a, b, c] in triangles {
            solid.normals.push((b - a).cross(c - a));
            for (from, to) in [(a, b), (b, c), (c, a)] {
                if !solid.corners.contains(&from) {
                    solid.corners.push(from);
                }
                if from != to && !solid.edges.contains(&(to, from)) {
                    solid.edges.push((from, to));
                }
            }
        }
        solid
    }

    pub(super) fn point(point: Vec3) -> Self {
        Self::of_triangles(&[[point; 3]], 0.0)
    }

    /// Converts a convex shape, or each triangle of a mesh, relative to `origin`. Spheres and capsules must be
    /// scaled uniformly.
    pub(super) fn pieces(shape: &Shape, transform: &Transform, origin: Vec3) -> Vec<Self> {
        let place = |corner: Vec3| transform.vector(corner) + (transform.translation() - origin);
        let round = |radius: f64, half: f64| {
            let ends = [Vec3::Y * half, Vec3::Y * -half, Vec3::Y * -half].map(place);
            vec![Self::of_triangles(&[ends], radius * transform.columns()[0].length())]
        };
        let boxed = |size: Vec3| {
            let stretch = |corner: Vec3| {
                place(Vec3::new(corner.x * size.x, corner.y * size.y, corner.z * size.z) * 0.5)
            };
            vec![Self::of_triangles(
                &crate::support::soups::mapped(&crate::support::soups::cube(), stretch),
                0.0,
            )]
        };
        let triangles = || {
            let mesh = shape.as_mesh().unwrap();
            (0..mesh.triangles().len()).map(|number| mesh.corners(number).map(place)).collect::<Vec<_>>()
        };
        match shape.geometry() {
            Geometry::Sphere { radius, .. } => round(radius, 0.0),
            Geometry::Capsule { radius, height, .. } => round(radius, height / 2.0 - radius),
            Geometry::Cuboid { size, .. } => boxed(size),
            Geometry::Rectangle { size, .. } => boxed(Vec3::new(size.x, size.y, 0.0)),
            Geometry::Hull(_) => vec![Self::of_triangles(&triangles(), 0.0)],
            _ => triangles().iter().map(|&triangle| Self::of_triangles(&[triangle], 0.0)).collect(),
        }
    }

    pub(super) fn of(shape: &Shape, transform: &Transform, origin: Vec3) -> Self {
        Self::pieces(shape, transform, origin).remove(0)
    }

    pub(super) fn extent(&self, direction: Vec3) -> f64 {
        self.corners.iter().map(|corner| corner.dot(direction)).fold(f64::MIN, f64::max) + self.radius
    }

    pub(super) fn farthest(&self, direction: Vec3) -> Vec3 {
        let corner = self.corners.iter().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)));
        *corner.unwrap() + direction * self.radius
    }

    /// A random point of the hull: a corner, a point on an edge, or a point inside.
    pub(super) fn sample(&self, rng: &mut Rng) -> Vec3 {
        let count = 1 + rng.below(4);
        (0..count).fold(Vec3::ZERO, |sum, _| sum + rng.pick(&self.corners)) / count as f64
    }

    pub(super) fn any_normal(&self, rng: &mut Rng) -> Vec3 {
        rng.pick(&self.normals).try_normalize().unwrap_or_else(|| unit(rng))
    }

    /// The distance to `other` after this shape is moved by `shift`, or minus the penetration depth. It is the
    /// greatest separation along any candidate axis.
    pub(super) fn gap(&self, shift: Vec3, other: &Self) -> f64 {
        let mut best = f64::MIN;
        let mut attempt = |axis: Vec3| {
            let length = axis.length();
            for axis in [axis / length, axis / -length].into_iter().filter(|_| length > 0.0) {
                best = best.max(shift.dot(axis) - self.extent(-axis) - other.extent(axis));
            }
        };
        self.normals.iter().chain(&other.normals).chain(&[Vec3::Y]).for_each(|&normal| attempt(normal));
        for (one, two, shift) in [(self, other, shift), (other, self, -shift)] {
            for &corner in &one.corners {
                two.corners.iter().for_each(|&far| attempt(corner + shift - far));
                for &(from, to) in &two.edges {
                    attempt((corner + shift - from).cross(to - from).cross(to - from));
                }
            }
        }
        for &(from, to) in &self.edges {
            other.edges.iter().for_each(|&(start, end)| attempt((to - from).cross(end - start)));
        }
        // For a point that lies on a segment, any perpendicular axis gives the least penetration.
        for &(from, to) in [self, other].iter().filter_map(|solid| solid.edges.first()) {
            [Vec3::X, Vec3::Y].into_iter().for_each(|axis| attempt((to - from).cross(axis)));
        }
        best
    }

    /// The least gap during a straight `motion`. The gap is convex in time, so a golden-section search finds it.
    pub(super) fn least_gap(&self, motion: Vec3, other: &Self) -> f64 {
        let (gap, ratio) = (|time: f64| self.gap(motion * time, other), (5f64.sqrt() - 1.0) / 2.0);
        let (mut outer, mut other_outer, mut inner) = (0.0, 1.0, ratio);
        let mut least = gap(inner);
        for _ in 0..40 {
            let trial = inner + (outer - inner) * (1.0 - ratio);
            let value = gap(trial);
            if value < least {
                (other_outer, inner, least) = (inner, trial, value);
            } else {
                (outer, other_outer) = (other_outer, trial);
            }
        }
        least.min(gap(0.0)).min(gap(1.0))
    }
}

pub(super) fn unit(rng: &mut Rng) -> Vec3 {
    rng.rotation() * Vec3::X
}

/// A sphere, capsule, box or hull about `size` across.
pub(super) fn mover(rng: &mut Rng, size: f64) -> Shape {
    let [a, b, c] = [(); 3].map(|()| size * rng.pick(&[0.25, 0.5, 1.0, 1.0, 0.7]));
    match rng.below(4) {
        0 => Shape::sphere(a / 2.0),
        1 => Shape::capsule(a / 4.0, a / 2.0 + b),
        2 => Shape::cuboid([a, b, c]),
        _ => Shape::hull((0..4 + rng.below(5)).map(|_| rng.point(size / 2.0)).collect::<Vec<_>>()),
    }
    .unwrap()
}

/// A random convex shape of about this `size`, with a random transform, both of a kind that [`BruteShape`]
/// supports.
pub(super) fn target(rng: &mut Rng, size: f64) -> (Shape, Transform) {
    let shape = match rng.below(6) {
        0 | 1 => Shape::triangle(rng.point(size), rng.point(size), rng.point(size)).unwrap(),
        2 => Shape::rectangle([size, size * rng.pick(&[1.0, 0.01])]).unwrap(),
        _ => mover(rng, size),
    };
    let is_round = matches!(shape.geometry(), Geometry::Sphere { .. } | Geometry::Capsule { .. });
    let transform = match rng.below(3) {
        0 => Transform::IDENTITY,
        1 if !is_round => rng.transform(0.0),
        _ => Transform::from_parts(Vec3::ZERO, rng.rotation(), Vec3::splat(rng.pick(&[1.0, -1.5]))),
    };
    (shape, transform)
}
