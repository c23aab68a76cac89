//! A brute-force reference for distances to a level's triangles, which uses none of the library's queries.

use truecast::{Scene, Vec3};

pub(crate) type Triangle = [Vec3; 3];

/// A list of triangles. Those in a region around the last query are cached until a query leaves that region.
pub(crate) struct Soup<'a> {
    all: &'a [Triangle],
    near: Vec<(Triangle, [Vec3; 2])>,
    region: [Vec3; 2],
}

pub(crate) fn triangles(scene: &Scene) -> Vec<Triangle> {
    let mut all = Vec::new();
    for (_, object) in scene.iter() {
        let mesh = object.shape().as_mesh().unwrap();
        all.extend(
            (0..mesh.triangles().len())
                .map(|index| mesh.corners(index).map(|at| object.transform().point(at))),
        );
    }
    all.retain(|&[a, b, c]| (b - a).cross(c - a) != Vec3::ZERO);
    all
}

fn overlap([min, max]: [Vec3; 2], other: [Vec3; 2]) -> bool {
    (0..3).all(|axis| min[axis] <= other[1][axis] && other[0][axis] <= max[axis])
}

impl<'a> Soup<'a> {
    pub(crate) fn new(all: &'a [Triangle]) -> Self {
        Self { all, near: Vec::new(), region: [Vec3::ZERO; 2] }
    }

    /// The distance from a segment to the nearest triangle, or `most` if that is less.
    pub(crate) fn distance(&mut self, from: Vec3, to: Vec3, most: f64) -> f64 {
        let wanted = [from.min(to) - Vec3::splat(most), from.max(to) + Vec3::splat(most)];
        if wanted[0].min(self.region[0]) != self.region[0] || wanted[1].max(self.region[1]) != self.region[1]
        {
            self.region = [wanted[0] - Vec3::splat(1.5), wanted[1] + Vec3::splat(1.5)];
            let boxed = self.all.iter().map(|&[a, b, c]| ([a, b, c], [a.min(b).min(c), a.max(b).max(c)]));
            self.near = boxed.filter(|near| overlap(near.1, self.region)).collect();
        }
        let near = self.near.iter().filter(|near| overlap(near.1, wanted));
        near.map(|near| segment_to_triangle(from, to, near.0)).fold(most, f64::min)
    }
}

fn segment_to_triangle(from: Vec3, to: Vec3, [a, b, c]: Triangle) -> f64 {
    let (normal, edges) = ((b - a).cross(c - a).try_normalize().unwrap(), [(a, b), (b, c), (c, a)]);
    let is_over = |point: Vec3| edges.iter().all(|&(p, q)| (q - p).cross(point - p).dot(normal) >= 0.0);
    let [first, last] = [from, to].map(|end| (end - a).dot(normal));
    if first * last < 0.0 && is_over(from + (to - from) * (first / (first - last))) {
        return 0.0;
    }
    let ends = [(from, first), (to, last)].into_iter().filter(|end| is_over(end.0)).map(|end| end.1.abs());
    ends.chain(edges.map(|(p, q)| segment_to_segment(from, to, p, q))).fold(f64::INFINITY, f64::min)
}

fn segment_to_segment(a: Vec3, b: Vec3, c: Vec3, d: Vec3) -> f64 {
    let to_segment = |point: Vec3, p: Vec3, q: Vec3| {
        let share = if p == q { 0.0 } else { ((point - p).dot(q - p) / (q - p).dot(q - p)).clamp(0.0, 1.0) };
        (point - p - (q - p) * share).length()
    };
    // The point of the first segment that is nearest to the second's line. If they are parallel it is NaN,
    // which `f64::min` ignores.
    let common = (b - a).cross(d - c);
    let share = ((c - a).cross(d - c).dot(common) / common.dot(common)).clamp(0.0, 1.0);
    let from_first = [a, b, a + (b - a) * share].map(|point| to_segment(point, c, d));
    from_first.into_iter().chain([c, d].map(|point| to_segment(point, a, b))).fold(f64::INFINITY, f64::min)
}
