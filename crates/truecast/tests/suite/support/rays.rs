//! Generators of rays that hit edges and vertices, lie in faces, or end on surfaces. Those degenerate cases
//! are the ones that need exact arithmetic.

use truecast::{Ray, Vec3};

use super::soups::Triangle;
use super::{Rng, rounded_to_f32};

/// A vertex of a random triangle, or a point on one of its edges or on its face. Except for random points on
/// edges, it is exact if the triangle is on a lattice. Otherwise it is off by rounding.
pub(crate) fn target(rng: &mut Rng, soup: &[Triangle]) -> Vec3 {
    let mut triangle = rng.pick(soup);
    triangle.rotate_left(rng.below(3));
    let [a, b, c] = triangle;
    match rng.below(6) {
        0 | 1 => a,
        2 | 3 => (a + b) * 0.5,
        4 => a + (b - a) * rng.between(0.0, 1.0),
        _ => (a + b) * 0.25 + c * 0.5,
    }
}

/// A start and a target. The target is on a triangle. The start is on a triangle too, or in a triangle's
/// plane, or a few times `size` away.
pub(crate) fn aimed_pair(rng: &mut Rng, soup: &[Triangle], size: f64) -> (Vec3, Vec3) {
    let ([a, b, c], to) = (rng.pick(soup), target(rng, soup));
    match rng.below(8) {
        0 => (target(rng, soup), to),
        1 => (a + (b - a) * rng.integer(2) + (c - a) * rng.integer(2), (a + c) * 0.5),
        2 | 3 => (to + rng.lattice_direction(1) * size, to),
        4 => (to + rng.lattice_direction(3) * size, to),
        5 => (to + rounded_to_f32(rng.point(4.0)) * size, to),
        _ => (to + rng.point(4.0) * size, to),
    }
}

/// A ray, a segment or a line through two points, or `None` if the library refuses it, as when they coincide.
pub(crate) fn through(rng: &mut Rng, from: Vec3, to: Vec3) -> Option<Ray> {
    let step = to - from;
    let ray = match rng.below(10) {
        0 | 1 => Ray::segment(from, to),
        2 => Ray::segment(from, to + step),
        3 => Ray::line(from, step),
        4 => Ray::new(to, -step),
        5 => Ray::new(from, step * rng.pick(&[0.25, 3.0])),
        _ => Ray::new(from, step),
    };
    ray.ok()
}

/// The same ray, sometimes with a limited range. The limits are often whole steps, so that a lattice ray ends
/// exactly on a surface.
pub(crate) fn limited(rng: &mut Rng, ray: Ray, size: f64) -> Ray {
    let step = rng.pick(&[size, ray.direction().length()]);
    let [a, b] = [(); 2].map(|()| step * rng.pick(&[-1.0, 0.0, 0.5, 1.0, 1.0, 1.37, 2.0, 3.0]));
    match rng.below(6) {
        0 => ray.with_max(a.abs()).unwrap(),
        1 => ray.with_range(a.min(b), a.max(b)).unwrap(),
        _ => ray,
    }
}

/// A ray of any kind, aimed at triangles whose features are about `size` apart.
pub(crate) fn aimed(rng: &mut Rng, soup: &[Triangle], size: f64) -> Ray {
    loop {
        let (from, to) = aimed_pair(rng, soup, size);
        if let Some(ray) = through(rng, from, to) {
            return limited(rng, ray, size);
        }
    }
}

/// A ray of any kind, through points whose coordinates are small multiples of a half.
pub(crate) fn lattice(rng: &mut Rng) -> Ray {
    let reach = rng.pick(&[1, 1, 2, 4]);
    let (to, step) = (rng.lattice_point(3) * 0.5, rng.lattice_direction(reach));
    let from = to - step * rng.pick(&[0.5, 1.0, 3.0]);
    let ray = through(rng, from, to).unwrap();
    limited(rng, ray, 1.0)
}

/// An 8 by 8 grid of starts and targets around the given pair, which batches treat as a coherent packet. The
/// rays may share a start, a target or a direction.
pub(crate) fn tile(rng: &mut Rng, (from, to): (Vec3, Vec3), size: f64) -> Vec<(Vec3, Vec3)> {
    let pitch = size * rng.pick(&[0.0, 1e-15, 1e-7, 1.0 / 256.0, 1.0 / 32.0, 1.0 / 8.0, 0.25]);
    let (u, v) = (rng.lattice_direction(1) * pitch, rng.lattice_direction(1) * pitch);
    let (near, far) = rng.pick(&[(0.0, 1.0), (0.0, 1.0), (1.0, 0.0), (1.0, 1.0), (0.01, 1.0), (-1.0, 1.0)]);
    let pair = |lane: i32| {
        let offset = u * f64::from(lane % 8 - 4) + v * f64::from(lane / 8 - 4);
        (from + offset * near, to + offset * far)
    };
    (0..64).map(pair).collect()
}

/// The pairs of `count` [tiles](tile), of which the last may be incomplete. No start equals its target.
pub(crate) fn tiles(rng: &mut Rng, soup: &[Triangle], size: f64, count: usize) -> Vec<(Vec3, Vec3)> {
    let mut pairs = Vec::new();
    while pairs.len() < 64 * count {
        let (from, to) = aimed_pair(rng, soup, size);
        let pair = (to + (from - to) * rng.pick(&[1.0, 1.0, 4.0, 4.0, 1024.0, 1e9]), to);
        let tile = tile(rng, pair, size);
        if tile.iter().all(|&(from, to)| Ray::segment(from, to).is_ok()) {
            pairs.extend(tile);
        }
    }
    pairs.truncate(pairs.len() - rng.below(64));
    pairs
}

/// The rays of `count` [tiles](tile). Those of one tile are of the same kind, but each may have its own
/// range.
pub(crate) fn tiled(rng: &mut Rng, soup: &[Triangle], size: f64, count: usize) -> Vec<Ray> {
    let mut found = Vec::new();
    for tile in tiles(rng, soup, size, count).chunks(64) {
        let (kind, has_ranges) = (rng.bits(), rng.one_in(3));
        for &(from, to) in tile {
            let ray = through(&mut Rng::new(kind), from, to).unwrap();
            found.push(if has_ranges { limited(rng, ray, size) } else { ray });
        }
    }
    found
}
