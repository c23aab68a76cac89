//! Pointer events, their tolerances, and dragging a handle.

use truecast::gizmo::{Color, Gizmos};
use truecast::ui::EventKind::{self, Cancel, Click, Enter, Leave, Press, Release};
use truecast::ui::{Drag, Grip, Pointer, PointerSettings};
use truecast::{Filter, Ray, Scene, Transform, Vec3, Widget};

use super::{menu, panel_at, square};
use crate::support::{Rng, assert_near, assert_near_point, ball_at, first, for_seeds, placed, ray, scene_of};

const AHEAD: [f64; 3] = [0.0, 0.0, -2.0];

fn step<'a>(pointer: &mut Pointer, scene: &'a Scene, ray: Ray, is_down: bool) -> Vec<(EventKind, &'a str)> {
    let events = pointer.update(scene, Some(ray), is_down, &Filter::new());
    events.iter().map(|event| (event.kind, event.target.name(scene).unwrap())).collect()
}

fn hovered(settings: PointerSettings, scene: &Scene, ray: Ray) -> Option<&str> {
    step(&mut Pointer::new(settings), scene, ray, false).first().map(|event| event.1)
}

/// A ray from the origin, at these angles in degrees to the right of and above -Z.
fn tilted(right: f64, up: f64) -> Ray {
    ray(Vec3::ZERO, [libm::tan(right.to_radians()), libm::tan(up.to_radians()), -1.0])
}

fn at_pixel(x: f64, y: f64) -> Ray {
    ray(Vec3::ZERO, menu().local_point([x, y]) + AHEAD.into())
}

#[test]
fn ui_is_tested_from_the_hand_and_not_the_eye() {
    let scene =
        scene_of([("far", 2.0), ("near", 1.0)].map(|(name, z)| panel_at(name, square(0.2), Vec3::Z * z)));
    let (mut hand, mut gaze) = (Pointer::new(PointerSettings::HAND), Pointer::new(PointerSettings::GAZE));
    assert_eq!(
        step(&mut hand, &scene, ray([0.5, -0.5, 0.0], [-0.5, 0.5, 2.0]), true),
        [(Enter, "far"), (Press, "far")]
    );
    assert_eq!(step(&mut gaze, &scene, ray(Vec3::ZERO, Vec3::Z), false), [(Enter, "near")]);
    assert_near(hand.pick().unwrap().hit.distance, 2.1213, 1e-4);
    assert!(Gizmos::new().pointer(&scene, &hand, 1.0).lines().iter().any(|line| line.color == Color::GAP));
}

#[test]
fn a_coplanar_button_always_beats_its_backing() {
    let (query, depths) = (ray(Vec3::ZERO, Vec3::Z), [2_f64.next_down(), 2.0, 2_f64.next_up()]);
    for (z, order) in depths.into_iter().flat_map(|z| [(z, 0), (z, 1)]) {
        let button = panel_at("button", square(0.1), Vec3::Z * z).with_priority(1);
        let mut objects = [button, panel_at("backing", square(1.0), Vec3::Z * 2.0)];
        objects.rotate_left(order);
        let scene = scene_of(objects);
        assert_eq!(hovered(PointerSettings::MOUSE, &scene, query), Some("button"));
        assert_eq!(first(&scene, &query).unwrap().distance, z.min(2.0));
    }
}

#[test]
fn a_press_that_knocks_the_ray_off_still_clicks() {
    let scene = scene_of([panel_at("button", square(0.04), AHEAD)]);
    assert_eq!(first(&scene, &tilted(0.75, 0.0)), None);
    let settings = PointerSettings::MOUSE.with_press_tolerance(1_f64.to_radians()).unwrap();
    for (before, tilt, clicks) in [(0.0, 0.75, true), (0.75, 0.75, true), (0.0, 1.6, false)] {
        let mut pointer = Pointer::new(settings);
        step(&mut pointer, &scene, tilted(before, 0.0), false);
        step(&mut pointer, &scene, tilted(tilt, 0.0), true);
        assert_eq!(step(&mut pointer, &scene, tilted(tilt, 0.0), false).contains(&(Click, "button")), clicks);
    }
}

