//! Solves for the normal forces, Coulomb friction and rolling resistance at all the contacts of a sphere.
//!
//! The same equations serve for forces and accelerations as for impulses and velocities. A push along a
//! contact normal exerts no torque on a sphere, so the plane solver finds all the normal forces together and
//! exactly. Only friction is iterated, one contact at a time, by projected Gauss-Seidel with accumulated
//! impulses.

use smallvec::{SmallVec, smallvec};

use crate::motion::plane_solver::{self, CollisionPlane, CollisionPlanes};
use crate::motion::tuning::{FRICTION_CONVERGED, MAX_FRICTION_ROUNDS, RELAXATION_ROUNDS};
use crate::{Material, Vec3};

/// The linear and angular velocity of a sphere, or their rates of change. `spin` is the angular part times
/// the radius, so both fields have the same units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Twist {
    pub(super) linear: Vec3,
    pub(super) spin: Vec3,
}

impl Twist {
    /// The tangential velocity of the point of the sphere that touches a surface with this normal.
    pub(super) fn tangential_at(&self, normal: Vec3) -> Vec3 {
        tangential(self.linear - self.spin.cross(normal), normal)
    }

    pub(super) fn add_scaled(&self, other: &Self, factor: f64) -> Self {
        Self { linear: self.linear + other.linear * factor, spin: self.spin + other.spin * factor }
    }

    pub(super) fn magnitude(&self) -> f64 {
        self.linear.length().max(self.spin.length())
    }

    /// The kinetic energy per unit of mass.
    pub(super) fn energy(&self, inverse_inertia: f64) -> f64 {
        let turning = if inverse_inertia > 0.0 { self.spin.dot(self.spin) / inverse_inertia } else { 0.0 };
        (self.linear.dot(self.linear) + turning) / 2.0
    }

    /// The same twist, scaled to have this kinetic energy.
    pub(super) fn with_energy(&self, energy: f64, inverse_inertia: f64) -> Self {
        let current = self.energy(inverse_inertia);
        Self::default().add_scaled(self, if current > 0.0 { (energy.max(0.0) / current).sqrt() } else { 0.0 })
    }
}

/// The part of a vector that is perpendicular to a unit normal.
pub(super) fn tangential(vector: Vec3, normal: Vec3) -> Vec3 {
    vector - normal * vector.dot(normal)
}

/// The constraint that one contact puts on the sphere.
#[derive(Clone, Copy)]
pub(super) struct ContactConstraint {
    /// The non-penetration constraint on the linear part of the twist.
    pub(super) plane: CollisionPlane,
    pub(super) material: Material,
    /// A normal impulse that has been applied already. It raises the limit on friction.
    pub(super) preload: f64,
    /// The value to which friction drives the tangential motion of the contact point.
    pub(super) slip: Vec3,
    /// The value to which rolling resistance drives the spin.
    pub(super) spin: Vec3,
}

pub(super) type ContactConstraints = SmallVec<[ContactConstraint; 4]>;
pub(super) type Loads = SmallVec<[f64; 4]>;

/// Applies the contacts to `free`, the twist that the sphere would have without them. Returns the resulting
/// twist and the normal force at each contact.
pub(super) fn solve(free: Twist, constraints: &[ContactConstraint], inverse_inertia: f64) -> (Twist, Loads) {
    let planes: CollisionPlanes = constraints.iter().map(|constraint| constraint.plane).collect();
    let mut loads: Loads = smallvec![0.0; constraints.len()];
    let mut accumulated: SmallVec<[Twist; 4]> = smallvec![Twist::default(); constraints.len()];
    let (mut with_friction, mut last) = (free, None);
    for round in 0..=MAX_FRICTION_ROUNDS {
        // There is no solution if surfaces close in from opposite sides.
        let Some(pushed) = plane_solver::solve(with_friction.linear, &planes) else { return (free, loads) };
        let mut twist = Twist { linear: pushed.point, ..with_friction };
        // Friction at one contact changes the normal force at another. With coefficients near 1 that would
        // oscillate for ever, so the normal forces are under-relaxed more in each round.
        let relaxation = f64::from(RELAXATION_ROUNDS) / f64::from(RELAXATION_ROUNDS + round);
        for (index, load) in loads.iter_mut().enumerate() {
            *load += (pushed.load(index) - *load) * relaxation;
        }
        let change =
            last.replace(twist).map_or(f64::INFINITY, |last| twist.add_scaled(&last, -1.0).magnitude());
        if round == MAX_FRICTION_ROUNDS
            || change <= FRICTION_CONVERGED * free.magnitude().max(twist.magnitude())
        {
            return (twist, loads);
        }
        for ((constraint, accumulated), load) in constraints.iter().zip(&mut accumulated).zip(&loads) {
            let (normal, load) = (constraint.plane.normal, load + constraint.preload);
            let wanted = accumulated.linear
                + (constraint.slip - twist.tangential_at(normal)) / (1.0 + inverse_inertia);
            let force = clamp_length(wanted, constraint.material.friction() * load);
            let increment = force - std::mem::replace(&mut accumulated.linear, force);
            let mut change = Twist { linear: increment, spin: increment.cross(normal) * inverse_inertia };
            if inverse_inertia > 0.0 && constraint.material.rolling_resistance() > 0.0 {
                let wanted =
                    accumulated.spin + (constraint.spin - twist.spin - change.spin) / inverse_inertia;
                let torque = clamp_length(wanted, constraint.material.rolling_resistance() * load);
                change.spin += (torque - std::mem::replace(&mut accumulated.spin, torque)) * inverse_inertia;
            }
            (twist, with_friction) = (twist.add_scaled(&change, 1.0), with_friction.add_scaled(&change, 1.0));
        }
    }
    (with_friction, loads)
}

fn clamp_length(vector: Vec3, max_length: f64) -> Vec3 {
    let length = vector.length();
    if length > max_length { vector * (max_length / length) } else { vector }
}
