//! Every cause that keeps a query from one object.

use super::gap::{Pass, Path, Wanted, size_of};
use super::hole::HAIRLINE;
use super::query::{Answer, Query};
use super::stage::Stage;
use super::{Finding, Reason, Remedy};
use crate::math::{Transform, Vec3};
use crate::scene::record::Record;
use crate::scene::{Cull, Filter, Scene};

/// Past this share of an object's size, a miss is less likely bad aim than a query in the wrong space.
const WIDE_MISS: f64 = 0.25;

/// How far from the nearest point to the middle of its piece a corrected query aims, until one hits.
const AIM_DEPTHS: [f64; 3] = [1.0 / 64.0, 0.25, 1.0];

/// A query, and what it really answers.
pub(super) struct Inquiry<'a> {
    pub(super) scene: &'a Scene,
    pub(super) query: Query<'a>,
    pub(super) filter: &'a Filter<'a>,
    pub(super) answer: Option<Answer>,
}

/// The findings on one object, as they are made.
struct Case<'a> {
    inquiry: &'a Inquiry<'a>,
    record: &'a Record,
    stage: Stage<'a>,
    findings: Vec<Finding>,
}

impl Inquiry<'_> {
    /// The findings on an object, the main one first.
    pub(super) fn diagnose(&self, record: &Record) -> Vec<Finding> {
        let Some(stage) = Stage::of(self.scene, record, self.filter.simple, &self.query) else {
            return Vec::new();
        };
        let mut case = Case { inquiry: self, record, stage, findings: Vec::new() };
        match self.answer.filter(|answer| answer.object == record.id) {
            Some(answer) => case.qualify_hit(&answer),
            None => case.account_for_miss(),
        }
        case.findings
    }
}

impl<'a> Case<'a> {
    fn finding(&self, reason: Reason, by: Option<f64>, remedy: Remedy) -> Finding {
        Finding::new(self.record, reason, by, Some(remedy))
    }

