//! Compares every kind of index with a brute-force search of a plain list, through random edits.

use fastrand::Rng;

use super::*;

const KINDS: [IndexKind; 3] = [IndexKind::Tree, IndexKind::Grid, IndexKind::Octree];

pub(super) fn vector(random: &mut Rng) -> Vec3 {
    Vec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - Vec3::splat(1.0)
}

fn magnitude(random: &mut Rng, low: f64, high: f64) -> f64 {
    libm::exp10(low + (high - low) * random.f64())
}

pub(super) type BoxGenerator = fn(&mut Rng) -> Bounds;

/// Generators of boxes. Each distribution is difficult for at least one kind of index.
pub(super) const DISTRIBUTIONS: [(&str, BoxGenerator); 9] = [
    ("even", |random| Bounds::around(vector(random) * 20.0, Vec3::splat(1.0))),
    ("lattice", |random| {
        let min = Vec3::from([0; 3].map(|_| f64::from(random.i8(-4..4))));
        Bounds { min, max: min + Vec3::from([0; 3].map(|_| f64::from(random.u8(0..3)))) }
    }),
    ("far from the origin", |random| {
        Bounds::around(Vec3::splat(1e7) + vector(random) * 1e-5, vector(random).abs() * 1e-6)
    }),
    ("tiny", |random| Bounds::around(vector(random) * 1e-19, vector(random).abs() * 1e-20)),
    ("every scale", |random| {
        let scale = magnitude(random, -20.0, 20.0);
        Bounds::around(vector(random) * scale, vector(random).abs() * scale * random.f64())
    }),
    ("mixed sizes", |random| {
        Bounds::around(vector(random) * 50.0, vector(random).abs() * magnitude(random, -2.0, 2.0))
    }),
    ("clusters", |random| {
        let center = Vec3::new(1e4, -3e3, 7e3) * f64::from(random.u8(0..4));
        Bounds::around(center + vector(random), Vec3::splat(0.05))
    }),
    ("points in a row", |random| Bounds::around(Vec3::X * random.f64() * 1e60, Vec3::ZERO)),
    ("identical", |_| Bounds::around(Vec3::splat(3.0), Vec3::splat(1.0))),
];

impl SpatialIndex {
    pub(super) fn insert(&mut self, key: u32, bounds: Bounds) {
        self.extend([(key, Some(bounds), layers_of(key))].into_iter());
    }
}

fn layers_of(key: u32) -> u32 {
    1 << (key % 3)
}

/// An index, and a plain list of the same boxes with which it must agree.
pub(super) struct IndexAndList {
    pub(super) index: SpatialIndex,
    list: Vec<Option<Bounds>>,
}

impl IndexAndList {
    pub(super) fn new(kind: IndexKind, keys: usize) -> Self {
        Self { index: SpatialIndex::new(kind), list: vec![None; keys] }
    }

    /// Inserts, removes, teleports or slightly moves one proxy. Occasionally it inserts many at once.
    pub(super) fn edit(&mut self, make: BoxGenerator, random: &mut Rng) {
        let key = random.usize(..self.list.len());
        let new = match (self.list[key], random.u16(..1000)) {
            (_, 0) => {
                let free = (0..self.list.len()).filter(|&key| self.list[key].is_none());
                let boxes: Vec<_> = free.map(|key| (key as u32, make(random))).collect();
                boxes.iter().for_each(|&(key, bounds)| self.list[key as usize] = Some(bounds));
                return self
                    .index
                    .extend(boxes.iter().map(|&(key, bounds)| (key, Some(bounds), layers_of(key))));
            }
            (None, _) | (_, ..200) => Some(make(random)),
            (_, ..400) => None,
            (Some(old), _) => {
                let step = vector(random) * old.size().max_abs() * 0.2;
                Some(Bounds::around(old.center() + step, old.size() * (0.4 + 0.2 * random.f64())))
            }
        };
        self.put(key, new);
    }

