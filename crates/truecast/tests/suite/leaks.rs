//! Watertightness: no ray from inside a closed mesh gets out without a hit. The tests on the reference data
//! check the same on a real scan.

use truecast::{CrossingKind, Filter, Keep, Ray, Scene, Transform, Vec3};

use crate::support::soups::{self, QUALITIES};
use crate::support::{
    Rng, all, first, for_seeds, merged_scene_of, placed, ray, rays, rounded_to_f32, scene_of,
};

/// A bumpy sphere that is split into `pieces` objects, and pairs of a point inside it and a target on its
/// surface.
fn closed_scene(rng: &mut Rng, pieces: usize, pairs: usize) -> (Scene, Vec<(Vec3, Vec3)>) {
    let (scale, offset) = rng.pick(&[(1.0, 0.0), (1.0, 1e6), (1e-4, 0.0), (1e12, 0.0)]);
    let place = |point: Vec3| point * scale + Vec3::splat(offset);
    let is_f32 = offset == 0.0 && rng.one_in(2);
    let soup = soups::mapped(&soups::bumpy_sphere(rng, 3), |at| {
        if is_f32 { rounded_to_f32(place(at)) } else { place(at) }
    });
    let transform = if rng.one_in(2) { rng.transform(100.0 * scale) } else { Transform::IDENTITY };
    let objects = soup.chunks(soup.len().div_ceil(pieces));
    let objects: Vec<_> = objects
        .map(|piece| placed(soups::mesh(piece).with_quality(rng.pick(&QUALITIES)), transform))
        .collect();
    let scene = if rng.one_in(2) { scene_of(objects) } else { merged_scene_of(objects) };
    let pair = |_| (transform.point(place(rng.point(1.0))), transform.point(rays::target(rng, &soup)));
    (scene, (0..pairs).map(pair).collect())
}

#[test]
fn rays_from_inside_at_corners_and_edges_all_hit() {
    for_seeds(8, |rng| {
        let pieces = rng.pick(&[1, 3]);
        let (scene, pairs) = closed_scene(rng, pieces, 1000);
        let (rays, mut hits): (Vec<_>, _) =
            (pairs.iter().map(|&(from, to)| ray(from, to - from)).collect(), vec![]);
        scene.cast_batch(&rays, &Filter::new(), &mut hits);
        for (ray, hit) in rays.iter().zip(hits) {
            assert!(
                hit.is_some() && first(&scene, ray).is_some() && scene.cast_any(ray, &Filter::new()),
                "{ray:?}"
            );
        }
    });
}

#[test]
fn exits_and_entries_alternate() {
    for_seeds(8, |rng| {
        let (scene, pairs) = closed_scene(rng, 1, 300);
        for (from, to) in pairs {
            let crossings = all(&scene, &ray(from, to - from), &Filter::new(), Keep::new());
            let kinds: Vec<_> =
                crossings.iter().map(|it| it.kind).filter(|&it| it != CrossingKind::Touch).collect();
            let expected = [CrossingKind::Exit, CrossingKind::Enter].into_iter().cycle();
            assert!(expected.take(kinds.len() | 1).eq(kinds), "{from} to {to}: {crossings:?}");
        }
    });
}

#[test]
fn a_chain_of_short_segments_is_stopped() {
    for_seeds(8, |rng| {
        let pieces = rng.pick(&[1, 3]);
        let (scene, pairs) = closed_scene(rng, pieces, 200);
        for (from, to) in pairs {
            // The segments' ends cluster around the surface, as little as a rounding error apart, and one is
            // at the target.
            let step = (to - from) * rng.pick(&[0.1, 1e-6, 1e-12, 1e-15]);
            let ends = [from, to - step * 2.0, to - step, to, to + step, to + (to - from) * 30.0];
            let segments = ends.windows(2).filter(|segment| segment[0] != segment[1]);
            let segments: Vec<_> =
                segments.map(|segment| Ray::segment(segment[0], segment[1]).unwrap()).collect();
            assert!(segments.iter().any(|segment| first(&scene, segment).is_some()), "{ends:?}");
            assert!(segments.iter().any(|segment| scene.cast_any(segment, &Filter::new())), "{ends:?}");
        }
    });
}
