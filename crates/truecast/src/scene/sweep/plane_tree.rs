//! A k-d tree over contact normals, which finds the kept contacts whose planes may make another contact redundant.
//!
//! A ball in a socket keeps a contact for every triangle, so comparing each contact with all the kept ones would take
//! quadratic time. The tree is shaped once, over all the contacts. Its nodes bound only those that have been kept.

use std::cell::Cell;

use super::Contact;
use crate::math::{Bounds, ROUNDING, Vec3, greater, lesser};
use crate::scene::ObjectId;
use crate::shape::sweep::Mover;

const LEAF_SIZE: usize = 8;

/// Normals that differ by no more than this are equal but for rounding, so the tree orders them by object instead.
const EQUAL_NORMALS: f64 = 64.0 * ROUNDING;

// The last tree of each thread is kept for its buffers, so that a repeated query does not allocate.
thread_local!(static SPARE: Cell<Option<PlaneTree>> = const { Cell::new(None) });

/// Node `i` has the children `2 i` and `2 i + 1`, which halve its range of `entries`. The root is node 1. Points are
/// relative to the mover's origin.
#[derive(Default)]
pub(super) struct PlaneTree {
    entries: Vec<Entry>,
    /// For each contact that the tree was built over, its place in `entries`.
    places: Vec<usize>,
    nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Entry {
    normal: Vec3,
    object: ObjectId,
    /// The contact's index when the tree was built.
    source: usize,
    /// Its index among the kept contacts, once it is one of them.
    kept: Option<usize>,
}

/// Bounds on the kept contacts of a subtree.
#[derive(Clone, Copy)]
struct Node {
    normals: Bounds,
    /// The least and the greatest object, or `None` if no contact has been kept.
    objects: Option<[ObjectId; 2]>,
    /// Any point is valid here, but the bounds are tightest if it is equally far from all the planes.
    center: Vec3,
    /// The least distance of `center` in front of a plane.
    height: f64,
}

/// The planes that are wanted: those of `object` with the same normal, and any with another normal that `point` is
/// behind.
pub(super) struct PlaneQuery {
    pub(super) object: ObjectId,
    pub(super) normal: Vec3,
    /// Normals are the same if no component differs by more than this.
    pub(super) normal_tolerance: f64,
    pub(super) point: Vec3,
    /// How far in front of a plane the point may be and still count as behind it.
    pub(super) slack: f64,
}

impl PlaneTree {
    /// A tree with room for each of `contacts`, none of which is kept yet.
    pub(super) fn new(contacts: &[Contact], mover: &Mover<'_>) -> Self {
        let mut tree = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_default();
        let entry = |(source, it): (usize, &Contact)| Entry {
            normal: it.normal,
            object: it.object,
            source,
            kept: None,
        };
        tree.entries.clear();
        tree.entries.extend(contacts.iter().enumerate().map(entry));
        let empty = Node { normals: Bounds::EMPTY, objects: None, center: Vec3::ZERO, height: f64::INFINITY };
        tree.nodes.clear();
        tree.nodes.resize(2 * contacts.len().div_ceil(LEAF_SIZE).next_power_of_two(), empty);
        // The planes around a round mover are about a radius from the nearest point of its core.
        let (radius, inner_point) = (mover.convex.radius, mover.convex.inner_point());
        let center_for = |source: usize| {
            let Contact { point, normal, distance, .. } = contacts[source];
            if radius > 0.0 { point - mover.position() + normal * (distance + radius) } else { inner_point }
        };
        tree.split(1, 0, contacts.len(), &center_for);
        tree.places.resize(contacts.len(), 0);
        for (place, entry) in tree.entries.iter().enumerate() {
            tree.places[entry.source] = place;
        }
        tree
    }

    /// Keeps the buffers for this thread's next tree.
    pub(super) fn recycle(self) {
        // This fails only while the thread is ending, and the buffers are then freed.
        let _ = SPARE.try_with(|spare| spare.set(Some(self)));
    }

