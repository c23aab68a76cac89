//! The same spray of particles on two materials.

use truecast::gizmo::Color;
use truecast::motion::{Slider, SliderState};
use truecast::{Filter, Material, ObjectId, Scene, Shape, Transform, Vec3};

use super::{BRIGHT, Demo, FLOOR, STONE, StaticObjects, TICK, Time, at, turned};
use crate::Result;
use crate::frame::Frame;
use crate::input::Input;

const RADIUS: f64 = 0.06;
const LENGTH: f64 = 8.0;
const PARTICLES: usize = 40;
const TICKS_PER_PARTICLE: u32 = 6;

pub(super) struct Slope {
    scene: Scene,
    /// X runs down the slope from the nozzles.
    place: Transform,
    lanes: Vec<Lane>,
    /// What a particle is drawn as: an icosahedron, since a smooth sphere has fifty times the triangles.
    grain: Shape,
}

struct Lane {
    name: &'static str,
    id: ObjectId,
    middle: f64,
    /// The oldest is first.
    particles: Vec<SliderState>,
}

impl Slope {
    pub(super) fn new(objects: &mut StaticObjects, settings: Input<'_>) -> Result<Self> {
        let place = at([0.0, 1.0, 0.0])
            * turned(Vec3::Z, -settings.radians("slope")?)?
            * at([-LENGTH / 2.0, 0.0, 0.0]);
        let mut lanes = Vec::new();
        for (name, middle, color) in [("Ice", -1.1, [120, 168, 200]), ("Sandpaper", 1.1, [158, 122, 84])] {
            let board = Shape::cuboid([LENGTH + 0.6, 0.2, 2.1])?;
            let id =
                objects.add(name, board, place * at([LENGTH / 2.0 - 0.3, -0.1, middle]), Color(color))?;
            objects.add(
                "nozzle",
                Shape::cuboid([0.3, 0.7, 0.3])?,
                place * at([-0.25, 0.35, middle]),
                STONE,
            )?;
            lanes.push(Lane { name, id, middle, particles: Vec::new() });
        }
        for side in [-2.2, 0.0, 2.2] {
            let rail = Shape::cuboid([LENGTH + 0.6, 0.36, 0.1])?;
            objects.add("rail", rail, place * at([LENGTH / 2.0 - 0.3, -0.02, side]), FLOOR)?;
        }
        let (short, long) = (0.526 * RADIUS, 0.851 * RADIUS);
        let corners = [[short, long], [short, -long], [-short, long], [-short, -long]];
        let grain = Shape::hull(corners.map(|[a, b]| [[0.0, a, b], [a, b, 0.0], [b, 0.0, a]]).concat())?;
        Ok(Self { scene: objects.take_scene(), place, lanes, grain })
    }
}

fn slider(settings: Input<'_>) -> Result<Slider> {
    Ok(Slider::new(RADIUS)?.with_drag(settings.number("drag")?)?)
}

impl Demo for Slope {
    fn tick(&mut self, settings: Input<'_>, number: u32) -> Result {
        // Steps of two irrational numbers give a low-discrepancy sequence, which spreads the spray evenly and
        // identically in every run.
        let count = f64::from(number / TICKS_PER_PARTICLE);
        let [aside, strength] = [0.754_877_666, 0.569_840_291].map(|stride: f64| (count * stride).fract());
        let velocity =
            Vec3::new(0.6 + 0.4 * strength, 0.15, 0.36 * (aside - 0.5)) * settings.number("speed")?;
        for lane in &mut self.lanes {
            let material = Material::new().with_friction(settings.number(&lane.name.to_lowercase())?)?;
            self.scene.set_material(lane.id, material.with_restitution(settings.number("bounce")?)?)?;
            if number % TICKS_PER_PARTICLE == 1 {
                lane.particles.drain(..lane.particles.len().saturating_sub(PARTICLES - 1));
                let nozzle = self.place.point([0.0, 0.55, lane.middle]);
                lane.particles.push(SliderState::new(nozzle, self.place.vector(velocity)));
            }
            slider(settings)?.step_batch(&self.scene, &Filter::new(), &mut lane.particles, TICK)?;
            lane.particles.retain(|particle| particle.position.y > self.place.point([LENGTH, -2.0, 0.0]).y);
        }
        Ok(())
    }

    fn show(&mut self, settings: Input<'_>, _: Time, frame: &mut Frame) -> Result {
        let slider = slider(settings)?;
        let (top, down) = (self.place.translation(), self.place.vector(Vec3::X));
        for lane in &self.lanes {
            let painted =
                self.place * at([LENGTH - 1.3, 0.01, lane.middle]) * turned(Vec3::X, -90_f64.to_radians())?;
            frame.sign(lane.name, [1.9, 0.55], &painted, Color([40, 46, 56]));
            for particle in &lane.particles {
                frame.live.solid(
                    &self.grain,
                    &at(particle.position),
                    if particle.resting { Color::GAP } else { BRIGHT },
                );
                if settings.flag("gizmos")? && !particle.resting {
                    frame.draw(|gizmos| gizmos.slider(&slider, particle, &[]));
                }
            }
            let on_board = lane.particles.iter().filter(|particle| particle.ground.is_some());
            let furthest = on_board.map(|it| (it.position - top).length_along(down)).fold(0.0, f64::max);
            let resting = lane.particles.iter().filter(|particle| particle.resting).count();
            frame.reading(&format!("{}, furthest", lane.name), format_args!("{furthest:.2} m"));
            frame.reading(
                &format!("{}, at rest", lane.name),
                format_args!("{resting} of {}", lane.particles.len()),
            );
        }
        Ok(())
    }
}
