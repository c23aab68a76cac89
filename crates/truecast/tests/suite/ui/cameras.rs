//! Cameras: conversions between pixels, rays and points.

use truecast::{Camera, ClipSpace, Handedness, Transform, Vec2, Vec3};

use crate::support::{Rng, assert_near, assert_near_point, for_seeds};

const PIXELS: [u32; 2] = [640, 400];

/// A camera made from matrices, with the textbook projection as a reference: multiply, and divide by w.
struct MatrixCamera {
    camera: Camera,
    view: Transform,
    projection: [[f64; 4]; 4],
    top: f64,
    depths: [f64; 2],
}

impl MatrixCamera {
    fn random(rng: &mut Rng) -> Self {
        let spaces =
            [(ClipSpace::OPENGL, -1.0, 1.0), (ClipSpace::DIRECT3D, 0.0, 1.0), (ClipSpace::VULKAN, 0.0, -1.0)];
        let (clip, low, top) = rng.pick(&spaces);
        let (clip, [first, last]) = rng.pick(&[(clip, [low, 1.0]), (clip.reversed(), [1.0, low])]);
        let (is_parallel, ahead, near) = (rng.one_in(3), rng.pick(&[1.0, -1.0]), rng.between(0.05, 0.5));
        let far = if is_parallel || rng.one_in(2) { rng.between(50.0, 500.0) } else { f64::INFINITY };
        let [wide, high] = [(); 2].map(|()| rng.between(0.4, 3.0));
        let [x, y, skew] = [(); 3].map(|()| rng.between(-0.4, 0.4));
        let [third, fourth] = if is_parallel {
            let slope = (last - first) / (far - near);
            [[0.0, 0.0, slope * ahead, 0.0], [x, y, first - slope * near, 1.0]]
        } else {
            let scale = (first - last) / (1.0 / near - 1.0 / far);
            [[x, y, (first - scale / near) * ahead, ahead], [0.0, 0.0, scale, 0.0]]
        };
        let projection = [[wide, 0.0, 0.0, 0.0], [skew, high * top, 0.0, 0.0], third, fourth];
        let mirror = [1.0, 1.0, rng.pick(&[1.0, -1.0])];
        let view = Transform::from_parts(rng.point(9.0), rng.rotation(), mirror);
        let camera = Camera::from_matrices(&view, projection, clip, PIXELS).unwrap();
        Self { camera, view, projection, top, depths: [near, far] }
    }

    fn to_screen(&self, point: Vec3) -> Vec2 {
        let (seen, [a, b, c, d]) = (self.view.point(point), self.projection);
        let [x, y, w] = [0, 1, 3].map(|row| a[row] * seen.x + b[row] * seen.y + c[row] * seen.z + d[row]);
        Vec2::new((1.0 + x / w) * 320.0, (1.0 - self.top * y / w) * 200.0)
    }
}

pub(super) fn any_camera(rng: &mut Rng) -> Camera {
    let (eye, target, up) = (rng.point(9.0), rng.point(9.0), rng.point(1.0));
    let plain = match rng.below(4) {
        0 => Camera::perspective(eye, target, up, rng.between(0.2, 2.0), PIXELS),
        1 => Camera::orthographic(eye, target, up, rng.between(1.0, 9.0), PIXELS),
        _ => return MatrixCamera::random(rng).camera,
    };
    plain.unwrap().with_handedness(rng.pick(&[Handedness::Left, Handedness::Right]))
}

pub(super) fn any_pixel(rng: &mut Rng, [width, height]: [f64; 2]) -> Vec2 {
    Vec2::new(rng.between(0.0, width), rng.between(0.0, height))
}

#[test]
fn a_pixel_round_trips_through_its_ray() {
    for_seeds(2000, |rng| {
        let (camera, pixel) = (any_camera(rng), any_pixel(rng, [640.0, 400.0]));
        let point = camera.ray(pixel).unwrap().point_at(rng.between(0.1, 99.0));
        assert_near((camera.to_screen(point).unwrap() - pixel).length(), 0.0, 1e-8);
        let depth = camera.depth(point);
        assert_near_point(camera.to_world(pixel, depth), point, 1e-10);
        let beside = camera.to_screen(point + camera.right() * camera.pixel_size(depth).x).unwrap();
        assert_near((beside - pixel - Vec2::new(1.0, 0.0)).length(), 0.0, 1e-8);
        assert_eq!(camera.to_screen(camera.eye() - camera.forward()), None);
    });
}

#[test]
fn a_camera_from_matrices_agrees_with_them_and_clips_where_they_do() {
    for_seeds(2000, |rng| {
        let (engine, pixel) = (MatrixCamera::random(rng), any_pixel(rng, [640.0, 400.0]));
        let ray = engine.camera.visible_ray(pixel).unwrap();
        assert_near((engine.to_screen(ray.point_at(rng.between(0.1, 99.0))) - pixel).length(), 0.0, 1e-8);
        for (distance, depth) in <[f64; 2]>::from(ray.range()).into_iter().zip(engine.depths) {
            match depth.is_finite() {
                true => assert_near(engine.view.point(ray.point_at(distance)).z.abs(), depth, 1e-7),
                false => assert!(distance > 1e12, "{distance}"),
            }
        }
    });
    for entry in [0.0, 1.0, f64::NAN] {
        assert!(
            Camera::from_matrices(&Transform::IDENTITY, [[entry; 4]; 4], ClipSpace::OPENGL, PIXELS).is_err()
        );
    }
}
