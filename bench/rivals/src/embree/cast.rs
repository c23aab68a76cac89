//! Embree's queries, singly or in packets.

use std::array::from_fn;

use interface::{FirstHit, Rays};

use super::Scene;
use super::ffi::*;
use crate::span;

type Vector = [f32; 3];

/// Finds the closest hits, `N` rays at a time. Embree's normals are in the space of the instance that was
/// hit, so `to_world` is called with that instance's index and the normal.
pub fn first<const N: usize>(
    scene: &Scene,
    rays: Rays,
    answers: &mut [FirstHit],
    to_world: impl Fn(u32, Vector) -> Vector,
) {
    // The coherent flag slows scattered rays down, and single rays have no use for it.
    let mut arguments = Arguments::new(rays.coherent && N > 1);
    in_packets::<N, _>(rays, answers, |valid, origins, directions, answers| {
        let mut packet = packet(origins, directions, f32::INFINITY);
        let pointer = (&raw mut packet).cast();
        // SAFETY: the scene is committed, and the packet has the width and alignment that each call needs.
        unsafe {
            match N {
                1 => rtcIntersect1(scene.0, pointer, &mut arguments),
                8 => rtcIntersect8(valid.0.as_ptr(), scene.0, pointer, &mut arguments),
                16 => rtcIntersect16(valid.0.as_ptr(), scene.0, pointer, &mut arguments),
                _ => unreachable!(),
            }
        }
        for (lane, answer) in answers.iter_mut().enumerate() {
            *answer = FirstHit {
                distance: packet.ray.far[lane],
                triangle: packet.triangle[lane],
                barycentrics: from_fn(|corner| packet.barycentrics[corner][lane]),
                normal: to_world(packet.instance[1][lane], from_fn(|axis| packet.normal[axis][lane])),
            };
        }
    });
}

pub fn any<const N: usize>(scene: &Scene, segments: Rays, blocked: &mut [bool]) {
    let mut arguments = Arguments::new(segments.coherent && N > 1);
    in_packets::<N, _>(segments, blocked, |valid, from, to, blocked| {
        let mut packet = packet(from, &from_fn(|lane| span(from[lane], to[lane])), 1.0);
        let pointer = (&raw mut packet).cast();
        // SAFETY: as in `first`; the rays are the packet's first field.
        unsafe {
            match N {
                1 => rtcOccluded1(scene.0, pointer, &mut arguments),
                8 => rtcOccluded8(valid.0.as_ptr(), scene.0, pointer, &mut arguments),
                16 => rtcOccluded16(valid.0.as_ptr(), scene.0, pointer, &mut arguments),
                _ => unreachable!(),
            }
        }
        *blocked = packet.ray.far.map(|far| far < 0.0);
    });
}

#[inline(always)]
fn in_packets<const N: usize, T>(
    rays: Rays,
    results: &mut [T],
    mut cast: impl FnMut(&Valid<N>, &[Vector; N], &[Vector; N], &mut [T; N]),
) {
    assert!(results.len().is_multiple_of(N), "ray sets are whole tiles");
    let _mode = FlushToZero::set();
    let valid = Valid([-1; N]);
    let packets = rays.origins.get().as_chunks().0.iter().zip(rays.directions_or_ends.get().as_chunks().0);
    for ((origins, directions_or_ends), results) in packets.zip(results.as_chunks_mut().0) {
        cast(&valid, origins, directions_or_ends, results);
    }
}

#[inline(always)]
fn packet<const N: usize>(origins: &[Vector; N], directions: &[Vector; N], far: f32) -> RayHit<N> {
    RayHit {
        ray: Ray {
            origin: from_fn(|axis| from_fn(|lane| origins[lane][axis])),
            near: [0.0; N],
            direction: from_fn(|axis| from_fn(|lane| directions[lane][axis])),
            time: [0.0; N],
            far: [far; N],
            mask: [u32::MAX; N],
            id: [0; N],
            flags: [0; N],
        },
        normal: [[0.0; N]; 3],
        barycentrics: [[0.0; N]; 2],
        triangle: [INVALID_ID; N],
        geometry: [INVALID_ID; N],
        instance: [[INVALID_ID; N]; 2],
    }
}

/// While it lives, this thread treats subnormal numbers as zero, as Embree's manual asks.
pub struct FlushToZero(u32);

impl FlushToZero {
    pub fn set() -> Self {
        const FLUSH_RESULTS_AND_INPUTS: u32 = 0x8040;
        Self(update_control_word(|word| word | FLUSH_RESULTS_AND_INPUTS))
    }
}

impl Drop for FlushToZero {
    fn drop(&mut self) {
        update_control_word(|_| self.0);
    }
}

/// Changes the MXCSR register, and returns its old value.
#[cfg(target_arch = "x86_64")]
fn update_control_word(update: impl FnOnce(u32) -> u32) -> u32 {
    let mut old = 0u32;
    // SAFETY: only the handling of subnormals changes, while the Rust code that runs merely fills packets.
    unsafe {
        std::arch::asm!("stmxcsr [{}]", in(reg) &raw mut old);
        std::arch::asm!("ldmxcsr [{}]", in(reg) &update(old));
    }
    old
}

#[cfg(not(target_arch = "x86_64"))]
fn update_control_word(_: impl FnOnce(u32) -> u32) -> u32 {
    0
}