    /// A hit can surprise too: from inside, through a crack, or on a collider that is not what the user sees.
    fn qualify_hit(&mut self, answer: &Answer) {
        let (Inquiry { scene, query, filter, .. }, record) = (self.inquiry, self.record);
        let hit = Finding::new(record, Reason::Hit, None, None).at(answer).along(query, answer.distance);
        self.findings.push(Finding { by: Some(answer.distance), ..hit });
        if let Some(inside) = self.started_inside(query) {
            self.findings.push(Finding { remedy: None, ..inside });
        } else if !answer.front && matches!(query, Query::Ray(_)) {
            let path = Path::of(&query.with_range(query.range().0, answer.distance));
            let faces_ray = |pass: &Pass<'_>| {
                pass.travel < answer.distance
                    && pass.piece.front().is_some_and(|front| front.dot(path.direction) < 0.0)
            };
            let reach = HAIRLINE * size_of(record, filter.simple);
            let rim =
                path.nearest(scene, record, Wanted { reach, keep: &faces_ray, ..Wanted::any(filter.simple) });
            self.findings.extend(rim.and_then(|rim| self.inquiry.hole(&path, &rim)));
        }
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
        self.findings.iter_mut().for_each(|finding| finding.is_hit = true);
    }

    fn account_for_miss(&mut self) {
        let (Inquiry { query, filter, .. }, record) = (self.inquiry, self.record);
        self.check_settings();
        if record.pose.is_collapsed() || record.shape(filter.simple).bounds().is_empty() {
            self.findings.push(self.finding(Reason::Disabled, None, Remedy::GiveSize));
            return;
        }
        let settings = self.findings.len();
        let direct = self.stage.first(query, filter);
        if direct.is_none() {
            self.check_other_forms();
        }
        let forms = self.findings.len();
        if !self.check_way(query) {
            self.check_aim();
        }
        if direct.is_none()
            && let Some(wrong_space) = self.wrong_space()
        {
            let wide = Some(WIDE_MISS * size_of(record, filter.simple));
            let is_wide = |miss: &Finding| miss.reason == Reason::NearMiss && miss.by > wide;
            let place = if self.findings.iter().any(is_wide) { forms } else { self.findings.len() };
            self.findings.insert(place, wrong_space);
        }
        let place = direct.or_else(|| self.stage.ahead(query));
        for finding in &mut self.findings[..settings] {
            (finding.on_object, finding.triangle) =
                place.map_or((None, None), |at| (Some(at.point), at.triangle));
        }
        // The ground that a mover rests on can hide a stop that the object alone would give.
        if let Some(answer) = direct.filter(|_| self.findings.is_empty()) {
            self.findings.push(Finding::new(record, Reason::NearMiss, Some(0.0), None).at(&answer));
        }
    }

    /// What hides the object wherever the query goes.
    fn check_settings(&mut self) {
        let (filter, object) = (self.inquiry.filter, &self.record.object);
        if !object.is_enabled() {
            self.findings.push(self.finding(Reason::Disabled, None, Remedy::Enable));
        }
        let layers = filter.layers.filter(|mask| mask & object.layers() == 0);
        let channel = filter.channel.filter(|&(channel, response)| object.response(channel) != response);
        let remedies = [
            layers.map(|_| Remedy::AddLayers(object.layers())),
            channel.map(|(channel, _)| Remedy::BlockChannel(channel)),
            filter.ignored.contains(&self.record.id).then_some(Remedy::StopIgnoring),
        ];
        for remedy in remedies.into_iter().flatten() {
            self.findings.push(self.finding(Reason::Filtered, None, remedy));
        }
    }

    /// Whether the query hits the object where it is drawn, where it last was, or in its other shape.
    fn check_other_forms(&mut self) {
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

    fn wrong_space(&self) -> Option<Finding> {
        let (Inquiry { query, filter, .. }, transform) = (self.inquiry, self.record.object.transform());
        let mapped = query.mapped(transform).filter(|_| !self.record.pose.is_identity())?;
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

    fn started_inside(&self, query: &Query<'_>) -> Option<Finding> {
        let start = Some(query.range().0).filter(|start| start.is_finite() && !query.is_spawned())?;
        let way_out = self.stage.first(&query.with_range(start, f64::INFINITY), &Filter::new());
        let by = match way_out {
            Some(Answer { depth: Some(depth), .. }) => Some(depth),
            Some(Answer { front: true, .. }) => return None,
            _ if self.stage.encloses(query.point_at(start)) => way_out.map(|exit| exit.distance - start),
            _ => return None,
        };
        let finding = self.finding(Reason::StartedInside, by, Remedy::Solid).along(query, start);
        Some(way_out.iter().fold(finding, Finding::at))
    }

    /// Finds the fewest rules that must go for `query` to hit, and what is then in its way. False if it
    /// cannot hit in this direction at all.
    fn check_way(&mut self, query: &Query<'_>) -> bool {
        const CULL: u8 = 1;
        const PREDICATE: u8 = 2;
        const RANGE: u8 = 4;
        let filter = self.inquiry.filter;
        let attempt = |dropped: u8| {
            let cull = if dropped & CULL == 0 { filter.cull } else { Cull::None };
            let predicate = filter.predicate.filter(|_| dropped & PREDICATE == 0);
            let query = if dropped & RANGE == 0 { *query } else { query.endless() };
            self.stage.first(&query, &Filter { cull, predicate, ..*filter }).map(|answer| (dropped, answer))
        };
        let in_force =
            RANGE | u8::from(filter.cull != Cull::None) | (u8::from(filter.predicate.is_some()) * PREDICATE);
        let found = [0, 1, 2, 4, 3, 5, 6, 7].into_iter().filter(|set| set & !in_force == 0).find_map(attempt);
        let inside = self.started_inside(query).filter(|_| !filter.solid && !matches!(found, Some((0, _))));
        let is_inside = inside.is_some();
        self.findings.extend(inside);
        let Some((dropped, answer)) = found else { return is_inside };

        if dropped & CULL != 0 {
            self.findings.push(self.finding(Reason::BackFace, None, Remedy::StopCulling).at(&answer));
        }
        if dropped & PREDICATE != 0 {
            self.findings.push(self.finding(Reason::Filtered, None, Remedy::RelaxPredicate).at(&answer));
        }
        let ((min, max), distance) = (query.range(), answer.distance);
        if dropped & RANGE != 0 {
            let (end, remedy) = if distance < min {
                (min, Remedy::LowerMin(distance))
            } else {
                (max, Remedy::RaiseMax(distance))
            };
            let finding = self.finding(Reason::OutOfRange, Some((distance - end).abs()), remedy);
            self.findings.push(finding.at(&answer).along(query, end));
        }
        let way = if dropped & RANGE == 0 {
            *query
        } else {
            query.with_range(min.min(distance), distance.max(max))
        };
        self.findings.extend(self.blocked(&way, &answer));
        true
    }

    fn blocked(&self, query: &Query<'_>, answer: &Answer) -> Option<Finding> {
        let Inquiry { scene, filter, .. } = self.inquiry;
        let mut hits = query.each(scene, filter);
        // If the object is among them, its place settles ties as the query does.
        match hits.iter().position(|hit| hit.object == answer.object && hit.distance <= answer.distance) {
            Some(place) => hits.truncate(place),
            None => hits.retain(|hit| hit.object != answer.object && hit.distance <= answer.distance),
        }
        let (first, remedy) = (hits.first()?, Remedy::Ignore(hits.iter().map(|hit| hit.object).collect()));
        let finding =
            self.finding(Reason::Blocked, Some(answer.distance - first.distance), remedy).at(answer);
        Some(finding.along(query, first.distance).with_other(
            scene.record(first.object)?,
            first.point,
            first.triangle,
        ))
    }

    /// For a query that no range or filter would make hit: it points away, or passes by.
    fn check_aim(&mut self) {
        let (Inquiry { scene, query, filter, .. }, record) = (self.inquiry, self.record);
        let nearest = |query: &Query<'a>| {
            let path = Path::of(&query.endless());
            path.nearest(scene, record, Wanted::any(filter.simple)).map(|pass| (*query, path, pass))
        };
        let Some(mut closest @ (_, path, pass)) = nearest(query) else {
            self.findings.push(self.finding(Reason::Disabled, None, Remedy::GiveSize));
            return;
        };
        let hole = matches!(query, Query::Ray(_)).then(|| self.inquiry.hole(&path, &pass)).flatten();
        if hole.is_none()
            && let Some(reversed) = query.turned(-query.direction())
        {
            let behind = |by| self.finding(Reason::Behind, Some(by), Remedy::Reverse).along(query, 0.0);
            if let Some(answer) = self.stage.ahead(&reversed) {
                self.findings.push(behind(answer.distance).at(&answer));
                self.check_way(&reversed);
                return;
            }
            if pass.travel == 0.0
                && let Some(back @ (_, path, nearer)) = nearest(&reversed)
                && nearer.gap.distance < pass.gap.distance
                && nearer.travel > 0.0
            {
                self.findings
                    .push(Finding { on_object: Some(path.ends(&nearer)[1]), ..behind(nearer.travel) });
                closest = back;
            }
        }
        self.findings.extend(hole);
        let (query, path, pass) = closest;
        let [on_query, on_object] = path.ends(&pass);
        let aimed = self.aim(&query, &pass);
        let remedy = aimed.map(|(target, _)| Remedy::AimAt(target));
        let finding = Finding::new(record, Reason::NearMiss, Some(pass.gap.distance), remedy);
        let (on_query, on_object) = (Some(on_query), Some(on_object));
        self.findings.push(Finding { on_query, on_object, triangle: pass.piece.triangle, ..finding });
        if let Some((_, aimed)) = aimed {
            self.check_way(&aimed);
        }
    }

    /// A point near the gap that the query hits the object by heading for, and the query that does.
    fn aim<'q>(&self, query: &Query<'q>, pass: &Pass<'_>) -> Option<(Vec3, Query<'q>)> {
        let (gap, convex) = (pass.gap, pass.piece.convex);
        let touching = query.direction() * pass.travel - gap.normal * gap.distance;
        let is_endless = !size_of(self.record, self.inquiry.filter.simple).is_finite();
        let inward = if is_endless { -gap.normal * gap.distance } else { convex.inner_point() - gap.point };
        AIM_DEPTHS.into_iter().find_map(|depth| {
            let target = query.origin() + (touching + inward * depth);
            let aimed = query.turned(target - query.origin())?;
            self.stage.ahead(&aimed).map(|_| (target, aimed))
        })
    }
}
