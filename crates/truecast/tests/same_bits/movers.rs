//! Hashes the steps of a walker, a slider and a ball on rough ground with a moving platform. Each step is
//! also repeated from a copy of the state, and must give the same result.

use truecast::motion::{Ball, BallState, Slider, SliderState, WalkInput, Walker};
use truecast::{Filter, Material, Motion, Object, Scene, Shape, Transform, Vec3};

use crate::Digest;
use crate::support::{Rng, placed};

const DT: f64 = 1.0 / 30.0;

pub(crate) fn steps(digest: &mut Digest) {
    let (filter, mut contacts) = (Filter::new(), Vec::new());
    for seed in 0..5 {
        let (rng, mut scene) = (&mut Rng::new(seed), Scene::new());
        let heights: Vec<_> = (0..144).map(|_| rng.between(0.0, 0.7)).collect();
        let material = Material::new().with_restitution(0.4).and_then(|it| it.with_drag(0.3)).unwrap();
        let ground = Object::new("", Shape::height_field(heights, 12, [9.0, 9.0]).unwrap());
        scene.add(ground.with_material(material.with_rolling_resistance(0.02).unwrap())).unwrap();
        let start = Transform::from_translation([0.0, 0.7, 0.0]);
        let platform = scene.add(placed(Shape::cuboid([2.0, 0.3, 1.0]).unwrap(), start)).unwrap();
        let motion = Motion::from_velocity(start, rng.point(0.3), rng.point(0.5), 1.0).unwrap();

        let walker = Walker::new(0.3, 1.8).and_then(|it| it.with_acceleration(20.0, 30.0)).unwrap();
        let (slider, ball) = (Slider::new(0.05).unwrap(), Ball::new(0.2).unwrap());
        let (above, mut input) = (Vec3::Y * 1.3, WalkInput::default());
        let (slide, roll) = (SliderState::new(above, rng.point(3.0)), BallState::new(above, rng.point(2.0)));
        let mut states = (walker.state_at(above + rng.point(0.4)), slide, roll);
        for tick in 1..=75 {
            // With the last seed nothing moves, which covers the walker's fast path for static scenes.
            if seed < 4 {
                scene.move_to(platform, motion.transform_at(f64::from(tick) * DT), DT).unwrap();
            }
            if rng.one_in(8) {
                input = WalkInput::new(rng.point(3.0)).with_jump(rng.pick(&[0.0, 0.0, 3.0]));
            }
            let [next, replayed] = [states; 2].map(|(walk, slide, roll)| {
                (
                    walker.step(&scene, &filter, &walk, &input, DT, &mut contacts).unwrap(),
                    slider.step(&scene, &filter, &slide, DT, &mut contacts).unwrap(),
                    ball.step(&scene, &filter, &roll, DT, &mut contacts).unwrap(),
                )
            });
            assert_eq!(next, replayed);
            states = next;
            let (walk, slide, roll) = &states;
            let vectors =
                [walk.position, walk.velocity, walk.smoothed_normal, slide.position, slide.velocity];
            let vectors = vectors.into_iter().chain([roll.position, roll.velocity, roll.angular_velocity]);
            digest.add(vectors.flat_map(Vec3::to_array).chain(roll.rotation.to_xyzw()).map(f64::to_bits));
        }
    }
}
