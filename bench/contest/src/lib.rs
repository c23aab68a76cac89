//! The data that every engine is given and gives back.
//!
//! The rivals are a shared library with compiler settings of its own, so all of it has a C layout.

pub mod heap;
mod slice;

use std::ffi::c_void;

pub use slice::Slice;

/// An indexed triangle mesh.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Triangles<'a> {
    pub vertices: Slice<'a, [f32; 3]>,
    pub indices: Slice<'a, [u32; 3]>,
}

/// A set of rays or segments.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Rays<'a> {
    pub origins: Slice<'a, [f32; 3]>,
    /// Unit directions for first-hit queries, and end points for any-hit queries.
    pub aims: Slice<'a, [f32; 3]>,
    /// A hint for engines that ask: neighbours in the set take nearly the same path.
    pub coherent: bool,
}

impl<'a> Rays<'a> {
    /// Each origin with its aim.
    pub fn iter(&self) -> impl Iterator<Item = ([f32; 3], [f32; 3])> + use<'a> {
        self.origins.get().iter().copied().zip(self.aims.get().iter().copied())
    }
}

/// The ends of a segment in the plane.
pub type Segment = [[f64; 2]; 2];

/// A digest of the pairs of segments that meet, which does not depend on their order.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Tally {
    pub count: u64,
    pub pair_hash: u64,
    /// The sum of all the coordinates of the points.
    pub point_sum: f64,
}

impl Tally {
    pub fn of(meetings: impl Iterator<Item = ([usize; 2], [f64; 2])>) -> Self {
        meetings.fold(Self::default(), |tally, ([a, b], [x, y])| {
            let mixed = ((a as u64) << 32 | b as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let pair_hash = tally.pair_hash.wrapping_add(mixed ^ mixed >> 29);
            Self { count: tally.count + 1, pair_hash, point_sum: tally.point_sum + x + y }
        })
    }
}

/// The first hit of one ray.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Answer {
    /// Infinite for a miss.
    pub distance: f32,
    pub triangle: u32,
    /// The weights of corners 1 and 2, or NaN from an engine that does not give them.
    pub barycentrics: [f32; 2],
    /// Of any length, on either side.
    pub normal: [f32; 3],
}

impl Answer {
    pub const MISS: Self =
        Self { distance: f32::INFINITY, triangle: u32::MAX, barycentrics: [0.0; 2], normal: [0.0; 3] };

    pub fn is_hit(&self) -> bool {
        self.distance < f32::INFINITY
    }
}

/// The point of a mesh nearest to a given one.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Foot {
    /// In each engine's own precision, so that its error can be measured.
    pub distance: f64,
    pub point: [f32; 3],
}

/// A capsule along Y, or with no axis a sphere.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Upright {
    pub radius: f32,
    pub half_axis: f32,
}

/// A straight move of a shape's centre.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Step {
    pub from: [f32; 3],
    pub by: [f32; 3],
}

/// Walks of equal length, with Y up and a slope limit of 45°.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Walks<'a> {
    pub shape: Upright,
    /// The highest step up, and the deepest snap down.
    pub step: f32,
    pub gravity: f32,
    pub dt: f32,
    /// The lowest point of each walker.
    pub starts: Slice<'a, [f32; 3]>,
    /// Each tick of the first walk, then of the second, and so on.
    pub strides: Slice<'a, Stride>,
}

impl<'a> Walks<'a> {
    /// Each start with its strides.
    pub fn iter(&self) -> impl Iterator<Item = ([f32; 3], &'a [Stride])> + use<'a> {
        let (starts, strides) = (self.starts.get(), self.strides.get());
        starts.iter().copied().zip(strides.chunks(strides.len() / starts.len()))
    }
}

/// What a walker is asked to do in one tick.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Stride {
    /// Along X and Z.
    pub velocity: [f32; 2],
    /// A take-off speed, or zero.
    pub jump: f32,
}

/// A walker after one tick.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Stand {
    pub feet: [f64; 3],
    pub grounded: bool,
}

/// Where an instance is.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Pose {
    pub translation: [f32; 3],
    /// A unit quaternion: x, y, z, w.
    pub rotation: [f32; 4],
}

/// A transformed copy of one of a [`World`]'s meshes: scaled along its own axes, and then posed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Instance {
    pub mesh: usize,
    pub pose: Pose,
    pub scale: [f32; 3],
}

/// A scene with instances.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct World<'a> {
    /// The mesh that has no transform. It may be empty.
    pub ground: Triangles<'a>,
    pub meshes: Slice<'a, Triangles<'a>>,
    pub instances: Slice<'a, Instance>,
}

/// The name of the rivals' one exported symbol, an [`Exports`].
pub const EXPORTS: &str = "TRUECAST_RIVALS";

/// The rivals' entry points.
///
/// A handle is null if the named rival cannot run on this CPU, and is valid until freed. An output pointer has
/// room for one element a ray.
#[repr(C)]
pub struct Exports {
    pub new_caster: extern "C" fn(name: Slice<u8>, Triangles) -> *mut c_void,
    pub first: unsafe extern "C" fn(caster: *mut c_void, Rays, answers: *mut Answer),
    pub any: unsafe extern "C" fn(caster: *mut c_void, Rays, blocked: *mut bool),
    pub free_caster: unsafe extern "C" fn(caster: *mut c_void),
    /// The bytes that a new caster would hold.
    pub caster_bytes: extern "C" fn(name: Slice<u8>, Triangles) -> usize,
    /// A caster, like those of `new_caster`.
    pub new_world: extern "C" fn(name: Slice<u8>, World) -> *mut c_void,
    pub world_bytes: extern "C" fn(name: Slice<u8>, World) -> usize,
    pub new_swarm: extern "C" fn(name: Slice<u8>, Triangles, Slice<Pose>) -> *mut c_void,
    pub frame: unsafe extern "C" fn(swarm: *mut c_void, Slice<Pose>, Rays, answers: *mut Answer),
    pub free_swarm: unsafe extern "C" fn(swarm: *mut c_void),
    pub new_prober: extern "C" fn(Triangles) -> *mut c_void,
    pub nearest: unsafe extern "C" fn(prober: *mut c_void, points: Slice<[f32; 3]>, feet: *mut Foot),
    pub sweep: unsafe extern "C" fn(prober: *mut c_void, Upright, Slice<Step>, fractions: *mut f64),
    pub free_prober: unsafe extern "C" fn(prober: *mut c_void),
    /// Every meeting of two segments, found by one of geo's two ways.
    pub crossings: extern "C" fn(by_join: bool, segments: Slice<Segment>) -> Tally,
    pub new_level: extern "C" fn(Triangles) -> *mut c_void,
    pub walk: unsafe extern "C" fn(level: *mut c_void, Walks, stands: *mut Stand),
    pub free_level: unsafe extern "C" fn(level: *mut c_void),
}
