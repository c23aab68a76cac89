//! Panels and widgets in casts, explanations and captures.

use truecast::capture::{Capture, Recorder};
use truecast::gizmo::{Color, Gizmos};
use truecast::{Cull, Filter, Keep, Object, Panel, Reason, Remedy, Shape, Transform, Vec3, Widget};

use super::cameras::{any_camera, any_pixel};
use super::{menu, panel_at};
use crate::support::{
    all, assert_near, assert_near_point, first, for_seeds, merged_scene_of, placed, ray, scene_of,
    scene_of_shape,
};

#[test]
fn the_pixel_is_right_on_a_turned_panel() {
    let axes = [Vec3::new(0.8, 0.0, -0.6), Vec3::Y, Vec3::new(0.6, 0.0, 0.8)];
    let scene = scene_of([placed(menu(), Transform::from_columns(axes, [1.0, 1.0, -2.0]))]);
    let hit = first(&scene, &ray([1.4, 1.1, 0.0], -Vec3::Z)).unwrap();
    let place = scene.panel_hit(&hit).unwrap();
    assert_near(hit.distance, 2.3, 1e-12);
    assert_near((place.pixel - [650.0, 100.0].into()).length(), 0.0, 1e-9);
    assert_near((place.uv - [0.8125, 1.0 / 3.0].into()).length(), 0.0, 1e-12);
    assert_near_point(place.local, [0.5, 0.1, 0.0], 1e-12);
    assert_eq!((place.widget, scene.uv(&hit)), (Some(0), Some(place.uv)));
}

#[test]
fn a_pixel_of_any_panel_round_trips_through_a_ray() {
    for_seeds(150, |rng| {
        let radius = rng.pick(&[None, Some(0.3), Some(2.0), Some(-1.0), Some(1e9)]);
        let (panel, transform) =
            (radius.into_iter().try_fold(menu(), Panel::with_radius).unwrap(), rng.transform(9.0));
        let scene = scene_of([placed(panel.clone(), transform)]);
        for _ in 0..8 {
            let pixel = any_pixel(rng, [800.0, 300.0]);
            let local = panel.local_point(pixel);
            let angle = radius.map_or(0.0, |radius| (pixel.x - 400.0) * 0.002 / radius);
            let (sine, cosine) = libm::sincos(angle);
            if let Some(radius) = radius {
                assert_near_point(local, [radius * sine, local.y, radius * (1.0 - cosine)], 0.002 * 1e-3);
            }
            let out = (Vec3::new(-sine, 0.0, cosine) * 0.2 + rng.point(0.05)) * rng.pick(&[1.0, -1.0]);
            let hit = first(&scene, &ray(transform.point(local + out), transform.vector(-out))).unwrap();
            assert_near((scene.panel_hit(&hit).unwrap().pixel - pixel).length(), 0.0, 1e-8);
            assert_eq!(scene.panel_hit_at(hit.object, hit.point), scene.panel_hit(&hit));
            let normal = scene.smooth_normal(&hit).unwrap_or(hit.normal);
            assert_near(normal.dot(transform.vector([cosine, 0.0, sine])), 0.0, 1e-6);
        }
    });
}

#[test]
fn every_kind_of_cast_passes_through_the_back_of_a_one_sided_panel() {
    for_seeds(60, |rng| {
        let radius = rng.pick(&[None, Some(0.3), Some(-0.3)]);
        let panel = radius.into_iter().try_fold(menu(), Panel::with_radius).unwrap();
        let (moved, copies) = (rng.transform(0.2), rng.pick(&[1, 2]));
        let transform = rng.pick(&[moved, Transform::IDENTITY]);
        let shapes = [false, true].map(|it| Shape::from(panel.clone().with_one_sided(it)));
        let [both, one] = shapes.clone().map(|shape| merged_scene_of(vec![placed(shape, transform); copies]));
        let eye = rng.point(2.0);
        let rays: Vec<_> = (0..64).map(|_| ray(eye, rng.point(0.4) - eye)).collect();
        let (filter, culled, mut hits, mut verdicts) =
            (Filter::new(), Filter::new().cull(Cull::Back), vec![], vec![]);
        one.cast_batch(&rays, &filter, &mut hits);
        one.cast_any_batch(&rays, &filter, &mut verdicts);
        for ((ray, hit), verdict) in rays.iter().zip(hits).zip(verdicts) {
            let expected = both.cast(ray, &culled);
            assert_eq!([hit, first(&one, ray)], [expected; 2]);
            assert_eq!([verdict, one.cast_any(ray, &filter)], [expected.is_some(); 2]);
            assert_eq!(all(&one, ray, &filter, Keep::new()), all(&both, ray, &culled, Keep::new()));
            assert_eq!(
                shapes[1].cast(ray, &transform).unwrap().map(|it| it.point),
                expected.map(|it| it.point)
            );
        }
    });
}

