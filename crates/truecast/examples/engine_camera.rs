//! Builds the camera for one eye of a headset from a left-handed engine's matrices, and converts a pixel to a
//! point in the world and back.
//!
//! `cargo run -p truecast --example engine_camera`

use truecast::{Camera, ClipSpace, Error, Filter, Object, Scene, Shape, Transform};

fn main() -> Result<(), Error> {
    // The matrices are as Unity gives them. The view flips Z, and the frustum is off-centre, with depths from
    // 0.1 to 100.
    let view = Transform::from_scale([1.0, 1.0, -1.0]) * Transform::from_translation([0.03, -1.6, 0.0]);
    let (scale, shift) = (-100.1 / 99.9, -20.0 / 99.9);
    let projection =
        [[0.9, 0.0, 0.0, 0.0], [0.0, 0.9, 0.0, 0.0], [-0.2, 0.0, scale, -1.0], [0.0, 0.0, shift, 0.0]];
    let camera = Camera::from_matrices(&view, projection, ClipSpace::OPENGL, [2000, 2000])?;
    println!("{:?}-handed, at {:.2}", camera.handedness(), camera.eye());

    let mut scene = Scene::new();
    scene.add(Object::new("floor", Shape::plane()))?;
    for row in [1900.0, 1100.0, 1005.0] {
        let Some(hit) = camera.visible_ray([1500.0, row]).and_then(|ray| scene.cast(&ray, &Filter::new()))
        else {
            println!("row {row}: the floor is beyond the far plane");
            continue;
        };
        let (back, size) =
            (camera.to_screen(hit.point).unwrap_or_default(), camera.pixel_size(camera.depth(hit.point)));
        println!(
            "row {row}: the floor at {:.2}, which is pixel {back:.0} and {:.4} across",
            hit.point, size.x
        );
    }
    Ok(())
}