    fn put(&mut self, key: usize, new: Option<Bounds>) {
        match (std::mem::replace(&mut self.list[key], new), new) {
            (None, Some(bounds)) => self.index.insert(key as u32, bounds),
            (Some(_), Some(bounds)) => self.index.update(key as u32, bounds),
            (Some(_), None) => self.index.remove(key as u32),
            (None, None) => {}
        }
    }

    /// Checks a traversal against the index's contract. `required_limit` takes a box and the share of its
    /// distance by which to grow it, and returns the least limit at which it must be visited, or `None` if
    /// the query misses it.
    fn check(
        &self,
        layers: Option<u32>,
        traverse: impl Fn(&mut dyn FnMut(u32) -> f64),
        required_limit: impl Fn(Bounds, f64) -> Option<f64>,
    ) {
        let is_wanted = |key: usize| layers.is_none_or(|layers| layers & layers_of(key as u32) != 0);
        let limit_of = |key: usize, growth| self.list[key].and_then(|bounds| required_limit(bounds, growth));
        let mut visits = vec![0; self.list.len()];
        traverse(&mut |key| {
            visits[key as usize] += 1;
            f64::INFINITY
        });
        for (key, &visits) in visits.iter().enumerate() {
            let least = usize::from(is_wanted(key) && limit_of(key, INDEX_SLACK).is_some());
            let is_always_visited = self.list[key].is_some() && self.index.len <= FEW_BOXES;
            let most = usize::from(
                is_always_visited || is_wanted(key) && limit_of(key, 16.0 * INDEX_SLACK).is_some(),
            );
            assert!((least..=most).contains(&visits), "{visits} visits to {:?}", self.list[key]);
        }

        let mut nearest = f64::INFINITY;
        let limit_of = |key: usize, growth| limit_of(key, growth).filter(|_| is_wanted(key));
        traverse(&mut |key| {
            nearest = nearest.min(limit_of(key as usize, INDEX_SLACK).unwrap_or(f64::INFINITY));
            nearest
        });
        let limits = (0..self.list.len()).filter_map(|key| limit_of(key, INDEX_SLACK));
        assert_eq!(nearest, limits.fold(f64::INFINITY, f64::min));

        let mut visits_before_stop = 0;
        traverse(&mut |_| {
            visits_before_stop += 1;
            f64::NEG_INFINITY
        });
        assert_eq!(visits_before_stop, visits.iter().sum::<usize>().min(1));
    }

    /// Checks one random ray or moving box, and one random distance query.
    fn query(&self, make: BoxGenerator, random: &mut Rng) {
        let some_box = |random: &mut Rng| self.list[random.usize(..self.list.len())].unwrap_or(make(random));
        let corner = |random: &mut Rng| {
            let bounds = some_box(random);
            Vec3::from([0, 1, 2].map(|axis| if random.bool() { bounds.min[axis] } else { bounds.max[axis] }))
        };
        let target = corner(random);
        let origin = match random.u8(..4) {
            0 => target + vector(random) * magnitude(random, -20.0, 20.0),
            _ => corner(random),
        };
        // A ray that passes a corner by about the slack exposes any test that is not conservative.
        let mut direction = target - origin;
        direction += vector(random) * (direction.length() * INDEX_SLACK * f64::from(random.u8(..2)));
        if random.u8(..4) == 0 {
            direction[random.usize(..3)] = if random.bool() { 0.0 } else { -0.0 };
        }
        let scale = magnitude(random, -29.0, 29.0);
        let direction = direction.try_normalize().unwrap_or(Vec3::Y) * scale;
        let distance = (target - origin).length();
        let near = [0.0, f64::NEG_INFINITY, 0.5 * distance / scale][random.usize(..3)];
        let range = [near, [f64::INFINITY, distance / scale][random.usize(..2)]];
        let layers = random.bool().then(|| random.u32(..8));
        let half = if random.bool() { Vec3::ZERO } else { some_box(random).size() };
        self.check(
            layers,
            |visit| self.index.along(|| (origin, direction, half), range, layers, visit),
            |bounds, growth| entry_parameter((origin, direction, half), range, bounds, growth),
        );

        let radius = [f64::INFINITY, distance, 0.0][random.usize(..3)];
        self.check(
            layers,
            |visit| self.index.around(origin, radius, layers, visit),
            |bounds, growth| Some(gap(origin, bounds) * (1.0 - 2.0 * growth)).filter(|&gap| gap <= radius),
        );
    }
}