#[test]
fn an_explanation_says_that_a_one_sided_panel_is_met_from_behind() {
    for panel in [menu(), menu().with_radius(2.0).unwrap()] {
        let query = ray(panel.local_point([700.0, 100.0]) - Vec3::Z, Vec3::Z);
        let scene = scene_of_shape(panel.with_one_sided(true));
        let remedies = |query, filter| {
            let why = scene.explain(query, &filter, None).unwrap();
            assert!(why.hit.is_none() && why.findings[0].reason == Reason::BackFace, "{why}");
            assert!(why.to_string().contains("on \"Save\""));
            why.findings.into_iter().map(|finding| finding.remedy.unwrap()).collect::<Vec<_>>()
        };
        assert_eq!(remedies(query, Filter::new()), [Remedy::MakeTwoSided]);
        let more = remedies(query.with_max(0.5).unwrap(), Filter::new().cull(Cull::Back));
        assert!(
            matches!(more[..], [Remedy::MakeTwoSided, Remedy::StopCulling, Remedy::RaiseMax(_)]),
            "{more:?}"
        );
    }
}

#[test]
fn an_overlay_matches_the_screen_of_any_camera() {
    for_seeds(300, |rng| {
        let (camera, pixel) = (any_camera(rng), any_pixel(rng, [800.0, 300.0]));
        let scene = scene_of([placed(menu(), menu().overlay(&camera, [-20.0, 30.0], 1.0))]);
        let hit = first(&scene, &camera.ray(pixel + [-20.0, 30.0].into()).unwrap()).unwrap();
        assert_near((scene.panel_hit(&hit).unwrap().pixel - pixel).length(), 0.0, 1e-8);
        assert!(hit.front);
    });
}

#[test]
fn priority_and_then_order_decide_between_widgets() {
    let cover = |priority| Widget::new("cover", [0.0, 0.0], [800.0, 300.0]).unwrap().with_priority(priority);
    assert_eq!([-1, 0].map(|it| menu().with_widget(cover(it)).widget_at([700.0, 80.0])), [Some(1), Some(2)]);
    assert!(menu().with_radius(0.25).is_err() && Widget::new("", [0.0, 0.0], [0.0, 1.0]).is_err());
    let mut gizmos = Gizmos::new();
    assert_eq!(gizmos.wireframe(&menu().into(), &Transform::IDENTITY, Color::HIT).lines().len(), 12);
}

#[test]
fn an_explanation_counts_the_pixels_to_a_widget() {
    let scene = scene_of_shape(menu());
    for (x, y, words) in [
        (550.0, 100.0, "(pixel 550,100, 6 px left of \"Open\")"),
        (700.0, 100.0, "(pixel 700,100, on \"Save\")"),
        (810.0, 125.0, "(pixel 810,125, 54 px right of and 5 px below \"Save\")"),
    ] {
        let query = ray(menu().local_point([x, y]) + Vec3::Z, -Vec3::Z);
        let why = scene.explain(query, &Filter::new(), None).unwrap().to_string();
        assert!(why.contains(words), "{why}");
    }
}

#[test]
fn panels_survive_captures_shrinking_and_welds() {
    for panel in [menu(), menu().with_radius(-2.0).unwrap().with_one_sided(true)] {
        let mut objects = [panel_at("menu", panel.clone(), [0.0, 0.0, -2.0])];
        truecast::weld(&mut objects, 0.1).unwrap();
        let (scene, query, recorder) = (scene_of(objects), ray(Vec3::ZERO, -Vec3::Z), Recorder::new(1 << 20));
        recorder.cast(&scene, &query, &Filter::new());
        let shrunk = scene.shrink(query, &Filter::new(), None).unwrap();
        assert!(shrunk.to_rust_test().unwrap().contains(".with_widget(Widget::new(\"Save\""));
        for capture in [recorder.capture(), shrunk.to_capture()] {
            let capture = Capture::from_bytes(&capture.to_bytes()).unwrap();
            let mut replay = capture.replay();
            let call = replay.next_call().unwrap();
            let object: &Object = call.scene().iter().next().unwrap().1;
            assert_eq!(object.shape().as_panel(), Some(&panel));
            assert!(call.answer().is_identical(call.recorded()));
        }
    }
}
