//! The point nearest to a wanted one that is on the right side of several planes. It knows nothing of the world.
//!
//! This is the dual method of Goldfarb and Idnani (1983) in three dimensions, where at most three planes bind.
//! It takes in the most violated plane, and lets go of any that would have to pull. So it ends in a few exact
//! steps, where projecting on each plane in turn would crawl along a sharp wedge.

use smallvec::SmallVec;

use crate::math::{Vec3, greater};

/// A plane may be violated by this share of the problem's size. The line along which two planes meet at a tiny
/// angle is no more precise.
const SLACK: f64 = 1.0 / (1u64 << 30) as f64;

/// A normal this near to the span of those that bind is in it.
const DEPENDENT: f64 = SLACK / 16.0;

/// Exact arithmetic would never cycle. With rounding, copies of one plane can take turns.
const MOST_ROUNDS: usize = 48;

/// Allows the points `x` with `normal . x >= least`. The normal is no longer than about 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plane {
    pub(super) normal: Vec3,
    pub(super) least: f64,
}

pub(super) type Planes = SmallVec<[Plane; 8]>;

impl Plane {
    /// Allows any move that does not go against `normal`.
    pub(super) fn facing(normal: Vec3) -> Self {
        Self { normal, least: 0.0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Solution {
    pub(super) point: Vec3,
    /// The planes that bind, and the multiples of their normals that lead from the wanted point to `point`.
    binding: [(usize, f64); 3],
    count: usize,
}

impl Solution {
    /// How hard a plane pushes: the multiple of its normal that it adds.
    pub(super) fn load(&self, plane: usize) -> f64 {
        self.binding[..self.count].iter().find(|held| held.0 == plane).map_or(0.0, |held| held.1)
    }

    /// Makes a violated plane bind. `None` if those that bind already leave it no way.
    fn take_in(&mut self, planes: &[Plane], index: usize) -> Option<()> {
        let (Plane { normal, least }, mut load) = (planes[index], 0.0);
        loop {
            let (free, shares) = self.resolve(planes, normal);
            let square = free.dot(free);
            let reach = (square > DEPENDENT * DEPENDENT).then(|| (least - normal.dot(self.point)) / square);
            let release = (0..self.count)
                .filter(|&held| shares[held] > 0.0)
                .map(|held| (held, self.binding[held].1 / shares[held]))
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .filter(|release| reach.is_none_or(|reach| release.1 < reach));
            let push = release.map(|release| release.1).or(reach)?;
            self.point += free * push;
            load += push;
            for (held, share) in self.binding.iter_mut().zip(shares) {
                held.1 = greater(held.1 - share * push, 0.0);
            }
            let Some((held, _)) = release else {
                self.binding[self.count] = (index, load);
                self.count += 1;
                return Some(());
            };
            self.count -= 1;
            self.binding.swap(held, self.count);
        }
    }

    /// `normal` as a part along all the planes that bind, and multiples of their normals.
    fn resolve(&self, planes: &[Plane], normal: Vec3) -> (Vec3, [f64; 3]) {
        let [a, b, c] = self.binding.map(|held| planes[held.0].normal);
        let shares =
            |c: Vec3| [b.cross(c), c.cross(a), a.cross(b)].map(|x| x.dot(normal) / c.dot(a.cross(b)));
        match self.count {
            0 => (normal, [0.0; 3]),
            1 => (a.cross(normal).cross(a) / a.dot(a), [a.dot(normal) / a.dot(a), 0.0, 0.0]),
            2 => {
                let [first, second, along] = shares(a.cross(b));
                (a.cross(b) * along, [first, second, 0.0])
            }
            _ => (Vec3::ZERO, shares(c)),
        }
    }
}

/// `None` if no point is allowed.
pub(super) fn solve(wanted: Vec3, planes: &[Plane]) -> Option<Solution> {
    let slack = SLACK * planes.iter().fold(wanted.max_abs(), |size, plane| greater(size, plane.least));
    let mut solution = Solution { point: wanted, binding: [(0, 0.0); 3], count: 0 };
    for _ in 0..MOST_ROUNDS {
        let (mut worst, mut most) = (None, slack);
        for (index, plane) in planes.iter().enumerate() {
            let violation = plane.least - plane.normal.dot(solution.point);
            if violation > most && solution.binding[..solution.count].iter().all(|held| held.0 != index) {
                (worst, most) = (Some(index), violation);
            }
        }
        let Some(index) = worst else { break };
        solution.take_in(planes, index)?;
    }
    Some(solution)
}

/// What is left of a move among planes that all allow standing still.
pub(super) fn slide(wanted: Vec3, planes: &[Plane]) -> Vec3 {
    let point = solve(wanted, planes).map_or(Vec3::ZERO, |solution| solution.point);
    if point.max_abs() > SLACK * wanted.max_abs() { point } else { Vec3::ZERO }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tries every set of up to three planes as the ones that bind.
    fn by_trial(wanted: Vec3, planes: &[Plane]) -> Option<Vec3> {
        let onto = |set: u32| {
            let (mut point, mut axes) = (wanted, Vec::new());
            for plane in (0..planes.len()).filter(|index| set >> index & 1 == 1).map(|index| planes[index]) {
                let free = axes.iter().fold(plane.normal, |free, &axis: &Vec3| free.project_on_plane(axis));
                axes.push(Some(free).filter(|free| free.length() > 1e-9)?);
                point += free * ((plane.least - plane.normal.dot(point)) / free.dot(free));
            }
            planes.iter().all(|plane| plane.normal.dot(point) >= plane.least - 1e-9).then_some(point)
        };
        let points = (0..1u32 << planes.len()).filter(|set| set.count_ones() <= 3).filter_map(onto);
        points.min_by(|a, b| (*a - wanted).length().total_cmp(&(*b - wanted).length()))
    }

    #[test]
    fn it_agrees_with_trying_every_set_of_planes() {
        let (mut random, mut refused) = (fastrand::Rng::with_seed(1), 0);
        // Small whole numbers make copies, opposites and many planes through one point.
        let mut vector = || Vec3::from([(); 3].map(|()| f64::from(random.i32(-2..=2))));
        for round in 0..3000 {
            let mut plane = |_| {
                let least = if round % 2 == 0 { 0.0 } else { vector().x / 2.0 };
                Some(Plane { normal: vector().try_normalize()?, least })
            };
            let planes: Vec<_> = (0..round % 7).filter_map(&mut plane).collect();
            let wanted = vector();
            let (found, expected) = (solve(wanted, &planes), by_trial(wanted, &planes));
            assert_eq!(found.is_some(), expected.is_some(), "{wanted} {planes:?}");
            refused += usize::from(found.is_none());
            if let Some((found, expected)) = found.zip(expected) {
                let pushes = (0..planes.len()).map(|index| planes[index].normal * found.load(index));
                assert!((found.point - expected).length() < 1e-9, "{wanted} {planes:?}");
                assert!((pushes.fold(wanted, |sum, push| sum + push) - expected).length() < 1e-9);
            }
        }
        assert!(refused > 20);
    }

    #[test]
    fn a_sharp_wedge_is_left_in_one_go() {
        let planes = [1.0, -1.0].map(|side| Plane { normal: Vec3::new(-1e-6, side, 0.0), least: 1e-6 });
        assert!((solve(Vec3::ZERO, &planes).unwrap().point + Vec3::X).length() < 1e-9);
    }
}
