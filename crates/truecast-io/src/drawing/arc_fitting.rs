//! Approximates a smooth curve by circular arcs. An arc is fitted through the ends and the middle of each span, and a span is
//! halved until samples of the curve lie close enough to its arc.

use truecast::planar::Curve;
use truecast::{MAX_COORDINATE, Vec2};

/// The greatest distance between the arcs and the curve, as a share of the curve's size.
const DEVIATION: f64 = 1e-6;

/// The greatest depth of subdivision. It is reached at a cusp, where no arc fits.
const MAX_HALVINGS: u32 = 20;

/// Points and bulges, in the form that `Polyline::new` takes.
pub(super) type Vertices = Vec<(Vec2, f64)>;

/// Appends arcs that approximate `curve`, which must be smooth between neighbouring parameters in `breaks`. The final
/// end point is not appended.
pub(super) fn fit_arcs(curve: &dyn Fn(f64) -> Vec2, breaks: &[f64], vertices: &mut Vertices) {
    let spans = || breaks.windows(2).filter(|span| span[0] < span[1]);
    let Some(start) = breaks.first().map(|&start| curve(start)) else { return };
    let reach = |span: &[f64]| {
        (curve(span[0].midpoint(span[1])) - start).length().max((curve(span[1]) - start).length())
    };
    let size = spans().map(reach).fold(0.0, f64::max);
    let tolerance = (DEVIATION * size).max(16.0 * f64::EPSILON * start.length());
    // An arc cannot be constructed outside the supported range of coordinates, so subdividing would never succeed
    // there.
    let is_supported = tolerance > 1.0 / MAX_COORDINATE && size + start.length() < MAX_COORDINATE / 2.0;
    let halvings = if is_supported { MAX_HALVINGS } else { 0 };
    spans().for_each(|span| add_arcs(curve, [span[0], span[1]], tolerance, halvings, vertices));
}

fn add_arcs(
    curve: &dyn Fn(f64) -> Vec2,
    [from, to]: [f64; 2],
    tolerance: f64,
    halvings: u32,
    vertices: &mut Vertices,
) {
    let at = |share: f64| curve(from + (to - from) * share);
    let (start, middle, end) = (at(0.0), at(0.5), curve(to));
    // The chords to and from a point of an arc differ in direction by half of the arc's sweep.
    let (first, second) = (middle - start, end - middle);
    let turn = (first.x * second.y - first.y * second.x).atan2(first.dot(second));
    let bulge = if turn.abs() < 1.0 { (turn / 2.0).tan() } else { 0.0 };
    let arc = Curve::bulged(start, end, bulge).ok();
    let deviates =
        |point: Vec2| arc.map_or((point - start).length(), |arc| arc.nearest(point).distance) > tolerance;
    if halvings > 0 && [0.2, 0.8, 0.5, 0.05, 0.95].into_iter().map(at).any(deviates) {
        let middle = from.midpoint(to);
        add_arcs(curve, [from, middle], tolerance, halvings - 1, vertices);
        add_arcs(curve, [middle, to], tolerance, halvings - 1, vertices);
    } else {
        vertices.push((start, bulge));
    }
}