/// The reference is a brute-force search of pixels around the widget's outline.
#[test]
fn the_press_tolerance_is_an_angle_however_a_panel_is_slanted_sheared_or_far() {
    let mut forgiven = 0;
    for_seeds(200, |rng| {
        let panel = square(1.0).with_widget(Widget::new("slider", [10.0, 48.0], [80.0, 4.0]).unwrap());
        let radius = rng.pick(&[None, None, Some(20.0)]);
        let panel = radius.into_iter().try_fold(panel, truecast::Panel::with_radius).unwrap();
        let transform = Transform::from_translation(Vec3::X * rng.pick(&[0.0, 1e7])) * rng.transform(1.0);
        let eye = transform.point(Vec3::new(rng.between(-2.0, 2.0), 2.0, rng.between(0.2, 2.0)));
        let to = |x, y| transform.point(panel.local_point([x, y])) - eye;
        let (direction, filter) = (to(rng.between(0.0, 100.0), 50.0) + rng.point(0.1), Filter::new());
        let outline = (0..=400).map(|it| f64::from(it) / 400.0).flat_map(|share| {
            let (x, y) = (10.0 + 80.0 * share, 48.0 + 4.0 * share);
            [to(x, 48.0), to(x, 52.0), to(10.0, y), to(90.0, y)]
        });
        let angles = outline.map(|it| libm::atan2(it.cross(direction).length(), it.dot(direction)));
        let (least, scene) =
            (angles.fold(f64::INFINITY, f64::min), scene_of([placed(panel.clone(), transform)]));
        let [wide, narrow] = [1.01, 0.9].map(|share| {
            let mut pointer =
                Pointer::new(PointerSettings::MOUSE.with_press_tolerance(least * share).unwrap());
            pointer.update(&scene, Some(ray(eye, direction)), true, &filter);
            pointer.pressed().is_some_and(|target| target.widget.is_some())
        });
        let is_on =
            first(&scene, &ray(eye, direction)).and_then(|hit| scene.panel_hit(&hit)?.widget).is_some();
        // At smaller angles, the spacing of the reference's pixels and the chords of a curved edge are too
        // coarse.
        assert!(
            (wide || least < 0.001) && (narrow == is_on || least < 0.005),
            "{least} from {radius:?}: {wide}, {narrow}"
        );
        forgiven += usize::from(!is_on);
    });
    assert!(forgiven > 100);
}

#[test]
fn a_press_is_drawn_to_a_button_that_floats_over_a_panel_but_not_to_one_beside_it() {
    for (other, size, expected) in [([0.0, 0.0, -2.01], 1.0, "button"), ([0.04, 0.0, -2.0], 0.04, "other")] {
        let scene =
            scene_of([panel_at("other", square(size), other), panel_at("button", square(0.04), AHEAD)]);
        let events = step(&mut Pointer::new(PointerSettings::HAND), &scene, tilted(0.75, 0.0), true);
        assert_eq!(events, [(Enter, expected), (Press, expected)]);
    }
}

#[test]
fn a_press_follows_a_widget_that_moves_and_never_clicks_one_that_takes_its_number() {
    for (name, expected) in [("Open", [Release, Click].as_slice()), ("Delete", &[Cancel])] {
        let (mut scene, query) = (scene_of([panel_at("menu", menu(), AHEAD)]), at_pixel(600.0, 100.0));
        let mut pointer = Pointer::new(PointerSettings::MOUSE);
        step(&mut pointer, &scene, query, true);
        let changed = menu().with_widgets(Widget::new(name, [560.0, 90.0], [100.0, 40.0]));
        scene.set_shape(scene.find("menu").unwrap(), changed).unwrap();
        assert!(step(&mut pointer, &scene, query, false).iter().map(|event| &event.0).eq(expected));
    }
}

/// Aims near the edge of a 2 cm button at 2 m, with a tremor of up to 0.25 degrees each way, and presses 20 times.
/// The trigger knocks the ray 0.75 degrees aside. Returns the clicks, and how often the button was entered or left.
fn trembling(rng: &mut Rng, settings: PointerSettings) -> [usize; 2] {
    let button = |name, x| Widget::new(name, [x, 49.0], [2.0, 2.0]).unwrap();
    let panel = square(1.0).with_widget(button("button", 49.0)).with_widget(button("other", 52.0));
    let (scene, mut pointer) = (scene_of([panel_at("panel", panel, AHEAD)]), Pointer::new(settings));
    let mut events = step(&mut pointer, &scene, tilted(0.0, 0.0), false);
    for frame in (0..20).flat_map(|_| 0..30) {
        let knock = if (15..=25).contains(&frame) { 0.75 } else { 0.0 };
        let aim = tilted(0.2 + rng.between(-0.25, 0.25), rng.between(-0.25, 0.25) - knock);
        events.extend(step(&mut pointer, &scene, aim, (15..25).contains(&frame)));
    }
    let count = |kind| events.iter().filter(|&&event| event == (kind, "button")).count();
    [count(Click), count(Enter) + count(Leave)]
}

#[test]
fn a_trembling_hand_clicks_a_small_button_every_time_without_flicker() {
    for_seeds(20, |rng| assert_eq!(trembling(rng, PointerSettings::HAND), [20, 1]));
    let [clicks, crossings] = trembling(&mut Rng::new(0), PointerSettings::MOUSE);
    assert!(clicks == 0 && crossings > 100, "unforgiven: {clicks} clicks, {crossings} crossings");
}

