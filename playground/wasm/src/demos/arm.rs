//! A swinging arm that reaches for a target, as far as its IK weight lets it.

use truecast::gizmo::Color;
use truecast::ik::{IkWeight, Limb, LimbPose, Solution, Weighting};
use truecast::{Shape, Transform, Vec3};

use super::{CLAY, Demo, FLOOR, STONE, StaticObjects, TICK, Time, at, turned};
use crate::Result;
use crate::frame::Frame;
use crate::input::Input;

const SHOULDER: Vec3 = Vec3::new(0.0, 1.4, 0.0);
/// Dark enough for the skeletons to show through.
const SLEEVE: Color = Color([74, 92, 132]);
const BONES: [f64; 2] = [0.34, 0.32];

pub(super) struct Reach {
    /// The solver and the weight as the settings define them. `running` holds the copies that have state.
    configured: (Limb, IkWeight),
    running: (Limb, IkWeight),
    phase: f64,
}

impl Reach {
    pub(super) fn new(objects: &mut StaticObjects, settings: Input<'_>) -> Result<Self> {
        objects.add("floor", Shape::cylinder(0.36, 0.04)?, at([0.0, 0.6, -0.22]), FLOOR)?;
        objects.add("stand", Shape::cylinder(0.03, 0.4)?, at([0.0, 0.8, -0.22]), FLOOR)?;
        objects.add("body", Shape::capsule(0.16, 0.7)?, at([0.0, 1.18, -0.22]), STONE)?;
        objects.add("neck", Shape::cylinder(0.045, 0.12)?, at([0.0, 1.55, -0.22]), STONE)?;
        objects.add("head", Shape::sphere(0.11)?, at([0.01, 1.66, -0.22]), STONE)?;
        objects.add("nose", Shape::sphere(0.022)?, at([0.12, 1.65, -0.22]), STONE)?;
        objects.add("shoulder", Shape::sphere(0.065)?, at(SHOULDER), STONE)?;
        let configured = parts(settings)?;
        Ok(Self { configured, running: configured, phase: 0.0 })
    }

    /// The animation swings in the plane z = 0.
    fn animated(&self) -> Result<[Vec3; 3]> {
        let bone =
            |angle: f64, length: f64| turned(Vec3::Z, angle).map(|turn| turn.vector(Vec3::Y * -length));
        let swing = 0.5 * self.phase.sin();
        let elbow = SHOULDER + bone(swing, BONES[0])?;
        Ok([SHOULDER, elbow, elbow + bone(1.4 * swing + 0.6, BONES[1])?])
    }

    fn update(&mut self, settings: Input<'_>, seconds: f64) -> Result<(Solution, Weighting, LimbPose)> {
        let configured = parts(settings)?;
        if configured != self.configured {
            (self.configured, self.running) = (configured, configured);
        }
        let (joints, target, pole) = (self.animated()?, settings.point("target")?, settings.point("pole")?);
        let (limb, weight) = &mut self.running;
        let solution = limb.solve(SHOULDER, target, pole, seconds)?;
        let weighting = weight.update(joints, target, Some(pole), seconds)?;
        let animated = LimbPose::from_joints(joints[0], joints[1], joints[2], pole)?;
        Ok((solution, weighting, limb.blend(&animated, &solution.pose, weighting.weight, seconds)))
    }
}

fn parts(settings: Input<'_>) -> Result<(Limb, IkWeight)> {
    let limb = Limb::new(BONES[0], BONES[1])?.with_bend_limits(0.0, settings.radians("bend")?)?;
    let near = settings.number("near")?;
    let weight = IkWeight::new(near, near + settings.number("fade")?, settings.number("rate")?)?;
    Ok((limb.with_soft_reach(settings.number("soft")?)?, weight))
}

impl Demo for Reach {
    fn tick(&mut self, settings: Input<'_>, _: u32) -> Result {
        self.phase += 2.5 * TICK;
        self.update(settings, TICK).map(drop)
    }

    fn show(&mut self, settings: Input<'_>, time: Time, frame: &mut Frame) -> Result {
        let (solution, weighting, shown) =
            self.update(settings, if time.is_paused { f64::INFINITY } else { 0.0 })?;
        let (joints, target, pole) = (self.animated()?, settings.point("target")?, settings.point("pole")?);

        let bones =
            [(shown.root(), shown.upper_rotation(), 0.045), (shown.elbow(), shown.lower_rotation(), 0.036)];
        for ((start, rotation, radius), length) in bones.into_iter().zip(BONES) {
            // A bone lies along its X, and a capsule along its Y.
            let along = at(Vec3::X * (length / 2.0)) * turned(Vec3::Z, 90_f64.to_radians())?;
            let place = at(start) * Transform::from_rotation(rotation) * along;
            frame.live.solid(&Shape::capsule(radius, length + 2.0 * radius)?, &place, SLEEVE);
        }
        frame.live.solid(&Shape::sphere(0.048)?, &at(shown.hand()), CLAY);
        let (reach, solved) = (BONES[0] + BONES[1], solution.pose);
        let disc = at(SHOULDER) * turned(Vec3::X, 90_f64.to_radians())?;
        let slab = Shape::cylinder(reach, 2.0 * settings.number("near")?)?;
        frame.draw(|gizmos| {
            gizmos.wireframe(&slab, &disc, Color([70, 80, 96]));
            gizmos
                .path([target, target.project_on_plane(Vec3::Z)], Color::Z)
                .path([solved.elbow(), pole], Color::GUIDE);
            gizmos
                .path(joints, Color::COLLIDER)
                .path([solved.root(), solved.elbow(), solved.hand()], Color::WANTED);
            gizmos.limb(&shown, target, Color::QUERY)
        });
        frame.reading("IK weight", format_args!("{:.2}", weighting.weight));
        frame.reading("Target from plane", format_args!("{:.3} m", weighting.plane_distance));
        frame.reading("Hand from target", format_args!("{:.3} m", (shown.hand() - target).length()));
        frame.reading("Elbow bend", format_args!("{:.0}°", shown.bend().to_degrees()));
        frame.reading("Reach", if weighting.out_of_reach { "too far" } else { "within" });
        Ok(())
    }
}
