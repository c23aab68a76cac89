//! The part of Embree 4.4's C interface that the benchmark uses.

use std::ffi::{c_char, c_void};

pub type Handle = *mut c_void;

pub const INVALID_ID: u32 = u32::MAX;
pub const GEOMETRY_TRIANGLE: u32 = 0;
pub const GEOMETRY_INSTANCE: u32 = 121;
pub const GEOMETRY_INSTANCE_ARRAY: u32 = 122;
pub const BUFFER_INDEX: u32 = 0;
pub const BUFFER_VERTEX: u32 = 1;
pub const BUFFER_TRANSFORM: u32 = 23;
pub const FORMAT_UINT3: u32 = 0x5003;
pub const FORMAT_FLOAT3: u32 = 0x9003;
pub const FORMAT_FLOAT3X4_COLUMN_MAJOR: u32 = 0x9234;
pub const SCENE_DYNAMIC: u32 = 1;
pub const SCENE_ROBUST: u32 = 4;
pub const QUALITY_LOW: u32 = 0;
pub const QUALITY_MEDIUM: u32 = 1;
pub const QUALITY_HIGH: u32 = 2;
pub const NATIVE_RAY16_SUPPORTED: u32 = 34;
const QUERY_COHERENT: u32 = 1 << 16;

/// `RTCRay`, `RTCRay8` or `RTCRay16`: a single ray is laid out as a packet of one.
#[repr(C)]
pub struct Ray<const N: usize> {
    pub origin: [[f32; N]; 3],
    pub near: [f32; N],
    pub direction: [[f32; N]; 3],
    pub time: [f32; N],
    pub far: [f32; N],
    pub mask: [u32; N],
    pub id: [u32; N],
    pub flags: [u32; N],
}

/// `RTCRayHit`, `RTCRayHit8` or `RTCRayHit16`.
#[repr(C, align(64))]
pub struct RayHit<const N: usize> {
    pub ray: Ray<N>,
    pub normal: [[f32; N]; 3],
    pub barycentrics: [[f32; N]; 2],
    pub triangle: [u32; N],
    pub geometry: [u32; N],
    pub instance: [[u32; N]; 2],
}

/// A packet's lanes: -1 for those in use.
#[repr(C, align(64))]
pub struct Valid<const N: usize>(pub [i32; N]);

/// `RTCIntersectArguments` and `RTCOccludedArguments`.
#[repr(C)]
pub struct Arguments {
    flags: u32,
    features: u32,
    context_and_callbacks: [usize; 3],
}

impl Arguments {
    pub fn new(coherent: bool) -> Self {
        let flags = if coherent { QUERY_COHERENT } else { 0 };
        Self { flags, features: u32::MAX, context_and_callbacks: [0; 3] }
    }
}

#[link(name = "embree4")]
unsafe extern "C" {
    pub fn rtcNewDevice(config: *const c_char) -> Handle;
    pub fn rtcGetDeviceError(device: Handle) -> u32;
    pub fn rtcGetDeviceProperty(device: Handle, property: u32) -> isize;
    pub fn rtcSetDeviceMemoryMonitorFunction(
        device: Handle,
        monitor: extern "C" fn(Handle, isize, bool) -> bool,
        user: Handle,
    );
    pub fn rtcNewScene(device: Handle) -> Handle;
    pub fn rtcSetSceneFlags(scene: Handle, flags: u32);
    pub fn rtcSetSceneBuildQuality(scene: Handle, quality: u32);
    pub fn rtcAttachGeometry(scene: Handle, geometry: Handle) -> u32;
    pub fn rtcCommitScene(scene: Handle);
    pub fn rtcReleaseScene(scene: Handle);
    pub fn rtcNewGeometry(device: Handle, kind: u32) -> Handle;
    pub fn rtcSetGeometryBuildQuality(geometry: Handle, quality: u32);
    pub fn rtcSetNewGeometryBuffer(
        geometry: Handle,
        kind: u32,
        slot: u32,
        format: u32,
        tick_input: usize,
        count: usize,
    ) -> *mut c_void;
    pub fn rtcUpdateGeometryBuffer(geometry: Handle, kind: u32, slot: u32);
    pub fn rtcSetGeometryInstancedScene(geometry: Handle, scene: Handle);
    pub fn rtcSetGeometryTransform(geometry: Handle, time_step: u32, format: u32, matrix: *const f32);
    pub fn rtcCommitGeometry(geometry: Handle);
    pub fn rtcReleaseGeometry(geometry: Handle);
    pub fn rtcIntersect1(scene: Handle, ray: *mut c_void, arguments: *mut Arguments);
    pub fn rtcIntersect8(valid: *const i32, scene: Handle, rays: *mut c_void, arguments: *mut Arguments);
    pub fn rtcIntersect16(valid: *const i32, scene: Handle, rays: *mut c_void, arguments: *mut Arguments);
    pub fn rtcOccluded1(scene: Handle, ray: *mut c_void, arguments: *mut Arguments);
    pub fn rtcOccluded8(valid: *const i32, scene: Handle, rays: *mut c_void, arguments: *mut Arguments);
    pub fn rtcOccluded16(valid: *const i32, scene: Handle, rays: *mut c_void, arguments: *mut Arguments);
}
