//! A query that no range or filter would make hit: it points away, passes by, or goes through an opening.

use super::diagnose::{Case, Inquiry};
use super::gap::{Pass, Path, Wanted, size_of};
use super::sentence::as_printed;
use super::{Finding, Query, Reason, Remedy};
use crate::math::Vec3;

/// A gap under this share of its distance, about six degrees, looks like a try at what is ahead.
pub(super) const NARROW: f64 = 0.1;

/// How far from the nearest point to the middle of its piece a corrected query aims, until one hits.
const AIM_DEPTHS: [f64; 3] = [1.0 / 64.0, 0.25, 1.0];

/// How many of the nearest triangles it tries.
const AIM_PIECES: usize = 32;

impl<'a> Case<'a> {
    pub(super) fn check_aim(&mut self) {
        let (Inquiry { scene, query, filter, .. }, record) = (self.inquiry, self.record);
        let nearest = |query: &Query<'a>| {
            let path = Path::of(&query.endless());
            path.nearest(scene, record, Wanted::any(filter.simple)).map(|pass| (*query, path, pass))
        };
        let Some(mut closest @ (_, _, pass)) = nearest(query) else {
            self.findings.push(self.finding(Reason::Disabled, None, Remedy::GiveSize));
            return;
        };
        let (hole, mut also_behind, mut after_turning) = (self.leak(None), None, false);
        if hole.is_none()
            && let Some(reversed) = query.reversed()
        {
            let behind = |by| self.finding(Reason::Behind, Some(by), Remedy::Reverse).along(query, 0.0);
            if let Some(answer) = self.stage.ahead(&reversed) {
                let behind = behind(answer.distance).at(&answer);
                // A room is behind every ray that starts in it, so a close pass ahead comes first.
                if pass.gap.distance >= NARROW * pass.travel {
                    self.findings.push(behind);
                    self.check_turned(&reversed);
                    return;
                }
                also_behind = Some(behind);
            } else if pass.travel == 0.0
                && let Some(back @ (_, path, nearer)) = nearest(&reversed)
                && nearer.gap.distance < pass.gap.distance
                && nearer.travel > 0.0
            {
                self.findings
                    .push(Finding { on_object: Some(path.ends(&nearer)[1]), ..behind(nearer.travel) });
                (closest, after_turning) = (back, true);
            }
        }
        self.findings.extend(hole);
        let (query, path, pass) = closest;
        let [on_query, on_object] = path.ends(&pass);
        // A sliver may be too thin to aim at.
        let others = || path.nearest_few(scene, record, Wanted::any(filter.simple), AIM_PIECES);
        let aimed =
            self.aim(&query, &pass).or_else(|| others().iter().find_map(|pass| self.aim(&query, pass)));
        let remedy = aimed.map(|(target, _)| Remedy::AimAt(target));
        let finding = Finding::new(record, Reason::NearMiss, Some(pass.gap.distance), remedy);
        let (on_query, on_object) = (Some(on_query), Some(on_object));
        self.findings.push(Finding {
            on_query,
            on_object,
            triangle: pass.piece.triangle,
            after_turning,
            ..finding
        });
        if let Some((_, aimed)) = aimed {
            self.check_turned(&aimed);
        }
        self.findings.extend(also_behind);
    }

    fn check_turned(&mut self, turned: &Query<'_>) {
        let first = self.findings.len();
        self.check_way(turned);
        self.findings[first..].iter_mut().for_each(|finding| finding.after_turning = true);
    }

    /// A point near the gap that the query hits the object by heading for, and the query that does.
    fn aim<'q>(&self, query: &Query<'q>, pass: &Pass<'_>) -> Option<(Vec3, Query<'q>)> {
        let (gap, convex) = (pass.gap, pass.piece.convex);
        let touching = query.direction() * pass.travel - gap.normal * gap.distance;
        let is_endless = !size_of(self.record, self.inquiry.filter.simple).is_finite();
        let inward = if is_endless { -gap.normal * gap.distance } else { convex.inner_point() - gap.point };
        // From within a flat piece's plane, only a point with no rounding across that plane will do.
        let offsets =
            AIM_DEPTHS.map(|depth| touching + inward * depth).into_iter().chain([convex.inner_point()]);
        let targets = offsets.map(|offset| query.origin() + offset);
        targets.clone().map(as_printed).chain(targets).find_map(|target| {
            let aimed = query.turned(target - query.origin())?;
            self.stage.ahead(&aimed).map(|_| (target, aimed))
        })
    }
}