#[test]
fn the_outline_of_a_blocker_has_hysteresis_too() {
    let scene = scene_of([panel_at("menu", menu(), AHEAD), ball_at([0.1, 0.0, -1.0], 0.1)]);
    let mut pointer = Pointer::new(PointerSettings::HAND);
    let events =
        [-0.1, 0.1, -0.1, 0.1, 0.6].map(|right| step(&mut pointer, &scene, tilted(right, 0.0), false));
    assert_eq!(events.map(|events| events.len()), [1, 0, 0, 0, 1]);
}

#[test]
fn a_drag_is_captured_off_the_panel_and_ends_once() {
    for panel in [menu(), menu().with_radius(2.0).unwrap()] {
        let toward = |x| ray(Vec3::ZERO, panel.local_point([x, 100.0]) + AHEAD.into());
        let mut scene = scene_of([panel_at("menu", panel.clone(), AHEAD)]);
        let (mut pointer, filter) = (Pointer::new(PointerSettings::MOUSE), Filter::new());
        assert_eq!(step(&mut pointer, &scene, toward(600.0), true), [(Enter, "Open"), (Press, "Open")]);
        assert_eq!(step(&mut pointer, &scene, toward(601.0), true), []);
        assert_eq!(
            step(&mut pointer, &scene, toward(700.0), true),
            [(Leave, "Open"), (EventKind::Drag, "Open")]
        );
        let event = pointer.update(&scene, Some(toward(1000.0)), true, &filter)[0];
        assert_near(
            (event.pixel - [1000.0, 100.0].into()).length() + (event.delta.x - 300.0).abs(),
            0.0,
            0.01,
        );
        assert_eq!(step(&mut pointer, &scene, toward(1000.0), false), [(Release, "Open")]);

        step(&mut pointer, &scene, toward(700.0), true);
        let lost: Vec<_> = pointer.update(&scene, None, true, &filter).iter().map(|it| it.kind).collect();
        assert_eq!(lost, [Cancel, Leave]);
        assert_eq!(step(&mut pointer, &scene, toward(700.0), false), [(Enter, "Save")]);
        step(&mut pointer, &scene, toward(700.0), true);
        scene.set_enabled(scene.find("menu").unwrap(), false).unwrap();
        assert_eq!(step(&mut pointer, &scene, toward(700.0), false), [(Cancel, "Save"), (Leave, "Save")]);
    }
}

#[test]
fn a_release_is_where_the_ray_is_even_without_a_drag() {
    let (scene, mut pointer) =
        (scene_of([panel_at("menu", menu(), AHEAD)]), Pointer::new(PointerSettings::HAND));
    step(&mut pointer, &scene, at_pixel(600.0, 100.0), true);
    let events = pointer.update(&scene, Some(at_pixel(605.0, 100.0)), false, &Filter::new());
    let seen: Vec<_> =
        events.iter().map(|event| (event.kind, event.pixel.x.round(), event.dragged)).collect();
    assert_eq!(seen, [(Release, 605.0, false), (Click, 605.0, false)]);
}

#[test]
fn reach_geometry_and_sides_limit_a_pointer_but_not_on_an_overlay() {
    let (hand, query) = (PointerSettings::HAND, at_pixel(400.0, 150.0));
    let mut scene = scene_of([panel_at("menu", menu().with_one_sided(true), AHEAD).with_layers(2)]);
    assert_eq!(
        [1.9, 2.0].map(|it| hovered(hand.with_reach(it).unwrap(), &scene, query)),
        [None, Some("menu")]
    );
    assert_eq!(hovered(hand, &scene, ray([0.0, 0.0, -3.0], Vec3::Z)), None);
    scene.add(ball_at([0.0, 0.0, -1.0], 0.4)).unwrap();
    assert_eq!(step(&mut Pointer::new(hand), &scene, at_pixel(600.0, 100.0), true), []);
    assert_eq!(hovered(hand.with_overlay_layers(2), &scene, query), Some("menu"));
}

#[test]
fn a_grazing_drag_neither_runs_away_nor_reverses() {
    for drag in [Drag::along_axis(Vec3::ZERO, Vec3::Z), Drag::on_plane(Vec3::ZERO, Vec3::Y)] {
        let mut drag = drag.unwrap();
        assert!(drag.with_least_angle(1.5).is_ok() && drag.with_least_angle(2.0).is_err());
        let mut relative = drag.with_relative(true);
        let lost = [1e-9, 0.0, -0.01, -1.0].map(|slope| (slope, 100.0, Grip::Lost));
        for (slope, distance, grip) in
            [(0.1, 10.0, Grip::Firm), (0.01, 100.0, Grip::IllConditioned)].into_iter().chain(lost)
        {
            let query = ray(Vec3::Y, [0.0, -slope, 1.0]);
            let place = drag.update(&query);
            assert_near(place.distance, distance, 1e-9);
            assert_eq!(place.grip, grip);
            assert_near(Gizmos::new().drag(&drag, 1.0).bounds().max.z, distance, 1e-9);
            assert_near_point(relative.update(&query).point, Vec3::Z * (distance - 10.0), 1e-9);
        }
    }
}
