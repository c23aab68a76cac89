//! Coulomb friction and rolling resistance at several contacts of a sphere at once. It knows nothing of the world.
//!
//! The equations are the same for forces and accelerations as for impulses and velocities. A push along a normal
//! does not turn a sphere, so all those pushes are found together and exactly, by the plane solver. Only friction
//! is iterated, a contact at a time, and one contact needs one round.

use smallvec::{SmallVec, smallvec};

use crate::motion::planes::{self, Plane, Planes};
use crate::{Material, Vec3};

/// With rolling resistance a round leaves 5/7 of a solid ball's error.
const MOST_ROUNDS: u32 = 96;

/// The rounds end when one changes no more than this share of what is at play.
const SETTLED: f64 = 1.0 / (1u64 << 28) as f64;

/// A sphere's velocities or accelerations. The spin is the angular one times the radius.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Twist {
    pub(super) linear: Vec3,
    pub(super) spin: Vec3,
}

impl Twist {
    /// That of the sphere's point at a contact, along the surface.
    pub(super) fn at(&self, normal: Vec3) -> Vec3 {
        along(self.linear - self.spin.cross(normal), normal)
    }

    pub(super) fn plus(&self, other: &Self, times: f64) -> Self {
        Self { linear: self.linear + other.linear * times, spin: self.spin + other.spin * times }
    }

    pub(super) fn size(&self) -> f64 {
        self.linear.length().max(self.spin.length())
    }

    /// Kinetic energy per unit of mass.
    pub(super) fn energy(&self, mobility: f64) -> f64 {
        let turning = if mobility > 0.0 { self.spin.dot(self.spin) / mobility } else { 0.0 };
        (self.linear.dot(self.linear) + turning) / 2.0
    }

    /// Scaled to have this energy.
    pub(super) fn with_energy(&self, energy: f64, mobility: f64) -> Self {
        let had = self.energy(mobility);
        Self::default().plus(self, if had > 0.0 { (energy.max(0.0) / had).sqrt() } else { 0.0 })
    }
}

/// The part of a vector at right angles to a unit normal.
pub(super) fn along(vector: Vec3, normal: Vec3) -> Vec3 {
    vector - normal * vector.dot(normal)
}

/// What one contact asks for.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    /// Bounds the linear part.
    pub(super) plane: Plane,
    pub(super) material: Material,
    /// A push that has been made already, and counts towards friction.
    pub(super) preload: f64,
    /// Friction tries to give the sphere's point this, and rolling resistance to give its spin that.
    pub(super) slip: Vec3,
    pub(super) spin: Vec3,
}

pub(super) type Demands = SmallVec<[Demand; 4]>;
pub(super) type Loads = SmallVec<[f64; 4]>;

/// What the contacts make of `free`, and how hard each pushes.
pub(super) fn solve(free: Twist, demands: &[Demand], mobility: f64) -> (Twist, Loads) {
    let planes: Planes = demands.iter().map(|demand| demand.plane).collect();
    let mut loads: Loads = smallvec![0.0; demands.len()];
    let mut held: SmallVec<[Twist; 4]> = smallvec![Twist::default(); demands.len()];
    let (mut pulled, mut last) = (free, None);
    for round in 0..=MOST_ROUNDS {
        // Surfaces that close in from opposite sides cannot all have their way.
        let Some(pushed) = planes::solve(pulled.linear, &planes) else { return (free, loads) };
        let mut twist = Twist { linear: pushed.point, ..pulled };
        // Friction at one contact loads another, and with coefficients near 1 that would swing for ever.
        let trust = 8.0 / f64::from(8 + round);
        for (index, load) in loads.iter_mut().enumerate() {
            *load += (pushed.load(index) - *load) * trust;
        }
        let change = last.replace(twist).map_or(f64::INFINITY, |last| twist.plus(&last, -1.0).size());
        if round == MOST_ROUNDS || change <= SETTLED * free.size().max(twist.size()) {
            return (twist, loads);
        }
        for ((demand, held), load) in demands.iter().zip(&mut held).zip(&loads) {
            let (normal, load) = (demand.plane.normal, load + demand.preload);
            let wanted = held.linear + (demand.slip - twist.at(normal)) / (1.0 + mobility);
            let force = within(wanted, demand.material.friction() * load);
            let more = force - std::mem::replace(&mut held.linear, force);
            let mut change = Twist { linear: more, spin: more.cross(normal) * mobility };
            if mobility > 0.0 && demand.material.rolling_resistance() > 0.0 {
                let wanted = held.spin + (demand.spin - twist.spin - change.spin) / mobility;
                let torque = within(wanted, demand.material.rolling_resistance() * load);
                change.spin += (torque - std::mem::replace(&mut held.spin, torque)) * mobility;
            }
            (twist, pulled) = (twist.plus(&change, 1.0), pulled.plus(&change, 1.0));
        }
    }
    (pulled, loads)
}

fn within(vector: Vec3, most: f64) -> Vec3 {
    let length = vector.length();
    if length > most { vector * (most / length) } else { vector }
}
