//! Whether the answer differs in another pose, shape or space of the object.

use super::diagnose::{Case, Inquiry};
use super::gap::{Path, Wanted};
use super::query::Answer;
use super::stage::Stage;
use super::{Finding, Reason, Remedy};
use crate::math::Transform;

impl Case<'_> {
    /// Whether a query that hits would miss the object where it is drawn, or in its other shape.
    pub(super) fn compare_hit_with_other_forms(&mut self, answer: &Answer) {
        let (filter, record) = (self.inquiry.filter, self.record);
        if let Some(drawn) = record.object.drawn_transform()
            && self.first_in(drawn, filter.simple).is_none()
        {
            let seen = drawn.point(record.pose.local_point(answer.point));
            let moved =
                self.finding(Reason::Moved, Some((seen - answer.point).length()), Remedy::MoveToDrawn);
            self.findings.push(Finding { on_query: Some(seen), pose: Some(*drawn), ..moved.at(answer) });
        }
        if record.object.simple_shape().is_some()
            && self.first_in(record.object.transform(), !filter.simple).is_none()
        {
            self.findings.push(self.mismatch(answer, !filter.simple));
        }
    }

    /// Whether the query hits the object where it is drawn, where it last was, or in its other shape.
    pub(super) fn check_other_forms(&mut self) {
        let (object, simple) = (&self.record.object, self.inquiry.filter.simple);
        let drawn = object.drawn_transform();
        let previous = object.previous_transform().filter(|&previous| Some(previous) != drawn);
        for (pose, remedy) in [(drawn, Remedy::MoveToDrawn), (previous, Remedy::AskBeforeMove)] {
            if let Some(pose) = pose
                && let Some(answer) = self.first_in(pose, simple)
                && let Some(inverse) = pose.try_inverse()
            {
                let point = object.transform().point(inverse.point(answer.point));
                let moved = self.finding(Reason::Moved, Some((point - answer.point).length()), remedy);
                let moved = moved.at(&Answer { point, ..answer });
                self.findings.push(Finding { on_query: Some(answer.point), pose: Some(*pose), ..moved });
            }
        }
        if object.simple_shape().is_some()
            && let Some(answer) = self.first_in(object.transform(), !simple)
        {
            self.findings.push(self.mismatch(&answer, simple));
        }
    }

    fn first_in(&self, pose: &Transform, simple: bool) -> Option<Answer> {
        Stage::posed(self.record, simple, pose)?.first(&self.inquiry.query, self.inquiry.filter)
    }

    /// `answer` is the hit on one shape, and `missed` says whether the other is the simple one.
    fn mismatch(&self, answer: &Answer, missed: bool) -> Finding {
        let Inquiry { scene, query, filter, .. } = self.inquiry;
        let path = Path::of(query);
        let pass = path.nearest(scene, self.record, Wanted::any(missed));
        let by = pass.map(|pass| pass.gap.distance);
        let finding = self.finding(Reason::ColliderMismatch, by, Remedy::UseSimple(!filter.simple));
        let on_object = pass.map(|pass| path.ends(&pass)[1]);
        Finding {
            on_query: Some(answer.point),
            on_object,
            triangle: pass.and_then(|pass| pass.piece.triangle),
            ..finding
        }
    }

    pub(super) fn wrong_space(&self) -> Option<Finding> {
        let (Inquiry { query, filter, .. }, transform) = (self.inquiry, self.record.object.transform());
        let mapped =
            query.mapped(transform).filter(|_| !self.record.pose.is_identity() && !query.is_spawned())?;
        // Every query from near the world's origin starts in or on the shape there, which proves nothing.
        let answer = self.stage.first(&mapped, filter).filter(|answer| answer.distance > 0.0)?;
        let by = (mapped.origin() - query.origin()).length();
        let finding = self.finding(Reason::WrongSpace, Some(by), Remedy::MapToWorld).at(&answer);
        let on_query = Some(self.record.pose.local_point(answer.point));
        self.started_inside(&mapped).is_none().then_some(Finding {
            on_query,
            pose: Some(Transform::IDENTITY),
            ..finding
        })
    }
}
