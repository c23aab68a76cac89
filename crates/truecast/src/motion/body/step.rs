//! One step of a body, from start to end.

use smallvec::SmallVec;

use super::friction::Twist;
use super::settings::Body;
use super::{BallState, Strike};
use crate::math::check_point;
use crate::motion::Ground;
use crate::motion::figure::Figure;
use crate::motion::overlap::Spot;
use crate::motion::world::World;
use crate::shape::sweep::check_length;
use crate::shape::without_minus_zero;
use crate::{Contact, Error, Filter, Material, Quat, Scene, Vec3};

/// A step ends after this many legs, or this many in a row that take next to no time. The body has then gone less
/// far than it should, but through nothing, and its state says so.
const MOST_LEGS: usize = 4096;
const MOST_STALLS: usize = 64;

/// Only an impact ends a leg sooner than this share of the step.
const LEAST_LEG: f64 = 1.0 / 64.0;

/// A speed along a normal is rounding if it is within this share of the speeds at play.
const NOISE: f64 = 1.0 / (1u64 << 26) as f64;

/// A body part of the way through a step.
pub(super) struct Course<'a> {
    pub(super) body: &'a Body,
    pub(super) world: World<'a>,
    pub(super) figure: Figure,
    pub(super) scratch: &'a mut Vec<Contact>,
    pub(super) dt: f64,
    pub(super) time: f64,
    pub(super) spot: Spot,
    pub(super) twist: Twist,
    pub(super) rotation: Quat,
    /// The normals of what it went along in the last leg.
    pub(super) ridden: SmallVec<[Vec3; 4]>,
    /// What acts of gravity in this leg.
    pub(super) pull: Vec3,
    /// Limits legs while it follows a curve, or closes in on where a surface ends.
    pub(super) longest: f64,
    pub(super) strike: Option<Strike>,
    pub(super) is_resting: bool,
}

/// A contact, with what its surface is like and how it moves.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub(super) contact: Contact,
    pub(super) material: Material,
    /// The velocities of a body that is stuck to it.
    pub(super) surface: Twist,
    /// How fast the body leaves it.
    pub(super) parting: f64,
}

pub(super) type Touches = SmallVec<[Touch; 2]>;

impl Touch {
    /// How fast a body with these velocities slips over it.
    pub(super) fn slip(&self, twist: &Twist) -> Vec3 {
        twist.plus(&self.surface, -1.0).at(self.contact.normal)
    }

    /// The velocity of the body's point at which it does not slip.
    pub(super) fn grip(&self) -> Vec3 {
        self.surface.at(self.contact.normal)
    }
}

impl Body {
    pub(super) fn step(
        &self,
        scene: &Scene,
        filter: &Filter<'_>,
        state: &BallState,
        dt: f64,
        contacts: &mut Vec<Contact>,
    ) -> Result<BallState, Error> {
        let (dt, position) =
            (check_length("the time step", dt)?, check_point("the position", state.position)?);
        let twist = Twist {
            linear: check_point("the velocity", state.velocity)?,
            spin: check_point("the angular velocity", state.angular_velocity)? * self.radius,
        };
        let reach = 2.0 * (self.radius + (twist.size() + self.gravity.length() * dt) * dt);
        let moves = scene.moves.pending(state.moves_seen, state.ground.map(|ground| ground.object));
        let (world, figure) =
            (World::new(scene, filter, moves, dt, position, reach), Figure::sphere(self.radius, position)?);
        let spot = Spot::at(&world, &figure, position, 0.0, contacts).freed(&world, &figure, 0.0, contacts);
        let start = spot.position;
        let mut course = Course {
            body: self,
            world,
            figure,
            scratch: contacts,
            dt,
            time: 0.0,
            spot,
            twist,
            rotation: state.rotation,
            ridden: state.ground.iter().map(|ground| ground.normal).collect(),
            pull: self.gravity,
            longest: dt,
            strike: None,
            is_resting: false,
        };
        let (mut stalls, mut riding) = (0, course.collide());
        for _ in 0..MOST_LEGS {
            if course.time >= dt || stalls == MOST_STALLS {
                break;
            }
            let before = course.time;
            course.leg(&riding);
            stalls = if course.time - before < course.least_leg() / 1024.0 { stalls + 1 } else { 0 };
            riding = course.collide();
        }

        let cut_short = course.time < dt;
        if cut_short {
            course.give_up();
        }

        // Friction that did not settle, in a wedge that locks, must not feed the body.
        let energy = twist.energy(self.mobility) + self.gravity.dot(course.spot.position - start);
        if course.world.moving.is_empty() && course.twist.energy(self.mobility) > energy {
            course.twist = course.twist.with_energy(energy, self.mobility);
        }
        let Course { spot, twist, rotation, strike, is_resting, .. } = course;
        let pull = |touch: &&Touch| touch.contact.normal.dot(self.gravity);
        let ground = riding.iter().min_by(|a, b| pull(a).total_cmp(&pull(b)));
        contacts.clear();
        contacts.extend_from_slice(&spot.contacts);
        Ok(BallState {
            position: without_minus_zero(spot.position),
            velocity: without_minus_zero(twist.linear),
            angular_velocity: without_minus_zero(twist.spin / self.radius),
            rotation,
            ground: ground.map(|touch| Ground::at(&touch.contact)),
            strike,
            resting: is_resting && ground.is_some(),
            cut_short,
            moves_seen: moves.after(dt, ground.map(|touch| touch.contact.object)),
        })
    }
}

impl Course<'_> {
    pub(super) fn least_leg(&self) -> f64 {
        LEAST_LEG * self.dt
    }

    /// The speed that a fall gains in a step.
    pub(super) fn fall(&self) -> f64 {
        self.body.gravity.length() * self.dt
    }

    pub(super) fn noise(&self, touch: &Touch) -> f64 {
        NOISE * (self.twist.linear.max_abs() + touch.surface.linear.max_abs() + self.fall())
    }

    /// The velocities of a body that is stuck to the object of a contact, with its centre at `center`.
    pub(super) fn surface(&self, contact: &Contact, center: Vec3, time: f64) -> Twist {
        self.world.motion_of(contact.object).map_or(Twist::default(), |moving| Twist {
            linear: moving.velocity_at(center, time),
            spin: moving.spin * self.body.radius,
        })
    }

    pub(super) fn touch(&self, contact: &Contact) -> Touch {
        let material = self.world.scene.get(contact.object).and_then(|object| object.material());
        let surface = self.surface(contact, self.spot.position, self.time);
        let parting = (self.twist.linear - surface.linear).dot(contact.normal);
        Touch { contact: *contact, material: *material.unwrap_or(&self.body.material), surface, parting }
    }

    pub(super) fn touches(&self) -> Touches {
        self.spot.contacts.iter().map(|contact| self.touch(contact)).collect()
    }
}
