//! Loads the rivals' shared library and presents it as [`Caster`], [`Prober`] and [`Swarm`].

use std::ffi::c_void;

use anyhow::{Context, Result};
use contest::{Answer, Exports, Foot, Pose, Rays, Segment, Stand, Step, Tally, Upright, Walks};

use crate::{Calls, Caster, Level, Model, Prober, Swarm, World};

#[derive(Clone, Copy)]
pub struct Rivals(&'static Exports);

impl Rivals {
    /// Finds the library where `bench/run` builds it, beside this program's folder.
    pub fn load() -> Result<Self> {
        let mut path = std::env::current_exe()?;
        path.pop();
        path.set_file_name("rivals");
        path.push(libloading::library_filename("rivals"));
        // SAFETY: the library is built from this workspace, where the symbol is an `Exports`. It is never
        // unloaded.
        unsafe {
            let library =
                libloading::Library::new(&path).context("the rivals are not built: use bench/run")?;
            let exports = Box::leak(Box::new(library)).get::<*const Exports>(contest::EXPORTS.as_bytes())?;
            Ok(Self(&**exports))
        }
    }

    /// `None` if this CPU cannot run the rival.
    pub fn caster(self, name: &str, model: &Model) -> Option<Box<dyn Caster>> {
        self.adopt((self.0.new_caster)(name.as_bytes().into(), model.whole.triangles()))
    }

    /// `None` if this CPU cannot run the rival.
    pub fn world(self, name: &str, world: &World) -> Option<Box<dyn Caster>> {
        self.adopt(world.lend(|world| (self.0.new_world)(name.as_bytes().into(), world)))
    }

    pub fn world_bytes(self, name: &str, world: &World) -> usize {
        world.lend(|world| (self.0.world_bytes)(name.as_bytes().into(), world))
    }

    fn adopt(self, handle: *mut c_void) -> Option<Box<dyn Caster>> {
        if handle.is_null() {
            return None;
        }
        Some(Box::new(RivalCaster { exports: self.0, handle, answers: Vec::new(), blocked: Vec::new() }))
    }

    pub fn caster_bytes(self, name: &str, model: &Model) -> usize {
        (self.0.caster_bytes)(name.as_bytes().into(), model.whole.triangles())
    }

    /// parry's, as no other rival has these queries.
    pub fn prober(self, model: &Model) -> Box<dyn Prober> {
        let handle = (self.0.new_prober)(model.whole.triangles());
        Box::new(RivalProber { exports: self.0, handle, feet: Vec::new(), fractions: Vec::new() })
    }

    /// rapier's.
    pub fn level(self, model: &Model) -> Box<dyn Level> {
        Box::new(RivalLevel {
            exports: self.0,
            handle: (self.0.new_level)(model.whole.triangles()),
            stands: Vec::new(),
        })
    }

    /// geo's, by a join of its tree with itself or by a query for each segment.
    pub fn crossings(self, by_join: bool, segments: &[Segment]) -> Tally {
        (self.0.crossings)(by_join, segments.into())
    }

    pub fn swarm(self, name: &str, model: &Model, poses: &[Pose]) -> Box<dyn Swarm> {
        let handle = (self.0.new_swarm)(name.as_bytes().into(), model.whole.triangles(), poses.into());
        Box::new(RivalSwarm { exports: self.0, handle, answers: Vec::new() })
    }
}

struct RivalCaster {
    exports: &'static Exports,
    handle: *mut c_void,
    answers: Vec<Answer>,
    blocked: Vec<bool>,
}

impl Caster for RivalCaster {
    fn first(&mut self, rays: Rays, _: Calls) {
        self.answers.resize(rays.origins.get().len(), Answer::MISS);
        // SAFETY: the handle is live and the output has room.
        unsafe { (self.exports.first)(self.handle, rays, self.answers.as_mut_ptr()) }
    }

    fn any(&mut self, segments: Rays) {
        self.blocked.resize(segments.origins.get().len(), false);
        // SAFETY: the handle is live and the output has room.
        unsafe { (self.exports.any)(self.handle, segments, self.blocked.as_mut_ptr()) }
    }

    fn answers(&self) -> Vec<Answer> {
        self.answers.clone()
    }

    fn blocked(&self) -> &[bool] {
        &self.blocked
    }
}

impl Drop for RivalCaster {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { (self.exports.free_caster)(self.handle) }
    }
}

struct RivalProber {
    exports: &'static Exports,
    handle: *mut c_void,
    feet: Vec<Foot>,
    fractions: Vec<f64>,
}

impl Prober for RivalProber {
    fn nearest(&mut self, points: &[[f32; 3]]) {
        self.feet.resize(points.len(), Foot::default());
        // SAFETY: the handle is live and the output has room.
        unsafe { (self.exports.nearest)(self.handle, points.into(), self.feet.as_mut_ptr()) }
    }

    fn feet(&self) -> Vec<Foot> {
        self.feet.clone()
    }

    fn sweep(&mut self, shape: Upright, steps: &[Step]) {
        self.fractions.resize(steps.len(), 0.0);
        // SAFETY: the handle is live and the output has room.
        unsafe { (self.exports.sweep)(self.handle, shape, steps.into(), self.fractions.as_mut_ptr()) }
    }

    fn fractions(&self) -> Vec<f64> {
        self.fractions.clone()
    }
}

impl Drop for RivalProber {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { (self.exports.free_prober)(self.handle) }
    }
}

struct RivalSwarm {
    exports: &'static Exports,
    handle: *mut c_void,
    answers: Vec<Answer>,
}

impl Swarm for RivalSwarm {
    fn frame(&mut self, poses: &[Pose], rays: Rays) {
        self.answers.resize(rays.origins.get().len(), Answer::MISS);
        // SAFETY: the handle is live and the output has room.
        unsafe { (self.exports.frame)(self.handle, poses.into(), rays, self.answers.as_mut_ptr()) }
    }

    fn answers(&self) -> Vec<Answer> {
        self.answers.clone()
    }
}

impl Drop for RivalSwarm {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { (self.exports.free_swarm)(self.handle) }
    }
}

struct RivalLevel {
    exports: &'static Exports,
    handle: *mut c_void,
    stands: Vec<Stand>,
}

impl Level for RivalLevel {
    fn walk(&mut self, walks: Walks) {
        self.stands.resize(walks.strides.get().len(), Stand::default());
        // SAFETY: the handle is live and the output has room.
        unsafe { (self.exports.walk)(self.handle, walks, self.stands.as_mut_ptr()) }
    }

    fn stands(&self) -> &[Stand] {
        &self.stands
    }
}

impl Drop for RivalLevel {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { (self.exports.free_level)(self.handle) }
    }
}
