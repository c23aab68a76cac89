//! Four million rays from inside a real scan, aimed at its corners and edges. None may get out.

use rayon::prelude::*;
use truecast::{CrossingKind, Filter, Geometry, HitList, Mesh, Object, Quat, Ray, Scene, Transform, Vec3};

const ROUNDS: usize = 40;
const RAYS_A_ROUND: usize = 100_000;

pub(super) fn hammer() -> Mesh {
    let scene = truecast_io::load(super::folder().join("meshes/hammer.obj")).unwrap();
    assert_eq!(scene.len(), 1);
    let Geometry::Mesh(mesh) = scene.iter().next().unwrap().1.shape().geometry() else {
        panic!("not a mesh")
    };
    mesh.clone()
}

/// Tests a point by its winding number, as a sum of solid angles (Van Oosterom and Strackee, 1983). This is
/// independent of the ray casts under test.
pub(super) fn is_inside(mesh: &Mesh, point: Vec3) -> bool {
    let half_angle = |triangle| {
        let [a, b, c] = mesh.corners(triangle).map(|corner| (corner - point).try_normalize().unwrap());
        a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    let turns = (0..mesh.triangles().len()).map(half_angle).sum::<f64>() / std::f64::consts::TAU;
    (turns - 1.0).abs() < 1e-6
}

pub(super) fn point_inside(mesh: &Mesh, random: &mut fastrand::Rng) -> Vec3 {
    let (low, size) = (mesh.bounds().min, mesh.bounds().size());
    let any = || Vec3::from([0, 1, 2].map(|axis| low[axis] + size[axis] * random.f64()));
    std::iter::repeat_with(any).find(|&point| is_inside(mesh, point)).unwrap()
}

pub(super) fn corner_or_edge_point(mesh: &Mesh, random: &mut fastrand::Rng) -> Vec3 {
    let (corners, corner) = (mesh.corners(random.usize(..mesh.triangles().len())), random.usize(..3));
    let share = [0.0, 0.0, 0.5, random.f64()][random.usize(..4)];
    corners[corner] + (corners[(corner + 1) % 3] - corners[corner]) * share
}

/// Whether the ray's crossings alternate between exit and entry, starting and ending with an exit.
fn alternates(scene: &Scene, ray: &Ray, list: &mut HitList) -> bool {
    scene.cast_all(ray, &Filter::new(), list);
    let kinds = || list.iter().map(|crossing| crossing.kind).filter(|&kind| kind != CrossingKind::Touch);
    [CrossingKind::Exit, CrossingKind::Enter].into_iter().cycle().take(kinds().count() | 1).eq(kinds())
}

/// Whether a polyline from `from` to outside the mesh, with vertices at and very near `to`, hits something.
fn chain_is_stopped(scene: &Scene, from: Vec3, to: Vec3, reach: f64) -> bool {
    let step = (to - from).try_normalize().unwrap() * reach;
    let around = [-1e-6, -1e-12, -1e-16, 0.0, 1e-16, 1e-12, 1e-6, 1.0].map(|share| to + step * share);
    let starts = std::iter::once(from).chain(around);
    let mut links = starts.zip(around).filter(|(start, end)| start != end);
    links.any(|(start, end)| scene.cast_any(&Ray::segment(start, end).unwrap(), &Filter::new()))
}

fn assert_watertight(mesh: Mesh, transform: Transform) {
    let (mut scene, filter, random) = (Scene::new(), Filter::new(), &mut fastrand::Rng::with_seed(1));
    scene.add(Object::new("hammer", mesh.clone()).with_transform(transform)).unwrap();
    let reach = mesh.bounds().size().length() * transform.columns().iter().map(|it| it.length()).sum::<f64>();
    let (mut leaks, mut wrong_counts, mut broken_chains, mut hits) = (0, 0, 0, Vec::new());
    for _ in 0..ROUNDS {
        let from = transform.point(point_inside(&mesh, random));
        let targets: Vec<_> =
            (0..RAYS_A_ROUND).map(|_| transform.point(corner_or_edge_point(&mesh, random))).collect();
        let rays: Vec<_> = targets.iter().map(|&to| Ray::new(from, to - from).unwrap()).collect();
        scene.cast_batch(&rays, &filter, &mut hits);
        rays.par_iter()
            .zip(&hits)
            .for_each(|(ray, &hit)| assert_eq!(scene.cast(ray, &filter), hit, "{ray:?}"));
        leaks += hits.iter().filter(|hit| hit.is_none()).count();
        let results = rays.par_iter().map_init(HitList::new, |list, ray| alternates(&scene, ray, list));
        wrong_counts += results.filter(|&is_right| !is_right).count();
        let chains = targets[..RAYS_A_ROUND / 10].par_iter();
        broken_chains += chains.filter(|&&to| !chain_is_stopped(&scene, from, to, reach)).count();
    }
    assert_eq!((leaks, wrong_counts, broken_chains), (0, 0, 0), "leaks, wrong counts and broken chains");
}

fn hammer_with(change: impl Fn(Vec3) -> Vec3) -> Mesh {
    let mesh = hammer();
    let vertices: Vec<_> = (0..mesh.vertex_count()).map(|at| change(mesh.vertex(at)).to_array()).collect();
    Mesh::new(vertices, mesh.triangles().to_vec()).unwrap()
}

#[test]
#[ignore = "needs the reference data"]
fn as_it_is() {
    assert_watertight(hammer(), Transform::IDENTITY);
}

#[test]
#[ignore = "needs the reference data"]
fn moved_by_a_million() {
    assert_watertight(hammer_with(|vertex| vertex + Vec3::splat(1e6)), Transform::IDENTITY);
}

#[test]
#[ignore = "needs the reference data"]
fn ten_thousand_times_smaller() {
    assert_watertight(hammer_with(|vertex| vertex * 1e-4), Transform::IDENTITY);
}

#[test]
#[ignore = "needs the reference data"]
fn turned_and_stretched() {
    let turn = Quat::from_axis_angle([1.0, 2.0, 3.0], 0.7).unwrap();
    assert_watertight(hammer(), Transform::from_parts([10.0, -20.0, 30.0], turn, [3.0, 0.2, 1.7]));
}