fn gap(point: Vec3, bounds: Bounds) -> f64 {
    (point.max(bounds.min).min(bounds.max) - point).length()
}

/// The parameter at which a ray enters a box that is grown by `half`, and then by `growth` of the distance to
/// its farthest corner.
fn entry_parameter(
    (origin, direction, half): (Vec3, Vec3, Vec3),
    [near, far]: [f64; 2],
    bounds: Bounds,
    growth: f64,
) -> Option<f64> {
    let relative = Bounds { min: bounds.min - origin - half, max: bounds.max - origin + half };
    let margin = growth * relative.magnitude().length();
    let (mut enter, mut leave) = (near, far);
    for axis in 0..3 {
        let (low, high, rate) = (relative.min[axis] - margin, relative.max[axis] + margin, direction[axis]);
        if rate != 0.0 {
            enter = enter.max((low / rate).min(high / rate));
            leave = leave.min((low / rate).max(high / rate));
        } else if low > 0.0 || high < 0.0 {
            return None;
        }
    }
    (enter <= leave).then_some(enter)
}

#[test]
fn every_traversal_agrees_with_a_list_through_random_edits() {
    for (seed, (distribution, make)) in DISTRIBUTIONS.into_iter().enumerate() {
        for (kind, keys) in KINDS.into_iter().flat_map(|kind| [(kind, 5), (kind, 300)]) {
            println!("{kind:?}, {distribution}, {keys} keys");
            let (mut pair, random) = (IndexAndList::new(kind, keys), &mut Rng::with_seed(seed as u64));
            for round in 0..150 {
                (0..keys / 10 + 1).for_each(|_| pair.edit(make, random));
                pair.index.level =
                    if round % 2 == 0 { crate::accel::simd::level() } else { Level::baseline() };
                pair.query(make, random);
                assert_eq!(pair.index.len == 0, pair.list.iter().all(Option::is_none));
            }
        }
    }
}

#[test]
fn an_index_follows_its_boxes_from_one_distribution_to_another_and_back_to_none() {
    for kind in KINDS {
        let (mut pair, random) = (IndexAndList::new(kind, 200), &mut Rng::with_seed(7));
        for (_, make) in DISTRIBUTIONS {
            for key in 0..200 {
                pair.put(key, Some(make(random)));
                if key % 8 == 0 {
                    pair.query(make, random);
                }
            }
        }
        (0..200).for_each(|key| pair.put(key, None));
        assert_eq!(pair.index.len, 0);
        pair.query(DISTRIBUTIONS[0].1, random);
    }
}

#[test]
fn a_first_hit_visits_few_of_the_boxes_on_its_line() {
    for kind in KINDS {
        let mut index = SpatialIndex::new(kind);
        let at = |key: u32| Bounds::around(Vec3::X * f64::from(3 * key), Vec3::splat(1.0));
        index.extend((0..1000).map(|key| (key, Some(at(key)), 1)));
        let mut visits = 0;
        index.along(|| (Vec3::X * 3000.0, -Vec3::X, Vec3::ZERO), [0.0, f64::INFINITY], None, &mut |key| {
            visits += 1;
            3000.0 - at(key).max.x
        });
        assert!(visits < 30, "{kind:?} made {visits} visits");
    }
}
