//! The solver behind collide-and-slide: it finds the point that is nearest to a wanted point and lies on the
//! allowed side of several planes. The point may be a displacement, a velocity or an acceleration.
//!
//! This is a quadratic program, solved by the dual active-set method of Goldfarb and Idnani (1983). In three
//! dimensions at most three planes are active. Each round activates the most violated plane, and drops any
//! active plane whose Lagrange multiplier would become negative. The method ends after a few exact rounds,
//! whereas projecting onto each plane in turn converges very slowly in a sharp wedge.

use smallvec::SmallVec;

use super::tuning::{DEPENDENT_NORMAL, MAX_SOLVER_ROUNDS, SOLVER_SLACK};
use crate::math::{Vec3, greater};

/// A half-space, which allows the points `x` with `normal . x >= offset`. The normal need not have unit
/// length, but must not be much longer.
#[derive(Clone, Copy, Debug)]
pub(super) struct CollisionPlane {
    pub(super) normal: Vec3,
    pub(super) offset: f64,
}

pub(super) type CollisionPlanes = SmallVec<[CollisionPlane; 8]>;

impl CollisionPlane {
    /// The plane that allows every vector that does not point against `normal`.
    pub(super) fn through_origin(normal: Vec3) -> Self {
        Self { normal, offset: 0.0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct PlaneSolution {
    pub(super) point: Vec3,
    /// The index and the Lagrange multiplier of each active plane. Adding each normal times its multiplier to
    /// the wanted point gives `point`. Only the first `count` entries are in use.
    active: [(usize, f64); 3],
    count: usize,
}

impl PlaneSolution {
    /// The Lagrange multiplier of a plane, which says how hard it pushes. It is zero for an inactive plane.
    pub(super) fn load(&self, plane: usize) -> f64 {
        self.active[..self.count].iter().find(|entry| entry.0 == plane).map_or(0.0, |entry| entry.1)
    }

    /// Adds a violated plane to the active set, and moves the point onto it. Returns `None` if it contradicts
    /// the planes that are active already.
    fn activate(&mut self, planes: &[CollisionPlane], index: usize) -> Option<()> {
        let (CollisionPlane { normal, offset }, mut load) = (planes[index], 0.0);
        loop {
            let (tangent, weights) = self.decompose(planes, normal);
            let square = tangent.dot(tangent);
            // The full step reaches the new plane. A partial step ends sooner, where the multiplier of an
            // active plane falls to zero, and that plane is then dropped.
            let full_step = (square > DEPENDENT_NORMAL * DEPENDENT_NORMAL)
                .then(|| (offset - normal.dot(self.point)) / square);
            let partial_step = (0..self.count)
                .filter(|&entry| weights[entry] > 0.0)
                .map(|entry| (entry, self.active[entry].1 / weights[entry]))
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .filter(|partial_step| full_step.is_none_or(|full_step| partial_step.1 < full_step));
            let push = partial_step.map(|partial_step| partial_step.1).or(full_step)?;
            self.point += tangent * push;
            load += push;
            for (entry, weight) in self.active.iter_mut().zip(weights) {
                entry.1 = greater(entry.1 - weight * push, 0.0);
            }
            let Some((entry, _)) = partial_step else {
                self.active[self.count] = (index, load);
                self.count += 1;
                return Some(());
            };
            self.count -= 1;
            self.active.swap(entry, self.count);
        }
    }

    /// Splits `normal` into a part that is parallel to all active planes, and a multiple of each active
    /// normal.
    fn decompose(&self, planes: &[CollisionPlane], normal: Vec3) -> (Vec3, [f64; 3]) {
        let [a, b, c] = self.active.map(|entry| planes[entry.0].normal);
        let weights =
            |c: Vec3| [b.cross(c), c.cross(a), a.cross(b)].map(|x| x.dot(normal) / c.dot(a.cross(b)));
        match self.count {
            0 => (normal, [0.0; 3]),
            1 => (a.cross(normal).cross(a) / a.dot(a), [a.dot(normal) / a.dot(a), 0.0, 0.0]),
            2 => {
                let [first, second, along] = weights(a.cross(b));
                (a.cross(b) * along, [first, second, 0.0])
            }
            _ => (Vec3::ZERO, weights(c)),
        }
    }
}

/// The allowed point that is nearest to `wanted`, or `None` if the planes allow no point.
pub(super) fn solve(wanted: Vec3, planes: &[CollisionPlane]) -> Option<PlaneSolution> {
    let slack =
        SOLVER_SLACK * planes.iter().fold(wanted.max_abs(), |size, plane| greater(size, plane.offset));
    let mut solution = PlaneSolution { point: wanted, active: [(0, 0.0); 3], count: 0 };
    for _ in 0..MAX_SOLVER_ROUNDS {
        let (mut worst, mut largest_violation) = (None, slack);
        for (index, plane) in planes.iter().enumerate() {
            let violation = plane.offset - plane.normal.dot(solution.point);
            if violation > largest_violation
                && solution.active[..solution.count].iter().all(|entry| entry.0 != index)
            {
                (worst, largest_violation) = (Some(index), violation);
            }
        }
        let Some(index) = worst else { break };
        solution.activate(planes, index)?;
    }
    Some(solution)
}

/// Slides a move along planes that all allow the zero move. A result that is only rounding error becomes
/// zero.
pub(super) fn slide(wanted: Vec3, planes: &[CollisionPlane]) -> Vec3 {
    let point = solve(wanted, planes).map_or(Vec3::ZERO, |solution| solution.point);
    if point.max_abs() > SOLVER_SLACK * wanted.max_abs() { point } else { Vec3::ZERO }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The reference solver, which tries every set of up to three planes as the active set.
    fn brute_force(wanted: Vec3, planes: &[CollisionPlane]) -> Option<Vec3> {
        let onto = |set: u32| {
            let (mut point, mut axes) = (wanted, Vec::new());
            for plane in (0..planes.len()).filter(|index| set >> index & 1 == 1).map(|index| planes[index]) {
                let free = axes.iter().fold(plane.normal, |free, &axis: &Vec3| free.project_on_plane(axis));
                axes.push(Some(free).filter(|free| free.length() > 1e-9)?);
                point += free * ((plane.offset - plane.normal.dot(point)) / free.dot(free));
            }
            planes.iter().all(|plane| plane.normal.dot(point) >= plane.offset - 1e-9).then_some(point)
        };
        let points = (0..1u32 << planes.len()).filter(|set| set.count_ones() <= 3).filter_map(onto);
        points.min_by(|a, b| (*a - wanted).length().total_cmp(&(*b - wanted).length()))
    }

    #[test]
    fn it_agrees_with_trying_every_set_of_planes() {
        let (mut random, mut refused) = (fastrand::Rng::with_seed(1), 0);
        // Small integers often give duplicate planes, opposite planes and many planes through one point.
        let mut vector = || Vec3::from([(); 3].map(|()| f64::from(random.i32(-2..=2))));
        for round in 0..3000 {
            let mut plane = |_| {
                let offset = if round % 2 == 0 { 0.0 } else { vector().x / 2.0 };
                Some(CollisionPlane { normal: vector().try_normalize()?, offset })
            };
            let planes: Vec<_> = (0..round % 7).filter_map(&mut plane).collect();
            let wanted = vector();
            let (found, expected) = (solve(wanted, &planes), brute_force(wanted, &planes));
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
        let planes =
            [1.0, -1.0].map(|side| CollisionPlane { normal: Vec3::new(-1e-6, side, 0.0), offset: 1e-6 });
        assert!((solve(Vec3::ZERO, &planes).unwrap().point + Vec3::X).length() < 1e-9);
    }
}
