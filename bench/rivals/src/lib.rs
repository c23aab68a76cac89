//! The rivals, by name, behind [`contest::Exports`]. Each call covers a whole ray set, so crossing into this
//! library costs nothing that can be measured.

mod embree;
mod geo;
mod obvhs;
mod parry;
mod rapier;

use std::ffi::c_void;
use std::slice::from_raw_parts_mut;

use contest::{
    Answer, Exports, Foot, Pose, Rays, Slice, Stand, Step, Triangles, Upright, Walks, World, heap,
};

use embree::{Packets, Preset};

#[global_allocator]
static HEAP: heap::Counter = heap::Counter;

/// A still mesh.
trait Caster {
    fn first(&self, rays: Rays, answers: &mut [Answer]);
    fn any(&self, segments: Rays, blocked: &mut [bool]);
}

/// Moving instances of one mesh.
trait Swarm {
    /// Moves every instance, then casts the rays.
    fn frame(&mut self, poses: &[Pose], rays: Rays, answers: &mut [Answer]);
}

/// A still mesh, for queries other than rays. Only parry has them.
trait Prober {
    fn nearest(&self, points: &[[f32; 3]], feet: &mut [Foot]);
    fn sweep(&self, shape: Upright, steps: &[Step], fractions: &mut [f64]);
}

fn caster(name: &[u8], mesh: Triangles) -> Option<Box<dyn Caster>> {
    Some(match name {
        b"embree" => Box::new(embree::Scene::new(mesh, Preset::Default)),
        b"embree-robust" => Box::new(embree::Scene::new(mesh, Preset::Robust)),
        b"embree-high" => Box::new(embree::Scene::new(mesh, Preset::High)),
        b"embree-low" => Box::new(embree::Scene::new(mesh, Preset::Low)),
        b"embree-packets" => Box::new(Packets::<8>::new(embree::Scene::new(mesh, Preset::Default))?),
        b"embree-packets16" => Box::new(Packets::<16>::new(embree::Scene::new(mesh, Preset::Default))?),
        b"obvhs" => Box::new(obvhs::Tree::new(mesh)),
        b"parry" => Box::new(parry::mesh(mesh)),
        _ => panic!("no rival is called {}", name.escape_ascii()),
    })
}

fn world(name: &[u8], world: World) -> Option<Box<dyn Caster>> {
    let scene = embree::Scene::of_world(world);
    Some(match name {
        b"embree" => Box::new(scene),
        b"embree-packets" => Box::new(Packets::<8>::new(scene)?),
        b"embree-packets16" => Box::new(Packets::<16>::new(scene)?),
        _ => panic!("no rival is called {}", name.escape_ascii()),
    })
}

fn swarm(name: &[u8], mesh: Triangles, poses: &[Pose]) -> Box<dyn Swarm> {
    match name {
        b"embree" => Box::new(embree::Instances::new(mesh, poses.len())),
        b"parry/1" => Box::new(parry::Instances::new(mesh, poses, 1)),
        b"parry/4" => Box::new(parry::Instances::new(mesh, poses, 4)),
        b"parry/16" => Box::new(parry::Instances::new(mesh, poses, 16)),
        _ => panic!("no rival is called {}", name.escape_ascii()),
    }
}

#[unsafe(no_mangle)]
static TRUECAST_RIVALS: Exports = Exports {
    new_caster,
    first,
    any,
    free_caster: free::<dyn Caster>,
    caster_bytes,
    new_world,
    world_bytes,
    new_swarm,
    frame,
    free_swarm: free::<dyn Swarm>,
    new_prober,
    nearest,
    sweep,
    free_prober: free::<dyn Prober>,
    crossings: geo::crossings,
    new_level,
    walk,
    free_level: free::<rapier::Level>,
};

extern "C" fn new_caster(name: Slice<u8>, mesh: Triangles) -> *mut c_void {
    handle(caster(name.get(), mesh))
}

extern "C" fn new_world(name: Slice<u8>, scene: World) -> *mut c_void {
    handle(world(name.get(), scene))
}

fn handle(caster: Option<Box<dyn Caster>>) -> *mut c_void {
    caster.map_or(std::ptr::null_mut(), |caster| Box::into_raw(Box::new(caster)).cast())
}

extern "C" fn world_bytes(name: Slice<u8>, scene: World) -> usize {
    heap::bytes_held(|| world(name.get(), scene))
}

extern "C" fn caster_bytes(name: Slice<u8>, mesh: Triangles) -> usize {
    heap::bytes_held(|| caster(name.get(), mesh))
}

extern "C" fn new_swarm(name: Slice<u8>, mesh: Triangles, poses: Slice<Pose>) -> *mut c_void {
    Box::into_raw(Box::new(swarm(name.get(), mesh, poses.get()))).cast()
}

unsafe extern "C" fn first(caster: *mut c_void, rays: Rays, answers: *mut Answer) {
    let count = rays.origins.get().len();
    // SAFETY: the contract of `Exports`.
    unsafe { (*caster.cast::<Box<dyn Caster>>()).first(rays, from_raw_parts_mut(answers, count)) }
}

unsafe extern "C" fn any(caster: *mut c_void, rays: Rays, blocked: *mut bool) {
    let count = rays.origins.get().len();
    // SAFETY: the contract of `Exports`.
    unsafe { (*caster.cast::<Box<dyn Caster>>()).any(rays, from_raw_parts_mut(blocked, count)) }
}

unsafe extern "C" fn frame(swarm: *mut c_void, poses: Slice<Pose>, rays: Rays, answers: *mut Answer) {
    let count = rays.origins.get().len();
    // SAFETY: the contract of `Exports`.
    unsafe { (*swarm.cast::<Box<dyn Swarm>>()).frame(poses.get(), rays, from_raw_parts_mut(answers, count)) }
}

extern "C" fn new_prober(mesh: Triangles) -> *mut c_void {
    Box::into_raw(Box::<Box<dyn Prober>>::new(Box::new(parry::mesh(mesh)))).cast()
}

unsafe extern "C" fn nearest(prober: *mut c_void, points: Slice<[f32; 3]>, feet: *mut Foot) {
    let points = points.get();
    // SAFETY: the contract of `Exports`.
    unsafe { (*prober.cast::<Box<dyn Prober>>()).nearest(points, from_raw_parts_mut(feet, points.len())) }
}

unsafe extern "C" fn sweep(prober: *mut c_void, shape: Upright, steps: Slice<Step>, fractions: *mut f64) {
    let steps = steps.get();
    // SAFETY: the contract of `Exports`.
    unsafe {
        (*prober.cast::<Box<dyn Prober>>()).sweep(shape, steps, from_raw_parts_mut(fractions, steps.len()))
    }
}

extern "C" fn new_level(mesh: Triangles) -> *mut c_void {
    Box::into_raw(Box::new(Box::new(rapier::Level::new(mesh)))).cast()
}

unsafe extern "C" fn walk(level: *mut c_void, walks: Walks, stands: *mut Stand) {
    let count = walks.strides.get().len();
    // SAFETY: the contract of `Exports`.
    unsafe { (*level.cast::<Box<rapier::Level>>()).walk(walks, from_raw_parts_mut(stands, count)) }
}

unsafe extern "C" fn free<T: ?Sized>(handle: *mut c_void) {
    // SAFETY: the contract of `Exports`.
    drop(unsafe { Box::from_raw(handle.cast::<Box<T>>()) });
}

/// The vector from a segment's start to its end.
fn span(from: [f32; 3], to: [f32; 3]) -> [f32; 3] {
    [to[0] - from[0], to[1] - from[1], to[2] - from[2]]
}
