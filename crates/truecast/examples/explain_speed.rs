//! Times `explain` on a million triangles and among 10,000 objects, and what a recorder adds to a query.
//!
//! `cargo run --release -p truecast --example explain_speed`

use std::hint::black_box;
use std::time::Instant;

use truecast::capture::Recorder;
use truecast::{Error, Filter, Mesh, Object, Ray, Scene, Shape, Transform, Vec3};

const RAYS: usize = 100;

/// A hilly terrain of `cells` by `cells` quads, with its corner at the grid position `x`, `z`.
fn hills(cells: u32, [x, z]: [u32; 2]) -> Result<Object, Error> {
    let side = cells + 1;
    let vertex = |index: u32| {
        let [x, z] = [x + index % side, z + index / side].map(|step| f64::from(step) / 7.2 - 50.0);
        [x, 3.0 * libm::sin(x * 0.3) * libm::cos(z * 0.2), z]
    };
    let corners = (0..cells * cells).map(|cell| cell / cells * side + cell % cells);
    let triangles = corners.flat_map(|at| [[at, at + side, at + 1], [at + 1, at + side, at + side + 1]]);
    let vertices: Vec<_> = (0..side * side).map(vertex).collect();
    Ok(Object::new("hills", Mesh::new(vertices, triangles.collect())?))
}

/// The mean time of one call of `step`, in the fastest of several rounds of `count` calls.
fn least_nanoseconds(count: usize, mut step: impl FnMut(usize)) -> f64 {
    let round = |_| {
        let start = Instant::now();
        (0..count).for_each(&mut step);
        start.elapsed().as_secs_f64() * 1e9 / count as f64
    };
    (0..30).map(round).fold(f64::INFINITY, f64::min)
}

fn main() -> Result<(), Error> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut point = |reach: f64| Vec3::from([(); 3].map(|()| (random.f64() * 2.0 - 1.0) * reach));
    let (mut whole, mut tiled, mut crowd) = (Scene::new(), Scene::new(), Scene::new());
    whole.add(hills(720, [0, 0])?)?;
    let tiles = (0..100).map(|tile| hills(72, [tile % 10 * 72, tile / 10 * 72]));
    tiled.add_all(tiles.collect::<Result<Vec<_>, _>>()?)?;
    let ball = Object::new("ball", Shape::sphere(0.3)?);
    let balls = crowd.add_all((0..10_000).map(|_| ball.clone()))?;
    for &id in balls.iter().chain(&balls) {
        crowd.set_transform(id, Transform::from_translation(point(50.0)))?;
    }

    for (name, scene) in
        [("1M triangles", &whole), ("1M triangles in 100 objects", &tiled), ("10,000 objects", &crowd)]
    {
        let ids: Vec<_> = scene.iter().map(|(id, _)| id).collect();
        for is_named in [true, false] {
            let mut times = Vec::new();
            for index in 0..RAYS {
                let ray = Ray::new(point(70.0), point(1.0))?;
                let start = Instant::now();
                scene.explain(ray, &Filter::new(), is_named.then_some(ids[index % ids.len()]))?;
                times.push(start.elapsed().as_secs_f64() * 1e3);
            }
            times.sort_by(f64::total_cmp);
            let (expected, median, worst) =
                (if is_named { "one" } else { "none" }, times[RAYS / 2], times[RAYS - 1]);
            println!("{name}, {expected} expected: median {median:.3} ms, worst {worst:.3} ms");
        }
    }

    let (recorder, filter) = (Recorder::new(8 << 20), Filter::new());
    let rays = (0..100_000).map(|_| Ray::new(point(70.0), point(1.0))).collect::<Result<Vec<_>, _>>()?;
    let plain = least_nanoseconds(rays.len(), |index| _ = black_box(whole.cast(&rays[index], &filter)));
    let recorded =
        least_nanoseconds(rays.len(), |index| _ = black_box(recorder.cast(&whole, &rays[index], &filter)));
    println!(
        "a ray: {plain:.0} ns, and {recorded:.0} ns recorded; 8 MiB hold {}",
        recorder.capture().numbers().count()
    );

    let mut places: Vec<_> =
        balls.iter().filter_map(|&id| crowd.get(id)).map(|it| it.transform().translation()).collect();
    for is_recorded in [false, true] {
        let each = least_nanoseconds(balls.len(), |index| {
            places[index].x += 0.001;
            _ = crowd.set_transform(balls[index], Transform::from_translation(places[index]));
            if is_recorded && index == 0 {
                recorder.cast(&crowd, &rays[0], &filter);
            }
        });
        println!("a move{}: {each:.1} ns", if is_recorded { ", recorded" } else { "" });
    }
    Ok(())
}
