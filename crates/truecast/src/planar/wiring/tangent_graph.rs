//! The shortest path that keeps a clearance from obstacles, by A* search on a tangent visibility graph.
//!
//! The path alternates between boundary arcs and the straight common tangents of two arcs. The tangents from an arc
//! are computed when a search first reaches it, and are cached for later searches.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use super::boundary_arcs::{BoundaryArc, boundary_arcs};
use crate::Vec2;
use crate::planar::vector::perp;
use crate::planar::{CurveSet, Polyline};

/// A boundary arc and a direction of travel on it, encoded as twice the arc's index, plus 1 for clockwise.
type DirectedArc = usize;

/// A straight edge of the graph, which is tangent to a boundary arc at each end.
#[derive(Clone, Copy)]
struct Tangent {
    /// The directed arc that it arrives on, or `None` if it arrives at the goal.
    onto: Option<DirectedArc>,
    points: [Vec2; 2],
    direction: Vec2,
}

/// A tangent that the search has reached, with the length of the path up to its end.
struct SearchNode {
    tangent: Tangent,
    /// The index of the previous node, and the signed angle travelled on the arc between the two tangents.
    after: Option<(usize, f64)>,
    length: f64,
}

enum SearchResult {
    Found(Vec<(Vec2, f64)>),
    NoPath,
    OutOfSteps,
}

/// The boundary arcs around some obstacles, and for each directed arc the tangents that leave it, once they have been
/// computed.
pub(super) struct TangentGraph {
    obstacles: CurveSet,
    clearance: f64,
    route_tolerance: f64,
    boundary_arcs: Vec<BoundaryArc>,
    tangents: Vec<Option<Vec<Tangent>>>,
}

/// The direction of travel on a directed arc: 1 for anticlockwise, and -1 for clockwise.
fn sense(directed_arc: DirectedArc) -> f64 {
    if directed_arc.is_multiple_of(2) { 1.0 } else { -1.0 }
}

/// The unit vector from a circle's centre to the point where travel in the given sense has the tangent `direction`.
fn radial(direction: Vec2, sense: f64) -> Vec2 {
    perp(direction) * -sense
}

impl TangentGraph {
    pub(super) fn new(obstacles: CurveSet, clearance: f64, route_tolerance: f64) -> Self {
        let boundary_arcs = boundary_arcs(&obstacles, clearance, route_tolerance);
        Self {
            obstacles,
            clearance,
            route_tolerance,
            tangents: vec![None; 2 * boundary_arcs.len()],
            boundary_arcs,
        }
    }

    fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        self.obstacles.is_clear_of(from, to, self.clearance - self.route_tolerance, &|_| true)
    }

    /// The shortest path between two different points that are both clear, or `None` if there is no path.
    pub(super) fn route(&mut self, from: Vec2, to: Vec2) -> Option<Polyline> {
        // If one point is enclosed, a search from the other would visit every arc before it failed. Searches from the
        // two ends therefore alternate, with a budget that doubles each round.
        for steps in (6..usize::BITS).map(|power| 1 << power) {
            for (ends, is_reversed) in [([from, to], false), ([to, from], true)] {
                match self.search(ends, steps) {
                    SearchResult::Found(vertices) => return self.polyline(vertices, is_reversed),
                    SearchResult::NoPath => return None,
                    SearchResult::OutOfSteps => {}
                }
            }
        }
        None
    }

    /// The common tangent from one arc to another, each travelled in the given sense, if it exists and keeps the
    /// clearance.
    fn tangent(
        &self,
        (from, leaving): (&BoundaryArc, f64),
        (to, arriving): (&BoundaryArc, f64),
        onto: Option<DirectedArc>,
    ) -> Option<Tangent> {
        // The vector between the centres has the tangent's length as its component along the tangent, and the
        // difference of the signed radii as its component across it.
        let (between, across) = (to.center - from.center, to.radius * arriving - from.radius * leaving);
        let apart = between.length();
        if across.abs() > apart + self.route_tolerance {
            return None;
        }
        let run = ((apart - across) * (apart + across)).max(0.0).sqrt();
        let direction = (between * run - perp(between) * across).try_normalize()?;
        let radials = [radial(direction, leaving), radial(direction, arriving)];
        let points = [from.center + radials[0] * from.radius, to.center + radials[1] * to.radius];
        (from.holds(radials[0]) && to.holds(radials[1]) && self.is_clear(points[0], points[1]))
            .then_some(Tangent { onto, points, direction })
    }

    fn tangents_from(&self, from: (&BoundaryArc, f64)) -> Vec<Tangent> {
        let onto = |directed_arc: DirectedArc| {
            self.tangent(
                from,
                (&self.boundary_arcs[directed_arc / 2], sense(directed_arc)),
                Some(directed_arc),
            )
        };
        (0..self.tangents.len()).filter_map(onto).collect()
    }

    fn search(&mut self, [from, to]: [Vec2; 2], max_steps: usize) -> SearchResult {
        let (start, goal) = (BoundaryArc::point(from), BoundaryArc::point(to));
        let (mut steps, mut queue, mut done) = (Vec::<SearchNode>::new(), BinaryHeap::new(), HashSet::new());
        let push =
            |steps: &mut Vec<SearchNode>, queue: &mut BinaryHeap<_>, tangent: Tangent, after, so_far: f64| {
                let length = so_far + (tangent.points[1] - tangent.points[0]).length();
                // The priority is the length so far plus the straight distance to the goal. The bit patterns of
                // floats that are not negative sort in the same order as their values.
                queue.push(Reverse(((length + (to - tangent.points[1]).length()).to_bits(), steps.len())));
                steps.push(SearchNode { tangent, after, length });
            };
        let direct = self.tangent((&start, 1.0), (&goal, 1.0), None);
        for tangent in direct.map_or_else(|| self.tangents_from((&start, 1.0)), |direct| vec![direct]) {
            push(&mut steps, &mut queue, tangent, None, 0.0);
        }
        while let Some(Reverse((_, number))) = queue.pop() {
            let SearchNode { tangent: arrival, length, .. } = steps[number];
            let Some(directed_arc) = arrival.onto else {
                return SearchResult::Found(vertices(&steps, number));
            };
            if !done.insert((directed_arc, arrival.direction.to_array().map(f64::to_bits))) {
                continue;
            }
            if done.len() > max_steps {
                return SearchResult::OutOfSteps;
            }
            let (arc, sense) = (self.boundary_arcs[directed_arc / 2], sense(directed_arc));
            if self.tangents[directed_arc].is_none() {
                self.tangents[directed_arc] = Some(self.tangents_from((&arc, sense)));
            }
            let last = self.tangent((&arc, sense), (&goal, 1.0), None);
            for &next in self.tangents[directed_arc].iter().flatten().chain(&last) {
                let radials = [arrival, next].map(|tangent| radial(tangent.direction, sense));
                if let Some(sweep) = arc.sweep(radials[0], radials[1], sense, self.route_tolerance) {
                    push(
                        &mut steps,
                        &mut queue,
                        next,
                        Some((number, sweep * sense)),
                        length + sweep * arc.radius,
                    );
                }
            }
        }
        SearchResult::NoPath
    }

    fn polyline(&self, mut vertices: Vec<(Vec2, f64)>, is_reversed: bool) -> Option<Polyline> {
        if is_reversed {
            vertices.reverse();
            (1..vertices.len()).for_each(|next| vertices[next - 1].1 = -vertices[next].1);
        }
        let end = vertices.last()?.0;
        // Arcs that touch each other, and tangents that are collinear, leave pieces of no length, which are dropped.
        vertices.dedup_by(|next, last| {
            let is_same = (next.0 - last.0).length() <= self.route_tolerance;
            if is_same {
                last.1 = next.1;
            }
            is_same
        });
        vertices.last_mut()?.0 = end;
        Polyline::new(&vertices, false).ok()
    }
}

/// Follows the nodes back from `last`, and returns the points and bulges of the path from the start.
fn vertices(steps: &[SearchNode], last: usize) -> Vec<(Vec2, f64)> {
    let (mut vertices, mut next) = (Vec::new(), Some((last, 0.0)));
    while let Some((number, sweep)) = next {
        let [from, to] = steps[number].tangent.points;
        vertices.extend([(to, libm::tan(sweep / 4.0)), (from, 0.0)]);
        next = steps[number].after;
    }
    vertices.reverse();
    vertices
}
