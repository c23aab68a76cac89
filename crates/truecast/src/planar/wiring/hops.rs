//! Recognises hops: the half circles by which a drawing shows that a wire passes over something without connecting to it.

use std::f64::consts::{FRAC_PI_6, PI};

use crate::planar::vector::signed_angle;
use crate::planar::{Curve, Polyline};

/// How far the sweep of a hop may differ from half a turn, in radians. Hops that people draw are rarely exact.
const HOP_SWEEP_TOLERANCE: f64 = 0.01;

/// The angles of the corners at the start and at the end of an arc between two other pieces.
pub(super) fn corners(before: &Curve, arc: &Curve, after: &Curve) -> [f64; 2] {
    [(before, arc), (arc, after)].map(|(from, to)| signed_angle(from.direction(1.0), to.direction(0.0)).abs())
}

/// Whether a piece is a hop: a half circle between two other pieces, with a corner at one end at least. A half circle
/// that joins smoothly at both ends is a U-turn.
pub(super) fn is_hop(path: &Polyline, piece: usize) -> bool {
    let (pieces, count) = (path.pieces(), path.pieces().len());
    let (before, after) = (&pieces[(piece + count - 1) % count], &pieces[(piece + 1) % count]);
    (path.is_closed() || (0 < piece && piece + 1 < count))
        && (pieces[piece].sweep().abs() - PI).abs() <= HOP_SWEEP_TOLERANCE
        && corners(before, &pieces[piece], after).iter().any(|corner| *corner >= FRAC_PI_6)
}

/// The hop on which a place of a path lies, if there is one. The ends of a hop belong to it.
pub(super) fn hop_at(path: &Polyline, along: f64) -> Option<&Curve> {
    let (piece, along) = path.locate(along);
    let before = piece.checked_sub(1).filter(|_| along == 0.0);
    [piece].into_iter().chain(before).find(|&piece| is_hop(path, piece)).map(|piece| &path.pieces()[piece])
}

pub(super) fn is_on_hop(path: &Polyline, along: f64) -> bool {
    hop_at(path, along).is_some()
}

/// The hops of a path that overlap a stretch. All are given as lengths from its start.
pub(super) fn hops_between(path: &Polyline, stretch: [f64; 2]) -> Vec<[f64; 2]> {
    let [first, last] = stretch.map(|station| path.locate(path.along_at(station)).0);
    let hops = (first..=last).filter(|&piece| is_hop(path, piece));
    hops.map(|piece| [piece, piece + 1].map(|along| path.length_to(along as f64))).collect()
}
