//! Checks that a mesh's normals follow its vertices when they move.

use truecast::{Mesh, Quat, Transform, Vec3};

use crate::support::{assert_near_point, first, ray, scene_of_shape};

/// Two squares in the plane z = 0, which meet along the Y axis. The right one has its own copies of that edge.
const SHEET: [[f64; 3]; 8] = [
    [-1., 0., 0.],
    [0., 0., 0.],
    [0., 1., 0.],
    [-1., 1., 0.],
    [0., 0., 0.],
    [1., 0., 0.],
    [1., 1., 0.],
    [0., 1., 0.],
];
const UP: [f32; 3] = [0.0, 0.0, 1.0];

fn sheet() -> Mesh {
    Mesh::new(SHEET.to_vec(), vec![[0, 1, 2], [0, 2, 3], [4, 5, 7], [5, 6, 7]]).unwrap()
}

fn moved(place: impl Fn(Vec3) -> Vec3) -> Vec<Vec3> {
    SHEET.iter().map(|&vertex| place(vertex.into())).collect()
}

/// The vertices with the right square folded down by a right angle, so that it faces +X.
fn folded() -> Vec<Vec3> {
    moved(|at| if at.x > 0.0 { Vec3::new(0.0, at.y, -1.0) } else { at })
}

fn corner_normal(mesh: &Mesh, triangle: usize, corner: usize) -> Vec3 {
    let (values, corners) = mesh.normals().unwrap();
    values[corners.unwrap_or(mesh.triangles())[triangle][corner] as usize].into()
}

#[test]
fn a_quad_that_is_turned_has_a_turned_smooth_normal() {
    let mesh = sheet().with_normals(vec![UP; 8], None).unwrap();
    let mut scene = scene_of_shape(mesh.clone());
    let id = scene.iter().next().unwrap().0;
    for (turn, normal) in [(1.0, Vec3::X), (-1.0, -Vec3::X)] {
        scene.set_vertices(id, moved(|at| Vec3::new(0.0, at.y, -turn * at.x))).unwrap();
        let hit = first(&scene, &ray([3.0, 0.3, 0.4], -Vec3::X)).unwrap();
        assert_near_point(scene.smooth_normal(&hit).unwrap(), normal, 1e-7);
    }
    assert_eq!(mesh.normals(), Some((&[UP; 8][..], None)));
}

#[test]
fn authored_normals_keep_their_lean_and_length_under_any_turn_and_scale() {
    let authored: Vec<_> = (0..8u8).map(f32::from).map(|it| [it * 0.3, -it * 0.1, it.min(1.0)]).collect();
    let mut mesh = sheet().with_normals(authored.clone(), None).unwrap();
    for (angle, scale) in [(0.4, 1.0), (3.1, 1e-9), (2.0, 0.0), (-1.0, 1e20), (0.0, 1.0)] {
        let turn = Quat::from_axis_angle([1.0, 2.0, 3.0], angle).unwrap();
        mesh = mesh.with_vertices(moved(|at| (turn * at + Vec3::Y) * scale)).unwrap();
        for (&found, &authored) in mesh.normals().unwrap().0.iter().zip(&authored) {
            let authored = Vec3::from(authored);
            assert_near_point(Vec3::from(found), if scale > 0.0 { turn * authored } else { authored }, 1e-6);
        }
    }
}

#[test]
fn a_seam_stays_smooth_and_a_shared_value_is_split() {
    for mesh in
        [sheet().with_normals(vec![UP; 8], None), sheet().with_normals(vec![UP], Some(vec![[0; 3]; 4]))]
    {
        let mesh = mesh.unwrap().with_vertices(folded()).unwrap();
        assert_near_point(corner_normal(&mesh, 0, 0), Vec3::Z, 1e-7);
        assert_near_point(corner_normal(&mesh, 2, 1), Vec3::X, 1e-7);
        for [left, right] in [[(0, 1), (2, 0)], [(0, 2), (2, 2)]] {
            for (triangle, corner) in [left, right] {
                assert_near_point(
                    corner_normal(&mesh, triangle, corner),
                    Vec3::new(1.0, 0.0, 1.0) / 2f64.sqrt(),
                    1e-7,
                );
            }
        }
    }
}

#[test]
fn a_hard_edge_stays_hard() {
    let corner = sheet().with_vertices(folded()).unwrap();
    let corner = corner.with_normals(vec![UP, [1.0, 0.0, 0.0]], Some(vec![[0; 3], [0; 3], [1; 3], [1; 3]]));
    let opened = corner.unwrap().with_vertices(moved(|at| Vec3::new(at.x, at.y, -at.x.max(0.0)))).unwrap();
    for corner in 0..3 {
        assert_near_point(corner_normal(&opened, 0, corner), Vec3::Z, 1e-7);
        assert_near_point(corner_normal(&opened, 2, corner), Vec3::new(1.0, 0.0, 1.0) / 2f64.sqrt(), 1e-7);
    }
}

#[test]
fn a_shear_and_a_mirror_leave_the_normal_on_the_front() {
    let mesh = sheet().with_normals(vec![UP; 8], None).unwrap();
    let map =
        Transform::from_columns([Vec3::new(-3.0, 0.0, 1.0), Vec3::new(2.0, 1.0, 0.5), Vec3::Z], Vec3::ZERO);
    let scene = scene_of_shape(mesh.with_vertices(moved(|at| map.vector(at))).unwrap());
    let hit = first(&scene, &ray([0.3, 0.5, 9.0], -Vec3::Z)).unwrap();
    assert_near_point(scene.smooth_normal(&hit).unwrap(), hit.normal, 1e-7);
    assert!(hit.normal.z < 0.0);
}

#[test]
fn new_normals_and_welding_start_from_the_present_shape() {
    let mesh = sheet().with_normals(vec![UP; 8], None).unwrap().with_vertices(folded()).unwrap();
    assert_eq!(mesh.welded(1.1).unwrap().normals(), mesh.normals());
    assert_eq!(mesh.with_normals(vec![UP; 8], None).unwrap().normals(), Some((&[UP; 8][..], None)));
}
