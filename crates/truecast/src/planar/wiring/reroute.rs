//! Which stretches of a wire get a detour.

use super::clearance::Approach;
use super::route::Router;
use super::{Pieces, Plan, Repair, Unrepaired};
use crate::Error;
use crate::math::check_size;
use crate::planar::Polyline;

impl Plan {
    /// Leads each wire that crosses an obstacle, or runs too near one, around the obstacles at `clearance`.
    ///
    /// A wire keeps its ends, the stretches by which it connects to devices, and each vertex that is clear and can be
    /// reached. Between those it takes the shortest way. It is repaired whole or not at all.
    pub fn reroute(&self, clearance: f64) -> Result<Vec<Repair>, Error> {
        let (leeway, limit) = (self.leeway(check_size("a clearance", clearance)?), self.limit(clearance));
        let (mut plan, mut shared, mut repairs) = (self.clone(), None, Vec::new());
        // Of two wires in each other's way, the later gives way, as it does in the other repairs.
        for (wire, item) in self.items.iter().enumerate().rev().filter(|(_, item)| item.is_wire) {
            let faults = plan.faults(wire, &item.path, limit);
            if faults.is_empty() {
                continue;
            }
            if item.is_fixed {
                repairs.push(Repair { wire, outcome: Err(Unrepaired::Fixed) });
                continue;
            }
            let router = || {
                let others = Pieces::of(&plan.items, &|number, item| number != wire && item.device.is_some());
                Router::new(others.set, clearance, leeway)
            };
            let outcome = match item.device {
                Some(_) => plan.detour(wire, &faults, &mut router(), clearance),
                None => plan.detour(wire, &faults, shared.get_or_insert_with(router), clearance),
            };
            let outcome = outcome.and_then(|path| {
                if plan.faults(wire, &path, limit).is_empty() {
                    Ok(path)
                } else {
                    Err(Unrepaired::EndBlocked)
                }
            });
            if let (Ok(path), Some(_)) = (&outcome, item.device) {
                plan.items[wire].path = path.clone();
                (plan.obstacles, shared) = (Pieces::of(&plan.items, &|_, item| item.device.is_some()), None);
            }
            repairs.push(Repair { wire, outcome: outcome.map(|path| vec![path]) });
        }
        repairs.reverse();
        Ok(repairs)
    }

    fn faults(&self, wire: usize, path: &Polyline, limit: f64) -> Vec<Approach> {
        let mut faults = self.approaches(wire, path, limit);
        faults.retain(|approach| approach.crosses || !approach.is_connection());
        faults
    }

    fn detour(
        &self,
        wire: usize,
        faults: &[Approach],
        router: &mut Router,
        clearance: f64,
    ) -> Result<Polyline, Unrepaired> {
        let path = &self.items[wire].path;
        let mut connections = self.approaches(wire, path, clearance);
        connections.retain(|approach| approach.is_connection());
        let meets = |approaches: &[Approach], from: f64, to: f64| {
            approaches.iter().any(|approach| approach.near.stretch[0] < to && from < approach.near.stretch[1])
        };
        // The places that the wire may keep, and between which it may be replaced.
        let mut anchors: Vec<_> = (1..path.pieces().len()).map(|vertex| vertex as f64).collect();
        anchors.extend(connections.iter().flat_map(|connection| connection.near.stretch));
        let is_clear = |router: &Router, along: f64| router.is_clear(path.at(along), path.at(along));
        anchors.retain(|&along| is_clear(router, along));
        anchors.extend([0.0, path.end()]);
        anchors.sort_by(f64::total_cmp);
        anchors.dedup();
        let (mut pieces, mut here) = (Vec::new(), 0);
        while here + 1 < anchors.len() {
            let from = anchors[here];
            if !meets(faults, from, anchors[here + 1]) {
                here += 1;
                path.add_part(from, anchors[here], &mut pieces);
                continue;
            }
            // A vertex that is clear may yet be walled in, as it is inside a large device.
            let mut refusal = Unrepaired::EndBlocked;
            let route = loop {
                here += 1;
                let Some(&to) = anchors.get(here) else { return Err(refusal) };
                if !is_clear(router, from) || !is_clear(router, to) || meets(&connections, from, to) {
                    return Err(refusal);
                }
                refusal = Unrepaired::NoDetour;
                if let Some(route) = router.route(path.at(from), path.at(to)) {
                    break route;
                }
            };
            pieces.extend(route.pieces());
        }
        Polyline::of_pieces(pieces, path.is_closed()).ok_or(Unrepaired::NoDetour)
    }
}
