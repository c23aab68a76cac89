//! Properties of every explanation, checked on random scenes.

use truecast::{Cull, Geometry, Reason, Shape, Transform, Vec3};

use super::Setup;
use crate::support::{Rng, assert_near, for_seeds, scenes};

fn any_setup(rng: &mut Rng) -> Setup {
    let mut setup = Setup::new(scenes::any(rng, 40).0);
    let movers = [Shape::sphere(0.2), Shape::capsule(0.1, 0.6), Shape::cuboid([0.2, 0.3, 0.4])];
    setup.mover = rng.one_in(3).then(|| rng.pick(&movers).unwrap());
    (setup.from, setup.direction) = match rng.one_in(4) {
        true => (rng.lattice_point(3), rng.lattice_direction(2)),
        false => (rng.point(5.0), rng.point(1.0)),
    };
    setup.range.1 = rng.pick(&[f64::INFINITY, 1.0, 5.0]);
    (setup.cull, setup.layers) = (rng.pick(&[Cull::None, Cull::Back]), rng.pick(&[1, 3, 3]));
    setup.channel = rng.one_in(4).then(scenes::channel);
    (setup.simple, setup.solid) = (rng.one_in(3), rng.one_in(5));
    let mut any_id = || setup.id(rng.below(setup.scene.len()));
    let (ignored, rejected) = (any_id(), any_id());
    setup.ignored.extend(rng.one_in(5).then_some(ignored));
    setup.rejected = rng.one_in(5).then_some(rejected);
    setup
}

#[test]
fn the_reported_hit_is_that_of_the_query() {
    for_seeds(300, |rng| {
        let mut setup = any_setup(rng);
        let id = setup.id(rng.below(setup.scene.len()));
        if rng.one_in(3) {
            setup.scene.set_transform(id, rng.transform(2.0)).unwrap();
        }
        for expected in [None, Some(id)] {
            let (why, hit) = (setup.explain(expected), setup.hit());
            let hits = why.findings.iter().filter(|finding| finding.reason == Reason::Hit);
            assert_eq!((why.hit, hits.map(|finding| finding.object).collect()), (hit, Vec::from_iter(hit)));
            assert!(expected.or(hit).is_none_or(|first| why.findings[0].object == first), "{why}");
            assert!(why.findings.iter().all(|finding| finding.by.is_none_or(f64::is_finite)), "{why}");
            assert!(!why.to_string().contains("NaN"), "{why}");
        }
    });
}

#[test]
fn the_remedies_together_make_any_query_hit_any_object() {
    let mut remedied = 0;
    for_seeds(500, |rng| {
        let mut setup = any_setup(rng);
        let id = setup.id(rng.below(setup.scene.len()));
        let findings = setup.findings_on(id);
        if setup.hit() == Some(id)
            || findings.iter().any(|finding| finding.remedy == Some(truecast::Remedy::GiveSize))
        {
            return;
        }
        let mesh = setup.scene.get(id).unwrap().shape().as_mesh();
        let is_needle = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).length() < 1e-12;
        if findings
            .iter()
            .any(|it| it.remedy.is_none() && is_needle(mesh.unwrap().corners(it.triangle.unwrap() as usize)))
        {
            return;
        }
        // The remedies of these reasons are alternatives, which the other remedies do not build on.
        let others = [Reason::Hole, Reason::WrongSpace, Reason::ColliderMismatch];
        let mut steps: Vec<_> = findings.iter().filter(|finding| !others.contains(&finding.reason)).collect();
        if steps.iter().any(|finding| finding.reason == Reason::NearMiss) {
            steps.pop_if(|last| last.reason == Reason::Behind);
        }
        // Starting inside is an alternative too, unless the query never meets the object's surface.
        if let Some(place) = steps.iter().position(|finding| finding.reason == Reason::StartedInside)
            && steps[place + 1..].iter().any(|finding| finding.reason != Reason::Blocked)
        {
            steps.remove(place);
        }
        steps.into_iter().for_each(|finding| setup.apply(finding));
        assert_eq!(setup.hit(), Some(id), "{findings:#?}");
        remedied += 1;
    });
    assert!(remedied > 300);
}

/// The reference is the distance between two shapes, with the whole path as one box or one thin capsule.
#[test]
fn a_near_miss_is_the_least_gap() {
    const LENGTH: f64 = 64.0;
    let mut compared = 0;
    for_seeds(200, |rng| {
        let (from, radius) = (rng.point(5.0) - Vec3::Y * 8.0, 1.0 / 1024.0);
        let movers = [None, Shape::sphere(radius).ok(), Shape::cuboid([0.2, 0.3, 0.4]).ok()];
        let (kind, scene) = (rng.below(3), scenes::any(rng, 200).0);
        let setup = Setup { from, direction: Vec3::Y, mover: movers[kind].clone(), ..Setup::new(scene) };
        let id = setup.id(rng.below(setup.scene.len()));
        let (object, findings) = (setup.scene.get(id).unwrap(), setup.findings_on(id));
        let Some(miss) = findings.iter().find(|finding| finding.reason == Reason::NearMiss) else { return };
        if findings.iter().any(|finding| finding.reason == Reason::Behind)
            || matches!(object.shape().geometry(), Geometry::Plane)
        {
            return;
        }
        let path = match kind {
            2 => Shape::cuboid([0.2, 0.3 + LENGTH, 0.4]),
            _ => Shape::capsule(radius, LENGTH + 2.0 * radius),
        };
        let middle = Transform::from_translation(from + Vec3::Y * (LENGTH / 2.0));
        let apart = path.unwrap().separation(&middle, object.shape(), object.transform()).unwrap().unwrap();
        assert_near(miss.by.unwrap(), apart.distance + if kind == 0 { radius } else { 0.0 }, 1e-6);
        assert_near((miss.on_object.unwrap() - miss.on_query.unwrap()).length(), miss.by.unwrap(), 1e-6);
        compared += 1;
    });
    assert!(compared > 100);
}
