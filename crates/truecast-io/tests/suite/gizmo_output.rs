//! Gizmos in pictures and in glTF, and scenes written back to files.

use serde_json::{Value, json};
use truecast::gizmo::{Color, Gizmos};
use truecast::{Filter, Object, Ray, Scene, Shape, Transform, Vec3};
use truecast_io::Picture;
use truecast_io::render::{RenderOptions, Show, illustrate, render};

fn scene_of(object: Object) -> Scene {
    let mut scene = Scene::new();
    scene.add(object).unwrap();
    scene
}

fn pixels_of(picture: &Picture, color: Color) -> Vec<[u32; 2]> {
    let [width, height] = picture.pixels();
    let all = (0..height).flat_map(|row| (0..width).map(move |column| [column, row]));
    all.filter(|&pixel| picture.get(pixel) == Some(color.0)).collect()
}

#[test]
fn a_line_is_drawn_where_the_camera_sees_it_and_is_faint_where_hidden() {
    let scene = scene_of(Object::new("ball", Shape::sphere(1.0).unwrap()));
    let options =
        RenderOptions::new().show(Show::Normal).pixels([80, 60]).eye([0.0, 0.0, 6.0]).target(Vec3::ZERO);
    let mut rendering = render(&scene, &Filter::new(), &options).unwrap();
    let seen = rendering.project(rendering.camera.ray([12.0, 47.0]).unwrap().point_at(3.0)).unwrap();
    assert!((seen.x - 12.0).abs() + (seen.y - 47.0).abs() < 1e-9, "{seen}");

    let before = rendering.picture.clone();
    let mut gizmos = Gizmos::new();
    gizmos.line([-1e9, 0.0, -2.0], [1e9, 0.0, -2.0], Color::QUERY);
    // One starts behind the eye, and the other is all behind it.
    gizmos.line([0.0, -1.0, 50.0], [0.0, -1.0, 2.0], Color::GAP).line(
        [0.0, 0.0, 7.0],
        [1.0, 1.0, 9.0],
        Color::Z,
    );
    rendering.draw(&gizmos, &scene, &Filter::new());
    let [across, under, behind] =
        [Color::QUERY, Color::GAP, Color::Z].map(|it| pixels_of(&rendering.picture, it));
    assert!(
        across.contains(&[0, 30]) && across.contains(&[79, 30]) && across.iter().all(|it| it[1] / 2 >= 14)
    );
    assert!(!across.contains(&[40, 30]) && rendering.picture.get([40, 30]) != before.get([40, 30]));
    assert!(under.contains(&[40, 59]) && under.iter().all(|it| it[1] > 40) && behind.is_empty());
}

#[test]
fn a_gap_is_many_pixels_long_however_small_it_is() {
    for (gap, offset) in [(1e-3, 0.0), (1e-9, 0.0), (1e-4, 1e6)] {
        let place = Transform::from_translation(Vec3::splat(offset));
        let scene = scene_of(Object::new("crate", Shape::cuboid([2.0; 3]).unwrap()).with_transform(place));
        let ray = Ray::new(place.point([1.0 + gap, 0.3, 9.0]), -Vec3::Z).unwrap();
        let why = scene.explain(ray, &Filter::new(), None).unwrap();
        let options = RenderOptions::new().show(Show::Normal).pixels([400, 200]);
        let picture = illustrate(&scene, ray, &Filter::new(), &why, "", &options).unwrap();
        let columns =
            pixels_of(&picture, Color::GAP).into_iter().map(|[column, _]| column).filter(|&it| it > 200);
        let span = columns.clone().max().unwrap() - columns.min().unwrap();
        assert!((20..150).contains(&span), "{gap}: {span}");
    }
}

#[test]
fn any_size_of_picture_can_be_drawn_of_an_empty_scene() {
    let (scene, ray) = (Scene::new(), Ray::new(Vec3::ZERO, Vec3::Y).unwrap());
    let why = scene.explain(ray, &Filter::new(), None).unwrap();
    for pixels in [[1, 1], [3, 70], [90, 2]] {
        let picture =
            illustrate(&scene, ray, &Filter::new(), &why, "日本 a b", &RenderOptions::new().pixels(pixels));
        assert_eq!(picture.unwrap().pixels(), pixels);
    }
}

#[test]
fn gizmos_far_from_the_origin_keep_their_detail_in_gltf() {
    let folder = tempfile::tempdir().unwrap();
    let mut gizmos = Gizmos::new();
    gizmos
        .line([1e8 - 0.25, 0.0, 0.0], [1e8 + 0.25, 0.0, 0.0], Color([255, 0, 0]))
        .point([1e8, 0.0, 0.0], Color::HIT);
    for name in ["lines.gltf", "lines.GLB"] {
        truecast_io::save_gizmos(&gizmos, folder.path().join(name)).unwrap();
        assert!(truecast_io::load(folder.path().join(name)).unwrap().is_empty());
    }
    let file = std::fs::read(folder.path().join("lines.GLB")).unwrap();
    let text_end = 20 + u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    let document: Value = serde_json::from_slice(&file[20..text_end]).unwrap();
    assert_eq!(document["nodes"][0]["translation"], json!([1e8, 0.0, 0.0]));
    assert_eq!(
        [0, 1].map(|it| document["meshes"][0]["primitives"][it]["mode"].clone()),
        [json!(1), json!(0)]
    );
    let floats: Vec<_> =
        file[text_end + 8..].as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect();
    assert_eq!(floats[..9], [-0.25, 0.0, 0.0, 0.25, 0.0, 0.0, 1.0, 0.0, 0.0]);
    assert!(truecast_io::save_gizmos(&gizmos, folder.path().join("lines.obj")).is_err());
}

#[test]
fn a_saved_scene_reads_back_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let mut scene =
        truecast_io::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/scene-v1.toml")).unwrap();
    let skewed = Transform::from_columns([Vec3::X, Vec3::splat(1e-7), Vec3::Z / 3.0], [1e21, 0.1, 0.0]);
    let hull = Shape::hull(vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]).unwrap();
    let odd = Object::new("a \"b\"\\\n\u{7f}é", hull).with_layers(0).with_previous_transform(skewed);
    scene.add(odd).unwrap();

    let path = folder.path().join("copy.toml");
    truecast_io::save_scene_with_comment(&scene, "one\n[[object]]\u{1b}", &path).unwrap();
    let describe =
        |scene: &Scene| scene.iter().map(|it| format!("{it:?}").replace("-0.0", "0.0")).collect::<Vec<_>>();
    assert_eq!(describe(&truecast_io::load(path).unwrap()), describe(&scene));
}
