//! Two-bone IK, its weight and its blend.

use std::f64::consts::PI;

use truecast::gizmo::{Color, Gizmos};
use truecast::ik::{IkWeight, Limb, LimbPose, Solution};
use truecast::{Quat, Vec3};

use crate::support::{assert_near, assert_near_point, for_seeds};

fn arm() -> Limb {
    Limb::new(0.4, 0.3).unwrap()
}

fn reach(mut limb: Limb, distance: f64) -> Solution {
    limb.solve(Vec3::ZERO, Vec3::X * distance, Vec3::Y, 0.0).unwrap()
}

/// A blend with no memory of earlier frames, which takes the shorter arc.
fn blend_once(from: &LimbPose, to: &LimbPose, weight: f64) -> LimbPose {
    arm().blend(from, to, weight, f64::INFINITY)
}

#[track_caller]
fn assert_lengths(pose: &LimbPose, [upper, lower]: [f64; 2]) {
    assert_near((pose.elbow() - pose.root()).length(), upper, 1e-12);
    assert_near((pose.hand() - pose.elbow()).length(), lower, 1e-12);
}

#[test]
fn full_reach_and_full_fold_give_no_nan() {
    for (distance, hand) in [(f64::from(0.4_f32 + 0.3), 0.7), (1.0, 0.7), (0.05, 0.1), (0.0, 0.1)] {
        let solution = reach(arm(), distance);
        assert_near_point(solution.pose.elbow(), Vec3::X * 0.4, 1e-12);
        assert_near_point(solution.pose.hand(), Vec3::X * hand, 1e-12);
        assert_near(solution.shortfall, (distance - hand).abs(), 1e-12);
        assert!(solution.out_of_reach);
    }
}

#[test]
fn a_straight_arm_bends_to_the_pole_or_as_it_last_did() {
    assert_near_point(reach(arm(), 0.5).pose.elbow(), [0.32, 0.24, 0.0], 1e-12);
    let mut limb = arm();
    for (pole, is_kept) in [(-Vec3::Z, false), (Vec3::X, true), (Vec3::ZERO, true)] {
        let solution = limb.solve(Vec3::ZERO, Vec3::X * 0.5, pole, 1.0).unwrap();
        assert_near_point(solution.pose.elbow(), [0.32, 0.0, -0.24], 1e-12);
        assert_eq!((solution.kept_bend, solution.out_of_reach), (is_kept, false));
    }
}

#[test]
fn bones_keep_their_lengths_and_limits_and_the_hand_arrives_if_it_can() {
    for_seeds(2000, |rng| {
        let lengths = [(); 2].map(|()| rng.pick(&[0.5, 0.5, 0.9, 0.2]));
        let (least, most) = (rng.pick(&[0.0, 0.2]), rng.pick(&[PI, 2.0]));
        let mut limb = Limb::new(lengths[0], lengths[1]).unwrap().with_bend_limits(least, most).unwrap();
        let (root, target, pole) = (rng.point(0.5), rng.point(0.5), rng.point(2.0));
        let free = limb.solve(root, target, pole, 0.0).unwrap();
        assert_eq!(free.out_of_reach, free.shortfall > 1e-9);
        assert!((free.pose.elbow() - root).project_on_plane(target - root).dot(pole - root) > -1e-12);

        let (axis, angle) = (rng.point(1.0), rng.between(0.1, 2.0));
        let mut held = limb.with_cone(axis, angle).unwrap();
        let held = held.solve(root, target, pole, rng.pick(&[0.01, f64::INFINITY])).unwrap().pose;
        assert!((held.elbow() - root).length_along(axis) >= lengths[0] * libm::cos(angle) - 1e-12);
        for pose in [free.pose, held, blend_once(&free.pose, &held, rng.between(0.0, 1.0))] {
            assert_lengths(&pose, lengths);
            assert!((least - 1e-12..=most + 1e-12).contains(&pose.bend()));
        }
        let read = LimbPose::from_joints(root, held.elbow(), held.hand(), pole).unwrap();
        assert_near_point(blend_once(&read, &free.pose, 0.0).hand(), held.hand(), 2e-3);
    });
}

#[test]
fn a_cone_moves_the_elbow_before_the_hand() {
    let solution = reach(arm().with_cone(Vec3::Z, 1.0).unwrap(), 0.5);
    assert_near(solution.shortfall, 0.0, 1e-12);
    assert_near(solution.pose.elbow().z, 0.4 * libm::cos(1.0), 1e-12);
    assert!(solution.pose.elbow().y > 0.0);
    let mut gizmos = Gizmos::new();
    assert_eq!(gizmos.limb(&solution.pose, Vec3::X, Color::QUERY).lines()[0].to, solution.pose.elbow());
}

