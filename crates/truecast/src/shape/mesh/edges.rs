//! Edge topology: finds the edges that are not shared by exactly two triangles with opposite directions.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::math::Vec3;

/// Assigns numbers to points in the order that they are first seen. Identical coordinates get the same number.
pub(crate) struct PointNumbers {
    /// Indices into `points`. A table keyed by the coordinates themselves would be eight times the size, and cause
    /// more cache misses.
    numbers: HashTable<u32>,
    points: Vec<Vec3>,
    hasher: DefaultHashBuilder,
}

impl PointNumbers {
    pub(crate) fn with_capacity(points: usize) -> Self {
        let (numbers, points) = (HashTable::with_capacity(points), Vec::with_capacity(points));
        Self { numbers, points, hasher: DefaultHashBuilder::default() }
    }

    pub(crate) fn number(&mut self, point: Vec3) -> u32 {
        let hash = |point: Vec3| self.hasher.hash_one(position_key(point.to_array()));
        let known = |&number: &u32| self.points[number as usize];
        let entry =
            self.numbers.entry(hash(point), |number| known(number) == point, |number| hash(known(number)));
        let add = || {
            self.points.push(point);
            (self.points.len() - 1) as u32
        };
        *entry.or_insert_with(add).get()
    }

    pub(crate) fn into_points(self) -> Vec<Vec3> {
        self.points
    }
}

/// A hashable key that is equal exactly when the values are. Adding zero turns -0 into 0.
pub(crate) fn position_key(values: [f64; 3]) -> [u64; 3] {
    values.map(|value| (value + 0.0).to_bits())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum EdgeFault {
    /// Only one triangle uses the edge.
    Open,
    /// Three or more triangles use the edge.
    NonManifold,
    /// Two triangles use the edge in the same direction.
    Miswound,
}

/// Reports each faulty edge once, in ascending order and with its lower point first. Point numbers must be below
/// `point_count`.
///
/// A triangle with two corners at the same point is skipped. It covers nothing and its neighbours meet each other,
/// so a closed mesh stays closed when a weld collapses a sliver.
pub(crate) fn find_faulty_edges(
    point_count: usize,
    triangles: impl Iterator<Item = [u32; 3]> + Clone,
    mut report: impl FnMut([u32; 2], EdgeFault),
) {
    let sides = triangles
        .filter(|[a, b, c]| a != b && b != c && c != a)
        .flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
    // A counting sort puts the directed edges into two lists for each point. The first holds the higher-numbered
    // points that its edges go to, and the second those that they come from.
    let list_of = |[from, to]: [u32; 2]| 2 * from.min(to) as usize + usize::from(from > to);
    let mut bounds = vec![0; 2 * point_count + 1];
    sides.clone().for_each(|side| bounds[list_of(side)] += 1);
    (1..bounds.len()).for_each(|list| bounds[list] += bounds[list - 1]);
    let mut higher = vec![0; bounds[2 * point_count]];
    sides.for_each(|side @ [from, to]| {
        bounds[list_of(side)] -= 1;
        higher[bounds[list_of(side)]] = from.max(to);
    });

    let mut around = Vec::new();
    for point in 0..point_count {
        let [start, middle, end] = [0, 1, 2].map(|step| bounds[2 * point + step]);
        around.clear();
        around.extend((start..end).map(|at| (higher[at], at < middle)));
        around.sort_unstable();
        for uses in around.chunk_by(|a, b| a.0 == b.0) {
            let fault = match uses {
                [_] => EdgeFault::Open,
                [first, second] if first == second => EdgeFault::Miswound,
                [_, _] => continue,
                _ => EdgeFault::NonManifold,
            };
            report([point as u32, uses[0].0], fault);
        }
    }
}
