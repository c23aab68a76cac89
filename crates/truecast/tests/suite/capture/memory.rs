//! The memory that a recorder holds, as measured by the allocator, and the size of its files.

use truecast::capture::Recorder;
use truecast::{Filter, Object, Panel, Scene, Transform, Vec3, Widget};

use super::{ids, replayed};
use crate::support::{placed, ray, scene_of, soups};

fn record_a_ray(recorder: &Recorder, scene: &Scene) {
    recorder.cast(scene, &ray([0.1, 0.2, -9.0], Vec3::Z), &Filter::new().predicate(&|hit| hit.point.z > 0.0));
}

#[test]
fn the_history_stays_within_its_budget_while_a_mesh_deforms() {
    const BUDGET: usize = 400_000;
    let soup = soups::octahedron(2);
    let mut scene = scene_of([Object::new("jelly", soups::mesh(&soup))]);
    let (id, recorder) = (ids(&scene)[0], Recorder::new(BUDGET));
    for deforms_every in [1, 10_000] {
        let held = allocation_counter::measure(|| {
            for frame in 1..2000 {
                let stretch = 1.0 + f64::from(frame) / 1e4;
                if frame % deforms_every == 0 {
                    scene
                        .set_vertices(id, soups::vertices(&soups::mapped(&soup, |it| it * stretch)))
                        .unwrap();
                }
                scene.set_transform(id, Transform::from_scale(Vec3::splat(stretch))).unwrap();
                record_a_ray(&recorder, &scene);
                assert!(recorder.history_bytes() <= BUDGET);
            }
        });
        assert!(held.bytes_current < (BUDGET + scene.memory_bytes()) as i64, "{held:?}");
        assert!(recorder.history_bytes() > BUDGET / 2);
        assert!(replayed(&recorder.capture()).len() > 10);
    }
}

#[test]
fn the_history_stays_within_its_budget_while_a_list_scrolls() {
    const BUDGET: usize = 400_000;
    let list = |scrolled: f64| {
        let row = |row| Widget::new("row", [0.0, 20.0 * f64::from(row) - scrolled], [100.0, 20.0]).unwrap();
        Panel::new([1.0, 1.0], [100.0, 100.0]).unwrap().with_widgets((0..200).map(row))
    };
    let mut scene = scene_of([Object::new("list", list(0.0))]);
    let (id, recorder) = (ids(&scene)[0], Recorder::new(BUDGET));
    let held = allocation_counter::measure(|| {
        for frame in 1..500 {
            scene.set_shape(id, list(frame.into())).unwrap();
            record_a_ray(&recorder, &scene);
        }
    });
    assert!((BUDGET / 2..BUDGET * 11 / 10).contains(&(held.bytes_current as usize)), "{held:?}");
}

#[test]
fn a_shared_mesh_is_stored_once_and_a_move_stores_only_what_moved() {
    let mesh = soups::mesh(&soups::octahedron(4));
    let mesh_bytes = 12 * (mesh.vertex_count() + mesh.triangles().len());
    let mut scene = scene_of(
        (0..200).map(|x| placed(mesh.clone(), Transform::from_translation([f64::from(x), 0.0, 0.0]))),
    );
    let (id, recorder) = (ids(&scene)[7], Recorder::new(1 << 30));
    record_a_ray(&recorder, &scene);
    let start = recorder.capture().to_bytes().len();
    assert!(start < mesh_bytes + 200 * 200, "{start}");
    for frame in 0..100 {
        scene.set_transform(id, Transform::from_translation([0.0, f64::from(frame), 0.0])).unwrap();
        // A program that uses a new clone of its scene in each frame must not record any more than this.
        scene = scene.clone();
        record_a_ray(&recorder, &scene);
    }
    let growth = recorder.capture().to_bytes().len() - start;
    assert!(
        growth < 100 * 800 && recorder.history_bytes() < 100 * 1500,
        "{growth}, {}",
        recorder.history_bytes()
    );
}