#[test]
fn soft_reach_straightens_the_elbow_without_a_snap() {
    let fastest = |limb| {
        let bend = |step: i32| reach(limb, 0.5 + f64::from(step) * 0.001).pose.bend();
        (0..400).map(|step| bend(step) - bend(step + 1)).fold(0.0, f64::max)
    };
    let soft = arm().with_soft_reach(0.05).unwrap();
    assert!(fastest(soft) < 0.01 && fastest(arm()) > 0.1);
    assert_near(reach(soft, 0.64).shortfall, 0.0, 1e-12);
}

/// The largest angle by which either bone or the hinge has turned.
fn turn(from: &LimbPose, to: &LimbPose) -> f64 {
    let bones = [LimbPose::upper_rotation, LimbPose::lower_rotation].map(|it| it(from).angle_to(it(to)));
    bones.into_iter().fold((from.bend() - to.bend()).abs(), f64::max)
}

#[test]
fn through_straight_folded_and_overhead_the_elbow_keeps_to_its_turn_rate() {
    for_seeds(100, |rng| {
        let (lengths, rate) = ([0.4, rng.pick(&[0.3, 0.4, 0.5])], rng.between(4.0, 12.0));
        let mut limb = Limb::new(lengths[0], lengths[1]).unwrap().with_turn_rate(rate).unwrap();
        if rng.one_in(3) {
            let axes = [rng.point(1.0), Vec3::X, Vec3::Y, -Vec3::Y];
            limb = limb.with_cone(rng.pick(&axes), rng.between(0.3, 2.8)).unwrap();
        }
        // The target's path goes through the root, or crosses the line to the pole, or passes very close to
        // them.
        let (tilt, seconds) = (rng.rotation(), rng.pick(&[1.0 / 30.0, 1.0 / 90.0]));
        let (tilt, end) = (rng.pick(&[tilt, Quat::IDENTITY]), rng.pick(&[15, 60]));
        let (height, aside) = (rng.pick(&[0.0, 0.05, 0.5, -0.5]), rng.pick(&[0.0, 1e-9, 0.01]));
        let solve = |limb: &mut Limb, step: i32, seconds| {
            let target = tilt * Vec3::new(f64::from(step.min(end)) * 0.02, height, aside);
            limb.solve(Vec3::ZERO, target, tilt * Vec3::Y, seconds).unwrap().pose
        };
        let mut last = solve(&mut limb, -60, seconds);
        for step in -59..=260 {
            let pose = solve(&mut limb, step, seconds);
            assert_lengths(&pose, lengths);
            assert_near(turn(&last, &pose), 0.0, rate * seconds + 1e-9);
            last = pose;
        }
        assert_near(turn(&last, &solve(&mut limb, end, f64::INFINITY)), 0.0, 1e-9);
    });
}

#[test]
fn a_folded_limb_unfolds_however_alike_its_bones() {
    for lower in [0.4, 0.4_f64.next_up(), 0.4_f64.next_down(), 0.4 + 1e-12, 0.4 + 1e-8] {
        let mut limb = Limb::new(0.4, lower).unwrap();
        limb.solve(Vec3::ZERO, Vec3::ZERO, Vec3::Y, 0.0).unwrap();
        let steps = (0..60).map(|_| limb.solve(Vec3::ZERO, Vec3::X * 0.5, Vec3::Y, 0.01).unwrap());
        assert_near(steps.fold(1.0, |_, step| step.shortfall), 0.0, 1e-12);
    }
}

#[test]
fn the_hand_stays_on_its_target_while_the_elbow_swings_to_a_new_pole() {
    let (mut limb, target) = (arm(), Vec3::X * 0.5);
    limb.solve(Vec3::ZERO, target, Vec3::Y, 0.0).unwrap();
    for frame in 1..=25 {
        let solution = limb.solve(Vec3::ZERO, target, -Vec3::Y, 0.01).unwrap();
        assert_near(solution.shortfall, 0.0, 1e-12);
        assert_near(solution.pose.elbow().y, 0.24 * libm::cos(PI * f64::from(frame) / 25.0), 1e-9);
    }
}

