//! Plants an animated foot on whatever ground lies under it.
//!
//! `cargo run -p truecast --example foot_placement`

use truecast::ik::{IkWeight, Limb, LimbPose};
use truecast::{Error, Filter, Object, Ray, Scene, Shape, Transform, Vec3};

const ANKLE_HEIGHT: f64 = 0.08;
const SECONDS: f64 = 0.1;

fn main() -> Result<(), Error> {
    let mut scene = Scene::new();
    scene.add(Object::new("floor", Shape::plane()))?;
    let kerb = Object::new("kerb", Shape::cuboid([2.0, 0.4, 0.5])?);
    scene.add(kerb.with_transform(Transform::from_translation([0.0, 0.0, 0.7])))?;

    let mut leg = Limb::new(0.5, 0.5)?.with_bend_limits(0.05, 2.6)?.with_soft_reach(0.02)?;
    let mut weight = IkWeight::new(0.1, 0.3, 12.0)?;
    for frame in 0..12 {
        // The animation assumes flat ground.
        let hip = Vec3::new(0.1, 0.8 + ANKLE_HEIGHT, 0.1 * f64::from(frame));
        let [knee, ankle, pole] =
            [[0.0, -0.4, 0.3], [0.0, -0.8, 0.0], [0.0, 0.0, 1.0]].map(|it| hip + it.into());
        let animated = LimbPose::from_joints(hip, knee, ankle, pole)?;

        let down = Ray::new(ankle + Vec3::Y * 0.5, -Vec3::Y)?.with_max(1.0)?;
        let Some(ground) = scene.cast(&down, &Filter::new()) else { continue };
        let target = ground.point + ground.normal * ANKLE_HEIGHT;
        let share = weight.update([hip, knee, ankle], target, Some(pole), SECONDS)?.weight;
        let solved = leg.solve(hip, target, pole, SECONDS)?.pose;
        let pose = leg.blend(&animated, &solved, share, SECONDS);
        let (ankle, bend) = (pose.hand().y, pose.bend().to_degrees());
        println!(
            "z {:.1}: ground {:.2}, ankle {ankle:.2}, knee bent {bend:.0} degrees",
            hip.z, ground.point.y
        );
    }
    Ok(())
}
