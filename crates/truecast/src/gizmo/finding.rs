//! Draws an explanation: the query, the objects involved, and the measured gaps.

use super::list::{Color, Gizmos};
use crate::explain::{Explanation, Finding, Query, Reason};
use crate::math::{Transform, Vec3};
use crate::scene::{Filter, Scene};

/// The most triangles to outline around a point of interest. More edges would hide the surface that they lie
/// on.
const MAX_TRIANGLES: usize = 200;

impl Finding {
    /// The two ends of the length that the finding measures, if that length lies between the query and an
    /// object, or across a hole.
    pub fn gap(&self) -> Option<[Vec3; 2]> {
        let far_end = match self.reason {
            Reason::Hit => None,
            Reason::Hole => self.on_other,
            _ => self.on_query,
        };
        Some([far_end?, self.on_object?])
    }
}

impl Gizmos {
    /// Adds the findings on the first object of `scene.explain(query, filter, ..)`, with the query and its
    /// hit.
    ///
    /// The object is drawn in [`Color::COLLIDER`]. A pose or a shape of it that gives another result is in
    /// [`Color::WANTED`], and each measured length is in [`Color::GAP`].
    ///
    /// A segment that hits nothing is drawn to its end. Any other query is drawn to about where it missed.
    pub fn explanation<'a>(
        &mut self,
        scene: &Scene,
        query: impl Into<Query<'a>>,
        filter: &Filter<'_>,
        explanation: &Explanation,
    ) -> &mut Self {
        let (query, findings) = (query.into(), &explanation.findings);
        let subject = findings.first().map(|main| main.object);
        let own: Vec<_> =
            findings.iter().filter(|it| Some(it.object) == subject && !it.after_turning).collect();
        self.outlines(scene, filter, &own, query.origin());

        let hit = match query {
            Query::Ray(ray) => scene.cast(&ray, filter).map(|hit| (hit.distance, hit.point, hit.normal)),
            Query::Sweep(sweep) => {
                scene.sweep(&sweep, filter).map(|hit| (hit.distance, hit.point, hit.normal))
            }
        };
        let places = own.iter().flat_map(|finding| [finding.on_object, finding.on_query]).flatten();
        let farthest = places.map(|place| (place - query.origin()).length()).fold(0.0, f64::max);
        // If there is neither a finding nor a hit to give a scale, draw one world unit.
        let reach = if farthest > 0.0 { 1.25 * farthest } else { hit.map_or(1.0, |hit| hit.0.abs()) };
        match query {
            Query::Ray(ray) => {
                let length_without_hit = if ray.end().is_some() { f64::INFINITY } else { reach };
                self.ray(&ray, hit.map_or(length_without_hit, |hit| hit.0), Color::QUERY)
            }
            Query::Sweep(sweep) => {
                let passing = own.iter().find(|it| it.reason == Reason::NearMiss).and_then(|it| it.on_query);
                let closest_travel =
                    passing.map(|point| (point - query.origin()).dot(sweep.direction()).max(0.0));
                self.sweep(&sweep, closest_travel.or(hit.map(|hit| hit.0)).unwrap_or(reach), Color::QUERY)
            }
        };
        if let Some((_, point, normal)) = hit {
            self.hit(point, normal, 0.08 * reach);
        }
        for finding in &own {
            match (finding.gap(), finding.on_object) {
                (Some([from, to]), _) => self.gap(from, to),
                (None, Some(point)) if finding.reason != Reason::Hit => self.point(point, Color::GAP),
                _ => self,
            };
        }
        self
    }

    /// Adds the outlines of one object, of its other poses and shapes, and of the other objects that its
    /// findings name.
    fn outlines(&mut self, scene: &Scene, filter: &Filter<'_>, findings: &[&Finding], start: Vec3) {
        let mut outline = |id, pose: Option<Transform>, simple, near: Option<Vec3>, color| {
            let Some(record) = scene.record(id) else { return };
            let (shape, near) = (record.shape(simple), near.unwrap_or(start));
            let mut place = pose.unwrap_or(*record.object.transform());
            if !shape.bounds().min.is_finite() && !shape.bounds().is_empty() {
                place = grid_centered_at(place, near, (near - start).length());
            }
            self.wireframe_near(shape, &place, near, MAX_TRIANGLES, color);
        };
        for finding in findings {
            if let Some(other) = finding.other.filter(|&other| other != finding.object) {
                outline(other, None, filter.simple, finding.on_other, Color::GUIDE);
            }
            let is_mismatch = finding.reason == Reason::ColliderMismatch;
            if is_mismatch || finding.pose.is_some() {
                let simple = filter.simple != is_mismatch;
                outline(finding.object, finding.pose, simple, finding.on_query, Color::WANTED);
            }
        }
        if let Some(main) = findings.first() {
            let near = findings.iter().find_map(|finding| finding.on_object);
            outline(main.object, None, filter.simple, near, Color::COLLIDER);
        }
    }
}

/// A transform for the same plane, under which its grid is centred below `point` and is about `width` wide.
fn grid_centered_at(plane: Transform, point: Vec3, width: f64) -> Transform {
    let Some(inverse) = plane.try_inverse().filter(|_| width > 0.0) else { return plane };
    let local = inverse.point(point);
    let columns = plane.columns().map(|column| column * (width / (10.0 * column.length())));
    Transform::from_columns(columns, plane.point([local.x, 0.0, local.z]))
}
