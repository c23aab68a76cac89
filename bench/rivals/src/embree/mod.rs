//! Builds Embree's scenes of triangles and of instances, on one thread.

mod cast;
mod ffi;

use std::ptr::null_mut;

use interface::{FirstHit, Pose, Rays, Triangles, World, heap};
use parry3d::math::{Mat3, Rotation};

use crate::{DynamicScene, RayCaster};
use cast::FlushToZero;
use ffi::*;

thread_local! {
    static DEVICE: Handle = new_device();
}

fn new_device() -> Handle {
    extern "C" fn monitor(_: Handle, bytes: isize, _: bool) -> bool {
        heap::record(bytes);
        true
    }
    // SAFETY: the device is checked before it is used.
    unsafe {
        let device = rtcNewDevice(c"threads=1".as_ptr());
        assert!(!device.is_null(), "Embree did not start");
        rtcSetDeviceMemoryMonitorFunction(device, monitor, null_mut());
        device
    }
}

fn device() -> Handle {
    DEVICE.with(|device| *device)
}

#[inline(always)]
fn matrix(pose: &Pose, scale: [f32; 3]) -> [[f32; 3]; 4] {
    let columns = Mat3::from_quat(Rotation::from_array(pose.rotation)).to_cols_array_2d();
    let [x, y, z] = [0, 1, 2].map(|axis| columns[axis].map(|entry| entry * scale[axis]));
    [x, y, z, pose.translation]
}

/// Robust and high quality are separate presets because the robust flag turns spatial splits off.
pub enum Preset {
    Default,
    Robust,
    High,
    Low,
}

pub struct Scene(Handle);

impl Scene {
    /// The whole model is one geometry, which is Embree's fastest form.
    pub fn new(mesh: Triangles, preset: Preset) -> Self {
        let (flags, quality) = match preset {
            Preset::Default => (0, QUALITY_MEDIUM),
            Preset::Robust => (SCENE_ROBUST, QUALITY_MEDIUM),
            Preset::High => (0, QUALITY_HIGH),
            Preset::Low => (0, QUALITY_LOW),
        };
        let scene = Self::empty(flags, quality);
        scene.attach_mesh(mesh, quality);
        scene.commit();
        scene
    }

    /// Builds a scene in which the ground and each instance are separate geometries, which traces faster than
    /// an instance array. Normals are left in the space of the instance that was hit.
    pub fn of_world(world: World) -> Self {
        let scene = Self::empty(0, QUALITY_MEDIUM);
        if !world.ground.indices.get().is_empty() {
            scene.attach_mesh(world.ground, QUALITY_MEDIUM);
        }
        let meshes: Vec<_> =
            world.meshes.get().iter().map(|&mesh| Self::new(mesh, Preset::Default)).collect();
        for instance in world.instances.get() {
            let matrix = matrix(&instance.pose, instance.scale);
            // SAFETY: the matrix has the format that is named, and the geometry keeps its mesh alive.
            unsafe {
                let geometry = rtcNewGeometry(device(), GEOMETRY_INSTANCE);
                rtcSetGeometryInstancedScene(geometry, meshes[instance.mesh].0);
                rtcSetGeometryTransform(geometry, 0, FORMAT_FLOAT3X4_COLUMN_MAJOR, matrix.as_ptr().cast());
                rtcCommitGeometry(geometry);
                scene.attach(geometry);
            }
        }
        scene.commit();
        scene
    }

    fn empty(flags: u32, quality: u32) -> Self {
        // SAFETY: the device is live.
        unsafe {
            let scene = rtcNewScene(device());
            rtcSetSceneFlags(scene, flags);
            rtcSetSceneBuildQuality(scene, quality);
            Self(scene)
        }
    }

    fn attach_mesh(&self, mesh: Triangles, quality: u32) {
        let (vertices, indices) = (mesh.vertices.get(), mesh.indices.get());
        // SAFETY: each buffer is made with the stride and length of the slice that is copied into it.
        unsafe {
            let geometry = rtcNewGeometry(device(), GEOMETRY_TRIANGLE);
            rtcSetGeometryBuildQuality(geometry, quality);
            let buffer =
                rtcSetNewGeometryBuffer(geometry, BUFFER_VERTEX, 0, FORMAT_FLOAT3, 12, vertices.len());
            vertices.as_ptr().copy_to_nonoverlapping(buffer.cast(), vertices.len());
            let buffer = rtcSetNewGeometryBuffer(geometry, BUFFER_INDEX, 0, FORMAT_UINT3, 12, indices.len());
            indices.as_ptr().copy_to_nonoverlapping(buffer.cast(), indices.len());
            rtcCommitGeometry(geometry);
            self.attach(geometry);
        }
    }

