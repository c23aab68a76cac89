use fastrand::Rng;

use super::*;
use crate::accel::index::entry::held;
use crate::accel::index::tests::{Twins, WORLDS, vector};
use crate::accel::index::{Index, IndexKind, Kind};
use crate::math::Vec3;

/// What is found below a node by looking.
struct Survey {
    entries: u32,
    height: usize,
    /// The summed cost of the nodes' boxes, which is in proportion to the work of a query.
    cost: f64,
}

/// Checks every link, count and box on the way.
fn survey(index: &Index, number: u32) -> Survey {
    let Kind::Tree(tree) = &index.kind else { unreachable!() };
    let info = tree.info(number);
    let mut found = Survey { entries: 0, height: 1, cost: 0.0 };
    for lane in lanes(info.used) {
        let item = tree.item(Link::new(number, lane));
        match item.child {
            Target::Entry(key) => {
                let entry = &index.entries[key as usize];
                assert_eq!(tree.homes[key as usize], Link::new(number, lane));
                assert_eq!((item.bounds, item.layers), (tree.leaf(key, entry).bounds, entry.layers));
                assert!(item.bounds.magnitude().max_abs() < 1.0, "{:?} is outside the frame", item.bounds);
                found.entries += 1;
            }
            Target::Node(child) => {
                assert_eq!(tree.info(child).parent, Link::new(number, lane));
                assert!(holds(item.bounds, tree.whole(child).bounds));
                assert_eq!(tree.whole(child).layers & !item.layers, 0);
                let below = survey(index, child);
                found.entries += below.entries;
                found.height = found.height.max(below.height + 1);
                found.cost += below.cost + cost(item.bounds) * tree.frame.unit * tree.frame.unit;
            }
        }
    }
    for octant in 0..8 {
        let order = tree.nodes[number as usize].order.map(|lanes| lanes >> (3 * octant) & 7);
        assert!((0..8).all(|lane| order.contains(&lane)), "{order:?} leaves out a lane");
    }
    assert!(number == ROOT || info.used.count_ones() >= 2);
    assert_eq!(info.subtree.entries, found.entries);
    assert!((found.height..=MAX_HEIGHT).contains(&info.subtree.height.into()));
    found
}

fn cost_over_fresh(index: &Index) -> f64 {
    let mut fresh = Index::default();
    fresh.extend(
        held(&index.entries).map(|(key, bounds)| (key, Some(bounds), 1)).collect::<Vec<_>>().into_iter(),
    );
    survey(index, ROOT).cost / survey(&fresh, ROOT).cost
}

#[test]
fn the_tree_stays_whole_through_random_edits() {
    for (_, make) in WORLDS {
        let (mut twins, random) = (Twins::new(IndexKind::Tree, 1500), &mut Rng::with_seed(1));
        for _ in 0..20 {
            (0..500).for_each(|_| twins.edit(make, random));
            assert_eq!(survey(&twins.index, ROOT).entries as usize, twins.index.len);
        }
    }
}

#[test]
fn orderly_insertions_leave_the_tree_low() {
    let orders: [fn(f64) -> Bounds; 4] = [
        |step| Bounds::around(Vec3::X * step, Vec3::splat(0.4)),
        |step| Bounds::around(Vec3::X * libm::exp2(step / 60.0), Vec3::ZERO),
        |step| Bounds::around(Vec3::ZERO, Vec3::splat(libm::exp2(-step / 60.0))),
        |_| Bounds::around(Vec3::ZERO, Vec3::ZERO),
    ];
    for order in orders {
        let mut index = Index::default();
        (0..10_000).for_each(|key| index.insert(key, order(key.into())));
        let height = survey(&index, ROOT).height;
        assert!(height <= 24, "the height is {height}");
    }
}

#[test]
fn the_tree_stays_good_through_long_motion_and_teleports() {
    let random = &mut Rng::with_seed(2);
    let mut flights: Vec<_> = (0..2000).map(|_| (vector(random) * 30.0, vector(random) * 0.3)).collect();
    let at = |center| Bounds::around(center, Vec3::splat(1.0));
    let mut index = Index::default();
    (0..).zip(&flights).for_each(|(key, flight)| index.insert(key, at(flight.0)));
    for frame in 1..=400 {
        for (key, (center, velocity)) in (0..).zip(&mut flights) {
            let leaves = (*center + *velocity).max_abs() > 30.0;
            *center = if leaves { vector(random) * 30.0 } else { *center + *velocity };
            index.update(key, at(*center));
        }
        if frame % 50 == 0 {
            let ratio = cost_over_fresh(&index);
            assert!(ratio < 1.25, "at frame {frame} the tree costs {ratio} times a new one");
        }
    }
}

#[test]
fn the_frame_follows_a_level_that_is_far_from_the_first_object() {
    let (mut index, random) = (Index::default(), &mut Rng::with_seed(3));
    index.insert(0, Bounds::around(Vec3::ZERO, Vec3::splat(1.0)));
    let site = Vec3::new(5e5, 300.0, 5e6);
    (1..500)
        .for_each(|key| index.insert(key, Bounds::around(site + vector(random) * 20.0, Vec3::splat(0.1))));
    let Kind::Tree(tree) = &index.kind else { unreachable!() };
    let size = tree.item(tree.homes[499]).bounds.size().max_abs() * tree.frame.unit;
    assert!(size < 0.201, "a box of 0.2 has grown to {size}");
}