    fn split(&mut self, node: usize, start: usize, end: usize, center_for: &dyn Fn(usize) -> Vec3) {
        let (entries, half) = (&mut self.entries[start..end], (end - start) / 2);
        if entries.len() > LEAF_SIZE {
            let size = entries.iter().map(|entry| entry.normal).collect::<Bounds>().size();
            let axis = size.longest_axis();
            let key = |entry: &Entry| if size[axis] > EQUAL_NORMALS { entry.normal[axis] } else { 0.0 };
            entries
                .select_nth_unstable_by(half, |a, b| key(a).total_cmp(&key(b)).then(a.object.cmp(&b.object)));
            self.split(2 * node, start, start + half, center_for);
            self.split(2 * node + 1, start + half, end, center_for);
        }
        self.nodes[node].center = center_for(self.entries[start + half].source);
    }

    /// Records that the contact which had the index `source` is now the kept contact number `kept`. Its normal may
    /// have changed. The points behind its plane are those with `normal . x <= offset`.
    pub(super) fn keep(&mut self, source: usize, kept: usize, contact: &Contact, offset: f64) {
        let (place, Contact { normal, object, .. }) = (self.places[source], *contact);
        self.entries[place].kept = Some(kept);
        let (mut index, mut start, mut end) = (1, 0, self.entries.len());
        loop {
            let node = &mut self.nodes[index];
            let [least, greatest] = node.objects.unwrap_or([object; 2]);
            node.objects = Some([least.min(object), greatest.max(object)]);
            node.normals = node.normals.including(normal);
            node.height = lesser(node.height, normal.dot(node.center) - offset);
            if end - start <= LEAF_SIZE {
                return;
            }
            let middle = start + (end - start) / 2;
            (index, start, end) =
                if place < middle { (2 * index, start, middle) } else { (2 * index + 1, middle, end) };
        }
    }

    /// Whether `test` holds for the index of any kept contact that the query wants. Others may be tested too.
    pub(super) fn any(&self, query: &PlaneQuery, test: &dyn Fn(usize) -> bool) -> bool {
        self.any_below(1, 0, self.entries.len(), query, test)
    }

    fn any_below(
        &self,
        node: usize,
        start: usize,
        end: usize,
        query: &PlaneQuery,
        test: &dyn Fn(usize) -> bool,
    ) -> bool {
        #[cfg(test)]
        super::tests::count_work();
        if !self.nodes[node].may_match(query) {
            return false;
        }
        if end - start <= LEAF_SIZE {
            return self.entries[start..end].iter().filter_map(|entry| entry.kept).any(test);
        }
        let middle = start + (end - start) / 2;
        self.any_below(2 * node, start, middle, query, test)
            || self.any_below(2 * node + 1, middle, end, query, test)
    }
}

impl Node {
    #[inline]
    fn may_match(&self, query: &PlaneQuery) -> bool {
        let Some([least, greatest]) = self.objects else { return false };
        let (low, high) = (self.normals.min - query.normal, query.normal - self.normals.max);
        if low.max(high).max(Vec3::ZERO).max_abs() <= query.normal_tolerance {
            if (least..=greatest).contains(&query.object) {
                return true;
            }
            if greater(low.max_abs(), high.max_abs()) <= query.normal_tolerance {
                return false;
            }
        }
        // The point is behind a plane with the unit normal `n` only if `n . v >= height`. For the unit vector `u`
        // along `v`, `n . u = 1 - |n - u|^2 / 2`. That gives a much tighter bound than the box's farthest corner does
        // when `n` is near `u`.
        let v = self.center - query.point;
        let length = v.length();
        let chord = if length > 0.0 { self.normals.distance_to(v / length) } else { 0.0 };
        length * (1.0 + 64.0 * ROUNDING - chord * chord / 2.0) >= self.height - query.slack
    }
}
