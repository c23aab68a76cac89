//! Objects in motion, the time of impact, and the distance between two shapes.

use truecast::{Flight, Motion, Sensor};

use crate::edit::edit;
use crate::prelude::*;
use crate::shape::{SHAPES, tc_shape};
use crate::sweep::{FEATURES, tc_mover};

/// A mover with its velocities, for a while.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_flight {
    pub(crate) mover: tc_mover,
    pub(crate) velocity: tc_vec3,
    /// An axis in the world, as long as the radians turned in unit time.
    pub(crate) angular_velocity: tc_vec3,
    pub(crate) duration: f64,
    /// As a sweep's.
    pub(crate) tolerance: f64,
}

/// The first contact of a flight. A miss is all zeros. The fields are those of `tc_sweep_hit`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_impact {
    pub(crate) object: tc_id,
    pub(crate) time: f64,
    pub(crate) fraction: f64,
    pub(crate) position: tc_vec3,
    pub(crate) rotation: tc_quat,
    pub(crate) point: tc_vec3,
    pub(crate) normal: tc_vec3,
    pub(crate) face_normal: tc_vec3,
    pub(crate) depth: f64,
    pub(crate) triangle: u32,
    pub(crate) feature: u32,
    pub(crate) overlap: tc_bool,
    pub(crate) converged: tc_bool,
}

/// How two shapes stand to each other.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_separation {
    /// Negative in an overlap. `INFINITY` if either shape is empty or scaled to nothing.
    pub(crate) distance: f64,
    /// The way in which the first shape leaves the other soonest.
    pub(crate) normal: tc_vec3,
    pub(crate) point: tc_vec3,
    pub(crate) other_point: tc_vec3,
    pub(crate) converged: tc_bool,
    pub(crate) reserved: u32,
}

/// Puts an object at `to`, as a move that took `duration`: one call for a platform in each frame that it moves. The
/// move carries or pushes each walker and body once. To every query, `tc_first_impact` included, the object is still.
#[unsafe(no_mangle)]
pub extern "C" fn tc_object_move_to(
    scene: tc_scene,
    id: tc_id,
    to: Option<&tc_transform>,
    duration: f64,
) -> tc_status {
    guard(|| {
        let to = need!(to).get();
        edit(scene, id, |scene, id| scene.move_to(id, to, duration))
    })
}

/// States how an object is moving, or with two nulls that it is still. That holds until it is replaced. It does not
/// move the object: only `tc_first_impact`, walkers, sliders and balls read it.
#[unsafe(no_mangle)]
pub extern "C" fn tc_object_set_motion(
    scene: tc_scene,
    id: tc_id,
    from: Option<&tc_transform>,
    to: Option<&tc_transform>,
    duration: f64,
) -> tc_status {
    guard(|| {
        let motion = match from.or(to) {
            None => None,
            Some(_) => Some(Motion::new(need!(from).get(), need!(to).get(), duration)?),
        };
        edit(scene, id, |scene, id| scene.set_motion(id, motion))
    })
}

/// States the motion that starts where an object is, with these velocities.
#[unsafe(no_mangle)]
pub extern "C" fn tc_object_set_velocity(
    scene: tc_scene,
    id: tc_id,
    velocity: Option<&tc_vec3>,
    angular_velocity: Option<&tc_vec3>,
    duration: f64,
) -> tc_status {
    guard(|| {
        let (velocity, spin) = (*need!(velocity), *need!(angular_velocity));
        edit(scene, id, |scene, id| {
            let from = *scene.get(id).ok_or(truecast::Error::NoSuchObject)?.transform();
            scene.set_motion(id, Motion::from_velocity(from, velocity, spin, duration)?)
        })
    })
}

/// Finds the first contact of a flight with objects that go through their stated motions meanwhile.
#[unsafe(no_mangle)]
pub extern "C" fn tc_first_impact(
    scene: tc_scene,
    flight: Option<&tc_flight>,
    filter: Option<&tc_filter>,
    impact: Option<&mut MaybeUninit<tc_impact>>,
) -> tc_status {
    guard(|| {
        let (given, impact) = (need!(flight), need!(impact));
        query(scene, filter, |world, filter| {
            given.mover.with(|mover| {
                let flight =
                    Flight::new(mover, given.velocity, given.duration)?.with_spin(given.angular_velocity)?;
                let found =
                    world.scene.impact(&flight.with_tolerance(given.tolerance)?, filter).map(|(id, it)| {
                        tc_impact {
                            object: id.to_bits(),
                            time: it.time,
                            fraction: it.fraction,
                            position: it.position.into(),
                            rotation: it.rotation.into(),
                            point: it.point.into(),
                            normal: it.normal.into(),
                            face_normal: it.face_normal.into(),
                            depth: it.depth,
                            triangle: it.triangle.unwrap_or(TC_NONE),
                            feature: code(it.feature, &FEATURES),
                            overlap: it.overlap.into(),
                            converged: it.converged.into(),
                        }
                    });
                put(impact, found.unwrap_or_default())
            })
        })
    })
}

/// Finds the least distance between two placed shapes, and the points that have it.
#[unsafe(no_mangle)]
pub extern "C" fn tc_shape_separation(
    shape: tc_shape,
    transform: Option<&tc_transform>,
    other: tc_shape,
    other_transform: Option<&tc_transform>,
    separation: Option<&mut MaybeUninit<tc_separation>>,
) -> tc_status {
    guard(|| {
        let found = SHAPES.read(shape)?.separation(
            &need!(transform).get(),
            &*SHAPES.read(other)?,
            &need!(other_transform).get(),
        )?;
        let found = found.map(|it| tc_separation {
            distance: it.distance,
            normal: it.normal.into(),
            point: it.points[0].into(),
            other_point: it.points[1].into(),
            converged: it.converged.into(),
            reserved: 0,
        });
        put(
            need!(separation),
            found.unwrap_or(tc_separation { distance: f64::INFINITY, ..Default::default() }),
        )
    })
}

/// Lists the spans of time, each from `x` to `y`, in which a moving shape breaks the beam between two points.
/// The beam has a `radius`, which may be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_shape_passage(
    shape: tc_shape,
    transform: Option<&tc_transform>,
    velocity: Option<&tc_vec3>,
    emitter: Option<&tc_vec3>,
    receiver: Option<&tc_vec3>,
    radius: f64,
    spans: *mut tc_vec2,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> tc_status {
    guard(|| {
        // SAFETY: the caller vouches for each pointer and its length.
        let list = unsafe { List::new(spans, capacity, count)? };
        let thin = Sensor::new(*need!(emitter), *need!(receiver))?;
        let sensor = if radius == 0.0 { thin } else { thin.with_radius(radius)? };
        let passage = sensor.passage(&*SHAPES.read(shape)?, &need!(transform).get(), *need!(velocity))?;
        list.fill(passage.spans().iter().map(|&(x, y)| tc_vec2 { x, y }))
    })
}