#[test]
fn the_weight_heeds_both_the_plane_and_the_reach() {
    let joints = [1.5, 1.2, 0.9].map(|y| Vec3::Y * y);
    let mut weight = IkWeight::new(0.1, 0.3, f64::INFINITY).unwrap();
    assert_eq!(weight.update(joints, joints[2], None, 0.1).unwrap().weight, 1.0);
    for pole in [Some(Vec3::X), None] {
        for (z, expected) in [(0.0, 1.0), (0.1, 1.0), (0.2, 0.5), (-0.3, 0.0)] {
            let found = weight.update(joints, [0.3, 1.3, z], pole, 0.1).unwrap();
            assert_near(found.weight, expected, 1e-12);
            assert!(!found.out_of_reach);
        }
    }
    let far = weight.update(joints, [10.0, 1.5, 0.0], None, 0.1).unwrap();
    assert_eq!((far.out_of_reach, far.plane_distance, far.weight), (true, 0.0, 0.0));

    for hz in [30, 144] {
        let mut weight = IkWeight::new(0.1, 0.3, 2.0).unwrap();
        weight.update(joints, joints[2], None, 0.0).unwrap();
        let steps = (0..hz).map(|_| weight.update(joints, Vec3::X * 9.0, None, 1.0 / f64::from(hz)).unwrap());
        assert_near(steps.fold(0.0, |_, step| step.weight), libm::exp(-2.0), 1e-12);
    }
}

/// The greatest move of the elbow or the hand in one frame of 10 ms, for an arm that swings while it is blended toward
/// a target and a pole. The first figure is for `Limb::blend`, and the second for the shorter arc of each frame.
fn greatest_blended_moves(weight: f64, place: impl Fn(f64) -> [Vec3; 2]) -> [f64; 2] {
    let (mut limb, mut last, mut greatest) =
        (Limb::new(0.34, 0.32).unwrap(), None::<[LimbPose; 2]>, [0.0_f64; 2]);
    for time in (0..600).map(|frame| f64::from(frame) / 100.0) {
        let ([target, pole], swing) = (place(time), 0.5 * libm::sin(2.5 * time));
        let bone = |angle: f64| Vec3::new(libm::sin(angle), -libm::cos(angle), 0.0);
        let elbow = bone(swing) * 0.34;
        let animated =
            LimbPose::from_joints(Vec3::ZERO, elbow, elbow + bone(1.4 * swing + 0.6) * 0.32, pole).unwrap();
        let solved = limb.solve(Vec3::ZERO, target, pole, 0.01).unwrap().pose;
        let poses = [limb.blend(&animated, &solved, weight, 0.01), blend_once(&animated, &solved, weight)];
        assert_lengths(&poses[0], [0.34, 0.32]);
        for ((greatest, before), now) in greatest.iter_mut().zip(last.unwrap_or(poses)).zip(poses) {
            *greatest = greatest
                .max((now.hand() - before.hand()).length())
                .max((now.elbow() - before.elbow()).length());
        }
        last = Some(poses);
    }
    greatest
}

#[test]
fn a_blend_toward_a_target_overhead_does_not_flip() {
    let [kept, shorter] = greatest_blended_moves(0.55, |_| [Vec3::Y * 0.8, Vec3::new(-0.3, -0.55, 0.15)]);
    assert!(kept < 0.1 && shorter > 1.0, "{kept}, {shorter}");
}

#[test]
fn a_blend_is_continuous_for_any_target_and_pole_even_as_they_circle_the_root() {
    for_seeds(60, |rng| {
        let (start, axis, rate) = ([rng.point(0.6), rng.point(1.0)], rng.point(1.0), rng.pick(&[0.0, 3.0]));
        let place = |time: f64| start.map(|point| Quat::from_axis_angle(axis, rate * time).unwrap() * point);
        // The bone turns at most 0.14 rad a frame, and the elbow bends at most 0.13 rad.
        assert!(greatest_blended_moves(rng.between(0.05, 0.95), place)[0] < 0.14 * 0.66 + 0.13 * 0.32);
    });
}

#[test]
fn a_blend_from_frame_to_frame_is_exact_at_its_ends_and_follows_a_change_of_weight() {
    let animated = LimbPose::from_joints(Vec3::ZERO, Vec3::Y * -0.4, [0.3, -0.4, 0.0], Vec3::X).unwrap();
    let (mut limb, solved) = (arm(), reach(arm(), 0.5).pose);
    for weight in [0.5, 1.0, 0.2, 0.9, 0.0, 7.0, f64::NAN] {
        let (pose, expected) =
            (limb.blend(&animated, &solved, weight, 0.0), blend_once(&animated, &solved, weight));
        assert_near_point(pose.hand(), expected.hand(), 1e-12);
    }
}