    /// # Safety
    /// `geometry` is live. The scene takes over the caller's reference to it.
    unsafe fn attach(&self, geometry: Handle) {
        // SAFETY: the caller's contract.
        unsafe {
            rtcAttachGeometry(self.0, geometry);
            rtcReleaseGeometry(geometry);
        }
    }

    fn commit(&self) {
        let _mode = FlushToZero::set();
        // SAFETY: both handles are live.
        let error = unsafe {
            rtcCommitScene(self.0);
            rtcGetDeviceError(device())
        };
        assert_eq!(error, 0, "Embree reported an error");
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        // SAFETY: this is the only reference that we hold.
        unsafe { rtcReleaseScene(self.0) }
    }
}

impl RayCaster for Scene {
    fn first(&self, rays: Rays, answers: &mut [FirstHit]) {
        cast::first::<1>(self, rays, answers, |_, normal| normal);
    }

    fn any(&self, segments: Rays, blocked: &mut [bool]) {
        cast::any::<1>(self, segments, blocked);
    }
}

/// The default scene, queried `N` rays at a time.
pub struct Packets<const N: usize>(Scene);

impl<const N: usize> Packets<N> {
    /// `None` for packets of 16 on a CPU that would only emulate them. Packets of 8 are always offered.
    pub fn new(scene: Scene) -> Option<Self> {
        // SAFETY: the device is live.
        let offered = N == 8 || unsafe { rtcGetDeviceProperty(device(), NATIVE_RAY16_SUPPORTED) } != 0;
        offered.then_some(Self(scene))
    }
}

impl<const N: usize> RayCaster for Packets<N> {
    fn first(&self, rays: Rays, answers: &mut [FirstHit]) {
        cast::first::<N>(&self.0, rays, answers, |_, normal| normal);
    }

    fn any(&self, segments: Rays, blocked: &mut [bool]) {
        cast::any::<N>(&self.0, segments, blocked);
    }
}

/// An instance array in a dynamic scene of low quality, as Embree's manual advises for motion.
pub struct Instances {
    scene: Scene,
    geometry: Handle,
    transforms: *mut [[[f32; 3]; 4]],
}

impl Instances {
    pub fn new(mesh: Triangles, count: usize) -> Self {
        let mesh = Scene::new(mesh, Preset::Default);
        // SAFETY: the geometry keeps the mesh alive, and the scene keeps the geometry alive.
        unsafe {
            let geometry = rtcNewGeometry(device(), GEOMETRY_INSTANCE_ARRAY);
            rtcSetGeometryInstancedScene(geometry, mesh.0);
            let buffer = rtcSetNewGeometryBuffer(
                geometry,
                BUFFER_TRANSFORM,
                0,
                FORMAT_FLOAT3X4_COLUMN_MAJOR,
                48,
                count,
            );
            let transforms = std::ptr::slice_from_raw_parts_mut(buffer.cast(), count);
            let scene = Scene::empty(SCENE_DYNAMIC, QUALITY_LOW);
            scene.attach(geometry);
            Self { scene, geometry, transforms }
        }
    }
}

impl DynamicScene for Instances {
    fn frame(&mut self, poses: &[Pose], rays: Rays, answers: &mut [FirstHit]) {
        // SAFETY: the geometry and its buffer live as long as the scene, and Embree is idle.
        unsafe {
            for (transform, pose) in (*self.transforms).iter_mut().zip(poses) {
                *transform = matrix(pose, [1.0; 3]);
            }
            rtcUpdateGeometryBuffer(self.geometry, BUFFER_TRANSFORM, 0);
            rtcCommitGeometry(self.geometry);
        }
        self.scene.commit();
        cast::first::<1>(&self.scene, rays, answers, |instance, normal| {
            let turned = |pose: &Pose| Rotation::from_array(pose.rotation).mul_vec3(normal.into()).into();
            poses.get(instance as usize).map_or(normal, turned)
        });
    }
}
