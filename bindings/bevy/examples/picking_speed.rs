//! Casts the same pointer rays with Bevy's `MeshRayCast` and with `SpatialQuery`, compares the answers, and times both.
//!
//! `cargo run --release --example picking_speed -- MODEL.obj`

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use bevy::asset::RenderAssetUsages;
use bevy::ecs::system::SystemState;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use bevy_truecast::prelude::*;
use bevy_truecast::truecast::Bounds;

const VIEWS: usize = 32;
const RAYS_A_VIEW: usize = 64;
const ROUNDS: usize = 5;
const CROWD: u32 = 100_000;

type Answer = Option<(Entity, f32)>;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: picking_speed MODEL.obj")?;
    let options = tobj::LoadOptions {
        triangulate: true,
        ignore_points: true,
        ignore_lines: true,
        ..Default::default()
    };
    let (models, _) = tobj::load_obj(&path, &options).map_err(|error| format!("{path}: {error}"))?;
    let mut app = bevy::headless();
    app.add_plugins(TruecastPlugin::default()).finish();
    let (entities, bounds) = spawn(app.world_mut(), &models);
    let camera = app.world_mut().spawn(bevy::camera(Projection::default())).id();
    let mut theirs = SystemState::<MeshRayCast>::new(app.world_mut());
    let mut ours = SystemState::<SpatialQuery>::new(app.world_mut());

    let start = Instant::now();
    app.world_mut().insert_batch(entities.iter().map(|&entity| (entity, Collider::Mesh)));
    app.world_mut().flush();
    ours.get_mut(app.world_mut())?;
    let triangles: usize = models.iter().map(|model| model.mesh.indices.len() / 3).sum();
    println!(
        "{triangles} triangles in {} entities, made colliders in {:.1?}",
        entities.len(),
        start.elapsed()
    );

    let mut dice = fastrand::Rng::with_seed(1);
    let (mut in_frames, mut in_bulk, mut tally) = ([[0.0; 2]; ROUNDS], [[0.0; 2]; ROUNDS], Tally::default());
    for (in_frames, in_bulk) in in_frames.iter_mut().zip(&mut in_bulk) {
        for _ in 0..VIEWS {
            // Each side fetches its system parameter once for each ray, as a picking backend does. For `SpatialQuery`
            // that includes a sync.
            for ray in view(&mut app, camera, bounds, &mut dice)? {
                let world = app.world_mut();
                let bevy =
                    time(&mut in_frames[0], || theirs.get_mut(world).map(|mut it| bevys_pick(&mut it, ray)));
                let truecast = time(&mut in_frames[1], || ours.get_mut(world).map(|it| pick(&it, ray)));
                tally.count(bevy?, truecast?);
            }

            // Each round has new rays, because a ray that was cast before would find its triangles in the cache.
            let rays = view(&mut app, camera, bounds, &mut dice)?;
            let mut cast = theirs.get_mut(app.world_mut())?;
            let bevy: Vec<_> =
                time(&mut in_bulk[0], || rays.iter().map(|&ray| bevys_pick(&mut cast, ray)).collect());
            let spatial = ours.get_mut(app.world_mut())?;
            let truecast: Vec<_> =
                time(&mut in_bulk[1], || rays.iter().map(|&ray| pick(&spatial, ray)).collect());
            bevy.into_iter().zip(truecast).for_each(|(bevy, truecast)| tally.count(bevy, truecast));
        }
    }
    report("One ray a system", in_frames);
    report("Many rays a system", in_bulk);
    println!("{tally:?}");

    let crowd =
        (0..CROWD).map(|number| Transform::from_xyz((number % 316) as f32, -99.0, (number / 316) as f32));
    app.world_mut().spawn_batch(crowd.map(|place| (Collider::from(Sphere::new(0.4)), place)));
    (0..2).for_each(|_| app.update());
    let start = Instant::now();
    for _ in 0..100 {
        ours.get_mut(app.world_mut())?;
    }
    println!("A sync with {CROWD} more still colliders takes {:.1?}", start.elapsed() / 100);
    Ok(())
}

/// Casts with a predicate, as the picking backend does.
fn pick(spatial: &SpatialQuery, ray: Ray3d) -> Answer {
    let filter = SpatialFilter::new().cull(Cull::Back).predicate(&|_| true);
    spatial.cast(ray, f32::INFINITY, black_box(&filter)).map(|hit| (hit.entity, hit.distance))
}

