//! Tests of `sweep_all`, which lists every hit of one sweep.

use truecast::{Filter, Scene, Shape, Sweep, Transform, Vec3};

use super::brute_force::{self, BruteShape, unit};
use super::{first, sweep, unit_movers};
use crate::support::{assert_near, for_seeds, scene_of_shape, soups};

fn distances(scene: &Scene, sweep: &Sweep<'_>) -> Vec<f64> {
    let mut hits = Vec::new();
    scene.sweep_all(sweep, &Filter::new(), &mut hits);
    assert_eq!(hits.first().copied(), first(scene, sweep));
    hits.iter().map(|hit| hit.distance).collect()
}

#[test]
fn each_wall_of_one_mesh_is_hit_once() {
    let block = |y: f64, half: f64| {
        soups::mapped(&soups::cube(), |corner| Vec3::new(corner.x * 2.0, y + corner.y * half, corner.z * 2.0))
    };
    let slabs =
        scene_of_shape(soups::mesh(&[block(3.0, 0.125), block(8.0, 2.0), block(13.0, 0.125)].concat()));
    for shape in &unit_movers() {
        for (from, expected) in
            [(0.0, &[2.375, 5.5, 12.375][..]), (3.0, &[0.0, 2.5, 9.375]), (8.0, &[1.5, 4.375])]
        {
            let found = distances(&slabs, &sweep(shape, [0.0, from, 0.0], [0.0, 20.0, 0.0]));
            assert_eq!(found.len(), expected.len(), "{found:?} {shape:?}");
            found.iter().zip(expected).for_each(|(&found, &expected)| assert_near(found, expected, 1e-9));
        }
    }
}

#[test]
fn hits_are_where_brute_force_goes_from_clear_to_touching() {
    let mut repeats = 0;
    for_seeds(30, |rng| {
        let soup = [(); 8].map(|()| [rng.point(3.0); 3].map(|middle| middle + rng.point(2.0)));
        let (mesh, shape, way): (Shape, _, _) =
            (soups::mesh(&soup).into(), brute_force::mover(rng, 0.7), unit(rng));
        let found = distances(&scene_of_shape(mesh.clone()), &sweep(&shape, way * -10.0, way * 20.0));
        let mover = BruteShape::of(&shape, &Transform::IDENTITY, Vec3::ZERO);
        let pieces = BruteShape::pieces(&mesh, &Transform::IDENTITY, way * -10.0);
        let pieces: Vec<_> = pieces.iter().filter(|piece| mover.least_gap(way * 20.0, piece) < 0.0).collect();
        let gap = |travel: f64| pieces.iter().map(|piece| mover.gap(way * travel, piece)).fold(1.0, f64::min);
        for &travel in &found {
            assert!(gap(travel).abs() < 1e-9 && gap(travel - 1e-6) > 0.0, "{travel} in {found:?}");
        }
        for [from, to] in (0..100).map(|step| [step, step + 1].map(|step| f64::from(step) * 0.2)) {
            let enters = gap(from) > 0.0 && gap(to) < 0.0;
            assert!(!enters || found.iter().any(|travel| (from..to).contains(travel)), "{from} in {found:?}");
        }
        repeats += found.len().saturating_sub(1);
    });
    assert!(repeats > 3, "{repeats}");
}
