//! Finds the triangles that a convex shape may touch, as it moves along a line or stands still.

mod spans;

use super::bvh::Bvh;
use super::frame::{Frame, ROUNDING_F32};
use super::leaf::TriangleRef;
use super::ranked::walk;
use super::simd::level;
use super::slab_test::LEAST_SLOPE;
use super::vectors::narrow;
use crate::accel::dispatch;
use crate::math::{Vec3, greater, lesser};

/// A shape larger than this many frames is taken to touch every triangle, so that no `f32` overflows.
const LARGEST: f64 = (1u64 << 20) as f64;

/// Bounds a convex shape in a tree's space: it is within `radius` of a slanted box, and within an upright one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Envelope {
    pub(crate) center: Vec3,
    /// The slanted box's half-sides.
    pub(crate) axes: [Vec3; 3],
    pub(crate) radius: f64,
    /// The upright box's half-size.
    pub(crate) half: Vec3,
    /// How much further the shape may reach along each axis.
    pub(crate) blur: f64,
}

impl Bvh {
    /// Finds the triangles that `shape` may touch when moved by `t direction`, for `t` from 0 to `far`, roughly
    /// in that order. `visit` returns the `t` beyond which nothing matters any more, or minus infinity to stop.
    pub(crate) fn sweep(
        &self,
        shape: &Envelope,
        direction: Vec3,
        far: f64,
        visit: &mut dyn FnMut(TriangleRef) -> f64,
    ) {
        if let Some(path) = Path::new(&self.frame, shape, direction, far) {
            dispatch!(level(), simd => walk(simd, self, &path, f64::INFINITY, visit));
        }
    }
}

/// A sweep in the frame, in `f32`. It starts where it reaches the frame, and its time is in frame units.
struct Path {
    origin: [f32; 3],
    /// No component is larger than 1.
    step: [f32; 3],
    inverse: [f32; 3],
    axes: [[f32; 3]; 3],
    /// The half-size of the upright box around the slanted one.
    core: [f32; 3],
    /// Whether the slanted box is no more than a segment, as for a sphere or a capsule.
    is_round: bool,
    /// These two include the padding.
    radius: f32,
    half: [f32; 3],
    octant: u32,
    end: f32,
    /// The caller's `t` at time 0, and time per unit of it.
    start: f64,
    rate: f64,
}

impl Path {
    /// `None` if the shape never reaches the frame.
    #[inline(always)]
    fn new(frame: &Frame, shape: &Envelope, direction: Vec3, far: f64) -> Option<Self> {
        let origin = frame.enter(shape.center);
        let padding =
            shape.blur * frame.scale + frame.padding.length + frame.padding.per_distance * origin.max_abs();
        let half = shape.half * frame.scale;
        let speed = direction.max_abs();
        let (step, rate) =
            if speed > 0.0 { (direction / speed, speed * frame.scale) } else { (direction, 0.0) };
        let (mut near, mut end) = (0.0, if speed > 0.0 { far * rate } else { 0.0 });
        // Most sweeps are short and start within the frame, and have nothing to be cut off.
        let is_short = greater(origin.max_abs(), end) <= 1.0;
        for axis in (0..3).filter(|_| !is_short) {
            let wall = 1.001 * (1.0 + half[axis] + 2.0 * padding);
            if step[axis] != 0.0 {
                let (middle, spread) = (-origin[axis] / step[axis], wall / step[axis].abs());
                (near, end) = (greater(middle - spread, near), lesser(middle + spread, end));
            } else if origin[axis].abs() > wall {
                return None;
            }
        }
        if near > end {
            return None;
        }
        let size = half.max_abs() + shape.radius * frame.scale + padding;
        if size > LARGEST {
            return Some(Self::EVERYWHERE);
        }
        // A projection is off by one rounding each from the vertex, the origin and their difference, and
        // three from the dot product. The shape's extent and the distance covered are off by five, and a
        // time by three more from a sum, an inverse and a product. All terms are within `magnitude`, and
        // sums over three axes are at most `sqrt 3` times longer than the axis: under `16 u` in all.
        let origin = origin + step * near;
        let magnitude = 1.0 + origin.max_abs() + size + (end - near);
        let pad = 2.0 * (16.0 * f64::from(ROUNDING_F32) * magnitude + 2.0 * padding);
        let [x, y, z] = shape.axes.map(|axis| axis * frame.scale);
        let inverse = narrow(step).map(|step| 1.0 / step.abs().max(LEAST_SLOPE).copysign(step));
        Some(Self {
            origin: narrow(origin),
            step: narrow(step),
            inverse,
            axes: [narrow(x), narrow(y), narrow(z)],
            core: narrow(x.abs() + y.abs() + z.abs()),
            is_round: x == Vec3::ZERO && z == Vec3::ZERO,
            radius: (shape.radius * frame.scale + pad) as f32,
            half: narrow(half + Vec3::splat(pad)),
            octant: (0..3).map(|axis| u32::from(inverse[axis] < 0.0) << axis).sum(),
            end: (end - near) as f32,
            start: if near > 0.0 { near / rate } else { 0.0 },
            rate,
        })
    }

    const EVERYWHERE: Self = Self {
        origin: [0.0; 3],
        step: [0.0; 3],
        inverse: [1.0; 3],
        axes: [[0.0; 3]; 3],
        core: [0.0; 3],
        is_round: true,
        radius: 4.0,
        half: [4.0; 3],
        octant: 0,
        end: 0.0,
        start: 0.0,
        rate: 0.0,
    };
}