/// Casts with Bevy's defaults, which are its fastest settings: front faces of the entities in view, and only the
/// first hit.
fn bevys_pick(cast: &mut MeshRayCast, ray: Ray3d) -> Answer {
    cast.cast_ray(ray, &MeshRayCastSettings::default()).first().map(|(entity, hit)| (*entity, hit.distance))
}

fn time<T>(seconds: &mut f64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = black_box(work());
    *seconds += start.elapsed().as_secs_f64();
    result
}

/// Prints the round with the median ratio. Each round has Bevy's seconds, and then ours.
fn report(case: &str, mut rounds: [[f64; 2]; ROUNDS]) {
    let ratio = |[bevy, truecast]: [f64; 2]| bevy / truecast;
    rounds.sort_by(|&a, &b| ratio(a).total_cmp(&ratio(b)));
    let [bevy, truecast] = rounds[ROUNDS / 2].map(|seconds| seconds * 1e6 / (VIEWS * RAYS_A_VIEW) as f64);
    let [least, median, most] = [0, ROUNDS / 2, ROUNDS - 1].map(|round| ratio(rounds[round]));
    println!(
        "{case}: MeshRayCast {bevy:.1} µs, SpatialQuery {truecast:.2} µs, ratio {median:.0} ({least:.0} to {most:.0})"
    );
}

/// Spawns an entity for each object of the file, and returns the bounds of them all.
fn spawn(world: &mut World, models: &[tobj::Model]) -> (Vec<Entity>, Bounds) {
    let mut bounds = Bounds::EMPTY;
    let entities = models.iter().map(|model| {
        let positions: Vec<[f32; 3]> = model.mesh.positions.as_chunks().0.to_vec();
        bounds = positions.iter().fold(bounds, |bounds, &position| bounds.including(position));
        let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
            .with_inserted_indices(Indices::U32(model.mesh.indices.clone()));
        let handle = world.resource_mut::<Assets<Mesh>>().add(mesh);
        world.spawn(Mesh3d(handle)).id()
    });
    (entities.collect(), bounds)
}

/// Puts the camera somewhere in the middle of the model, looking at another such place, and aims at random pixels.
fn view(
    app: &mut App,
    camera: Entity,
    bounds: Bounds,
    dice: &mut fastrand::Rng,
) -> Result<Vec<Ray3d>, Box<dyn Error>> {
    let (center, size) = (Vec3::from(bounds.center()), Vec3::from(bounds.size()));
    let mut place = || center + size * (Vec3::new(dice.f32(), dice.f32(), dice.f32()) - 0.5) * 0.5;
    let transform = Transform::from_translation(place()).looking_at(place(), Vec3::Y);
    app.world_mut().entity_mut(camera).insert(transform);
    (0..2).for_each(|_| app.update());
    let camera = app.world().get::<Camera>(camera).ok_or("no camera")?;
    let pixels = (0..RAYS_A_VIEW).map(|_| Vec2::new(dice.f32(), dice.f32()) * bevy::PIXELS as f32);
    Ok(pixels.map(|pixel| camera.viewport_to_world(&transform.into(), pixel)).collect::<Result<_, _>>()?)
}

/// Counts how the two sides' results compare. Distances within a relative 1e-4 count as equal, because Bevy computes
/// in `f32`.
#[derive(Debug, Default)]
struct Tally {
    both_miss: usize,
    same_hit: usize,
    same_distance_other_entity: usize,
    truecast_nearer: usize,
    bevy_nearer: usize,
}

impl Tally {
    fn count(&mut self, theirs: Answer, ours: Answer) {
        let [their_distance, our_distance] = [theirs, ours].map(|hit| hit.map_or(f32::INFINITY, |hit| hit.1));
        *match (theirs, ours) {
            (None, None) => &mut self.both_miss,
            (Some(theirs), Some(ours)) if (theirs.1 - ours.1).abs() <= 1e-4 * ours.1 => {
                if theirs.0 == ours.0 { &mut self.same_hit } else { &mut self.same_distance_other_entity }
            }
            _ if our_distance < their_distance => &mut self.truecast_nearer,
            _ => &mut self.bevy_nearer,
        } += 1;
    }
}
