//! Cracks, holes and seams, and gaps that must not be reported as any of these.

use truecast::Reason::*;
use truecast::{Cull, Object, Remedy, Shape, Transform, Vec3};

use super::Setup;
use crate::support::soups::{self, Triangle};
use crate::support::{assert_near, for_seeds, merged_scene_of, placed, scene_of};

/// A rectangle at depth `z` that faces the origin.
fn quad([left, right]: [f64; 2], [low, high]: [f64; 2], z: f64) -> Vec<Triangle> {
    let [a, b, c, d] =
        [(left, low), (left, high), (right, high), (right, low)].map(|(x, y)| Vec3::new(x, y, z));
    vec![[a, b, c], [a, c, d]]
}

fn halves(width: f64) -> [Vec<Triangle>; 2] {
    [quad([-1.0, -0.25 * width], [-1.0, 1.0], 5.0), quad([0.75 * width, 1.0], [-1.0, 1.0], 5.0)]
}

fn object(soup: &[Triangle]) -> Object {
    Object::new("", soups::mesh(soup))
}

#[test]
fn welding_closes_a_crack_of_any_width() {
    for width in [1e-12, 1e-7, 1e-3, 0.05] {
        let setup = Setup {
            direction: Vec3::new(0.0, 0.1, 1.0),
            ..Setup::new(scene_of([object(&halves(width).concat())]))
        };
        let found = setup.assert_remedied(&[(Hole, None), (NearMiss, None)], 1);
        assert_near(found[0].by.unwrap(), width, 1e-14);
    }
}

#[test]
fn welding_closes_a_seam_between_objects() {
    let mut setup = Setup::new(merged_scene_of(halves(0.001).map(|half| object(&half))));
    let found = setup.findings_on(setup.id(1)).remove(0);
    assert_eq!(
        (found.reason, found.other, &found.remedy),
        (Hole, Some(setup.id(0)), &Some(Remedy::Weld(0.0011)))
    );
    setup.apply(&found);
    assert!(setup.hit().is_some());
}

#[test]
fn a_hit_from_inside_shows_the_crack_that_let_it_in() {
    let far_wall = soups::mapped(&quad([-1.0, 1.0], [-1.0, 1.0], 7.0), |at| Vec3::new(-at.x, at.y, at.z));
    let setup = Setup::new(scene_of([object(&[halves(0.001).concat(), far_wall].concat())]));
    setup.assert_remedied(&[(Hit, Some(7.0)), (Hole, Some(0.001))], 0);
}

#[test]
fn welding_cannot_close_a_t_junction_a_missing_triangle_or_a_seam_of_boxes() {
    let t_junction = [quad([-1.0, -0.001], [-1.0, 1.0], 5.0), quad([0.001, 1.0], [-0.2, 0.2], 5.0)].concat();
    let cell = |index: i32| [0.0, 1.0].map(|side| f64::from(index) + side - 0.5);
    let mut grid: Vec<_> =
        (0..25).flat_map(|index| quad(cell(index % 5 - 2), cell(index / 5 - 2), 5.0)).collect();
    grid.remove(24);
    let tile = |x| placed(Shape::cuboid([2.0; 3]).unwrap(), Transform::from_translation([x, 0.0, 5.0]));
    let scenes = [
        (scene_of([object(&t_junction)]), Vec3::ZERO),
        (scene_of([object(&grid)]), Vec3::new(-0.3, 0.1, 0.0)),
        (scene_of([tile(-1.001), tile(1.001)]), Vec3::ZERO),
    ];
    for (scene, from) in scenes {
        let mut setup = Setup { from, ..Setup::new(scene) };
        let found = setup.findings_on(setup.id(0)).remove(0);
        assert_eq!((found.reason, found.remedy), (Hole, Some(Remedy::Patch)));
        let patch = Shape::sphere(found.by.unwrap()).unwrap();
        setup.scene.add(placed(patch, Transform::from_translation(found.on_other.unwrap()))).unwrap();
        assert!(setup.hit().is_some());
    }
}

#[test]
fn an_outer_edge_or_the_space_between_two_buttons_is_no_hole() {
    let [left, right] = halves(0.2).map(|half| object(&half));
    for scene in [scene_of([left.clone()]), scene_of([left, right])] {
        Setup::new(scene).assert_remedied(&[(NearMiss, Some(0.05))], 1);
    }
}

#[test]
fn a_crack_is_found_whatever_lies_behind_it() {
    let cracked =
        |behind: Vec<Triangle>| Setup::new(scene_of([object(&[halves(0.001).concat(), behind].concat())]));
    let next_wall = quad([-1.0, 1.0], [-1.0, 1.0], 7.0);
    let far_side = soups::mapped(&next_wall, |at| Vec3::new(-at.x, at.y, at.z));
    cracked(next_wall.clone()).assert_remedied(&[(Hit, Some(7.0)), (Hole, Some(0.001))], 0);
    Setup { range: (0.0, 6.0), ..cracked(next_wall) }
        .assert_remedied(&[(Hole, None), (OutOfRange, Some(1.0))], 1);
    Setup { cull: Cull::Back, ..cracked(far_side) }.assert_remedied(&[(Hole, None), (BackFace, None)], 1);
}

#[test]
fn a_thin_triangle_that_is_hit_or_culled_is_no_hole() {
    // The strip's corners are not those of its neighbours, so all their edges are open.
    let strip = quad([-0.00025, 0.00075], [-0.9, 0.8], 5.0);
    let wall = [halves(0.001).concat(), strip].concat();
    let setup = Setup::new(scene_of([object(&wall)]));
    setup.clone().assert_remedied(&[(Hit, Some(5.0))], 0);
    Setup { cull: Cull::Front, ..setup }.assert_remedied(&[(BackFace, None)], 1);
}

#[test]
fn the_room_between_two_parts_of_a_mesh_is_no_hole() {
    let posts = [[-1.1, -0.1], [1.0, 2.0], [6.0, 7.0]].map(|across| quad(across, [-0.5, 0.5], 5.0));
    Setup::new(scene_of([object(&posts.concat())])).assert_remedied(&[(NearMiss, Some(0.1))], 1);
}

#[test]
fn no_ray_beside_a_fine_sheet_goes_through_a_hole() {
    let setup =
        Setup::new(scene_of([Object::new("", Shape::height_field([0.0; 900], 30, [4.0, 4.0]).unwrap())]));
    for_seeds(100, |rng| {
        let (from, beside) = (rng.point(3.0) + Vec3::Y * 3.5, Vec3::new(2.11, 0.0, 0.0) + rng.point(0.1));
        let setup = Setup { from, direction: beside + Vec3::Z * rng.point(2.0).z - from, ..setup.clone() };
        assert!(setup.findings_on(setup.id(0)).iter().all(|finding| finding.reason != Hole));
    });
}
