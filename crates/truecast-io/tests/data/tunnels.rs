//! A million fast spheres fired inside a real scan. None may get out.

use rayon::prelude::*;
use truecast::{Filter, Mover, Object, Scene, Shape, Sweep, Vec3};

use super::leaks::{corner_or_edge_point, hammer, is_inside, point_inside};

const ROUNDS: u64 = 40;
const SPHERES_A_ROUND: usize = 25_000;

#[test]
#[ignore = "needs the reference data"]
fn a_million_fast_spheres_stay_inside() {
    let (mesh, mut scene, filter) = (hammer(), Scene::new(), Filter::new());
    scene.add(Object::new("hammer", mesh.clone())).unwrap();
    let size = mesh.bounds().size().length();
    (0..ROUNDS).into_par_iter().for_each(|round| {
        let random = &mut fastrand::Rng::with_seed(round);
        let ball = Shape::sphere(size * [1e-9, 1e-6, 1e-4, 2e-3][round as usize % 4]).unwrap();
        let mut starts = std::iter::repeat_with(|| Mover::new(&ball, point_inside(&mesh, random)).unwrap());
        let mut mover = starts.find(|mover| !scene.overlap_any(mover, &filter)).unwrap();
        // Each shot starts where the last stopped, in touch with the surface, and would cross the mesh 100 times.
        for shot in 0..SPHERES_A_ROUND {
            let way = match random.bool() {
                true => corner_or_edge_point(&mesh, random) - mover.position(),
                false => Vec3::from([(); 3].map(|()| random.f64() - 0.5)),
            };
            let sweep = Sweep::new(mover, way * (100.0 * size / way.length())).unwrap();
            let hit = scene.sweep(&sweep, &filter).unwrap_or_else(|| panic!("it got out: {sweep:?}"));
            assert!(!hit.overlap && hit.converged && hit.normal.dot(way) < 0.0, "{sweep:?} {hit:?}");
            mover = mover.at(hit.position).unwrap();
            assert!(shot % 1000 != 999 || is_inside(&mesh, hit.position), "it is outside: {hit:?}");
        }
    });
}
