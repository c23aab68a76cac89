//! Computes where the beam lands, how much of it the detector sees, and how far the sample may be misaligned.

use std::f64::consts::{FRAC_PI_2, TAU};

use crate::setup::{Detector, Sample, Setup, half_chord};

/// Shares of the beam are exact along its length. They are averaged over `STRIPS` strips across its width, and over
/// `SOURCE_POINTS` points of the source.
const STRIPS: u32 = 256;
const SOURCE_POINTS: u32 = 32;

/// Where the beam of a [`Setup`] goes.
///
/// Positions on the sample are distances from its centre in the direction of the beam. Shares are fractions of the
/// whole beam.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Alignment {
    /// The angle between the beam's axis and the surface. The beam never lands unless it is positive.
    pub glancing_angle: f64,
    /// The position at which the beam's axis meets the plane of the surface.
    pub landing: Option<f64>,
    /// Whether the axis lands in the usable area.
    pub lands: bool,
    /// The positions at which the footprint begins and ends on the plane of the surface, for the centre of the
    /// source. The end is infinite if the upper edge of the beam does not descend.
    pub footprint: Option<[f64; 2]>,
    /// The share of the beam that misses the sample.
    pub spill_over: f64,
    /// The share of the beam that lands in the usable area.
    pub usable_share: f64,
    /// What the detector sees, if there is one.
    pub detection: Option<Detection>,
}

/// What the detector of a [`Setup`] sees, and how close the beam comes to it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Detection {
    /// The share of the beam that lands on the sample within the detector's view.
    pub seen_share: f64,
    /// Whether the axis of the beam lands on the sample within the detector's view.
    pub sees_axis: bool,
    /// The solid angle of the window in steradians, as seen from the point of the sample that is nearest to where the
    /// axis lands.
    pub solid_angle: f64,
    /// How far the incoming beam passes under the housing. It is negative if the housing cuts into the beam.
    pub incident_clearance: f64,
    /// How far the reflected beam passes under the housing, if any of the beam is reflected.
    pub reflected_clearance: Option<f64>,
}

impl Detection {
    /// Whether the reflected beam strikes the window or its housing.
    pub fn is_hit_by_reflection(&self) -> bool {
        self.reflected_clearance.is_some_and(|clearance| clearance <= 0.0)
    }
}

/// How far the sample may move from its present position. Each range is for a change in that quantity alone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tolerance {
    /// The lowest and the highest change in height, in millimetres.
    pub height: [f64; 2],
    /// The lowest and the highest change in tilt, in radians.
    pub tilt: [f64; 2],
}

/// The midpoints of `parts` equal parts of an interval that is centred on 0. An interval of no length gives one
/// point.
fn midpoints(length: f64, parts: u32) -> impl ExactSizeIterator<Item = f64> + Clone {
    let parts = if length > 0.0 { parts } else { 1 };
    (0..parts).map(move |part| length * ((f64::from(part) + 0.5) / f64::from(parts) - 0.5))
}

impl Setup {
    /// Traces the beam to the sample, and its reflection past the detector.
    pub fn alignment(&self) -> Alignment {
        let (sample, landing) = (&self.sample, self.landing(0.0));
        let within =
            |rim: f64| self.share(&|lateral| sample.half_chord(lateral, rim).map(|half| [-half, half]));
        Alignment {
            glancing_angle: self.beam.angle + sample.tilt,
            landing,
            lands: landing.is_some_and(|along| along.abs() <= sample.length / 2.0 - sample.edge),
            footprint: self.footprint(),
            spill_over: 1.0 - within(0.0),
            usable_share: within(sample.edge),
            detection: self.detector.map(|detector| self.detection(&detector)),
        }
    }

    /// The position at which a [ray](crate::Beam::ray) meets the plane of the surface, if it does. `share` selects
    /// the ray, from -0.5 at the lower edge of the slit to 0.5 at the upper edge.
    pub fn landing(&self, share: f64) -> Option<f64> {
        let (([x, y], descent), (sin, cos)) = (self.beam.ray(share), self.sample.tilt.sin_cos());
        let (y, glancing) = (y - self.sample.height, descent + self.sample.tilt);
        let (along, above) = (x * cos + y * sin, y * cos - x * sin);
        // A parallel beam comes from infinitely far away. Its `slit` is only a point that it passes through, and may
        // lie below the surface.
        (glancing > 0.0 && (above >= 0.0 || self.beam.source_distance.is_infinite()))
            .then(|| along + above / glancing.tan())
    }

    fn footprint(&self) -> Option<[f64; 2]> {
        match [self.landing(-0.5), self.landing(0.5)] {
            [Some(start), end] => Some([start, end.unwrap_or(f64::INFINITY)]),
            // The lower edge of the slit is below the surface, so the footprint starts at the slit.
            [None, end] => end.map(|end| [self.beam.slit[0], end]),
        }
    }

    /// The part of the footprint that is on the sample.
    pub fn lit(&self) -> Option<[f64; 2]> {
        let ([start, end], half) = (self.footprint()?, self.sample.length / 2.0);
        (start <= half && end >= -half).then_some([start.max(-half), end.min(half)])
    }

    /// The share of the beam that lands on an area of the surface. For each lateral offset, `stretch` gives the range
    /// of positions that the area covers.
    fn share(&self, stretch: &dyn Fn(f64) -> Option<[f64; 2]>) -> f64 {
        let beam = &self.beam;
        let (strips, sources) = (midpoints(beam.width, STRIPS), midpoints(beam.source_height, SOURCE_POINTS));
        let (count, mut sum) = ((strips.len() * sources.len()) as f64, 0.0);
        for [from, to] in strips.filter_map(stretch).filter(|[from, to]| from < to) {
            for source in sources.clone() {
                // This is where the ray from this point of the source to a point of the surface passes the slit, as a
                // share of its opening.
                let through = |along: f64| {
                    let [beyond, above] = beam.locate(self.sample.point(along));
                    ((source + (above - source) / (1.0 + beyond / beam.source_distance)) / beam.height)
                        .clamp(-0.5, 0.5)
                };
                sum += (through(to) - through(from)).max(0.0);
            }
        }
        sum / count
    }

    fn detection(&self, detector: &Detector) -> Detection {
        let (sample, [x, y], half) = (&self.sample, detector.center, self.sample.length / 2.0);
        let view = detector.window / 2.0 + (y - sample.point(x)[1]) * detector.acceptance.tan();
        let seen = |lateral: f64| {
            let (on_sample, in_view) = (sample.half_chord(lateral, 0.0)?, half_chord(view, lateral)?);
            Some([(x - in_view).max(-on_sample), (x + in_view).min(on_sample)])
        };
        let spot = sample.point(self.landing(0.0).unwrap_or(0.0).clamp(-half, half));
        let rims = [x - detector.housing / 2.0, x + detector.housing / 2.0];
        let (top, descent) = self.beam.ray(0.5);
        let reflected = self.lit().map(|[first, _]| {
            // The ray that lands first has risen the furthest by the time that it reaches the housing.
            let from = sample.point(first);
            y - from[1] - (rims[1] - from[0]) * self.reflected_angle(first).tan()
        });
        Detection {
            seen_share: self.share(&seen),
            sees_axis: self
                .landing(0.0)
                .zip(seen(0.0))
                .is_some_and(|(along, [from, to])| (from..=to).contains(&along)),
            solid_angle: disc_solid_angle(detector.window / 2.0, y - spot[1], spot[0] - x),
            incident_clearance: rims
                .map(|rim| y - top[1] + (rim - top[0]) * descent.tan())
                .into_iter()
                .fold(f64::MAX, f64::min),
            reflected_clearance: reflected,
        }
    }

    /// The angle above the horizontal of the ray that is reflected at the position `along` on the sample.
    pub fn reflected_angle(&self, along: f64) -> f64 {
        let [beyond, above] = self.beam.locate(self.sample.point(along));
        self.beam.angle - (above / (self.beam.source_distance + beyond)).atan() + 2.0 * self.sample.tilt
    }

    /// Finds how far the sample may move while `is_good` stays true, or returns `None` if it is already false.
    ///
    /// Each limit is bracketed by doubling a small step, and is then refined by bisection.
    pub fn tolerance(&self, is_good: &dyn Fn(&Alignment) -> bool) -> Option<Tolerance> {
        let limit = |moved: &dyn Fn(f64) -> Sample, most: f64| {
            let holds = |by: f64| is_good(&Self { sample: moved(by), ..*self }.alignment());
            let (mut good, mut bad) = (0.0, most * 1e-9);
            while holds(bad) {
                if bad.abs() >= most.abs() {
                    return most;
                }
                (good, bad) = (bad, 2.0 * bad);
            }
            for _ in 0..40 {
                let middle = f64::midpoint(good, bad);
                *if holds(middle) { &mut good } else { &mut bad } = middle;
            }
            good
        };
        let sample = self.sample;
        is_good(&self.alignment()).then(|| Tolerance {
            height: [-1.0, 1.0]
                .map(|way| limit(&|by| Sample { height: sample.height + by, ..sample }, way * sample.length)),
            tilt: [-1.0, 1.0]
                .map(|way| limit(&|by| Sample { tilt: sample.tilt + by, ..sample }, way * FRAC_PI_2)),
        })
    }
}

/// The solid angle of a disc, seen from a point that is `height` below its plane and `offset` from its axis.
///
/// It is the integral of `1 - cos(polar angle)` over the azimuth, taken around the rim. The integrand is smooth and
/// periodic, so the midpoint rule converges geometrically.
fn disc_solid_angle(radius: f64, height: f64, offset: f64) -> f64 {
    const STEPS: u32 = 1024;
    let part = |turn: f64| {
        let slant = (radius * turn.cos() - offset).hypot(radius * turn.sin()).hypot(height);
        radius * (radius - offset * turn.cos()) / (slant * (slant + height))
    };
    midpoints(TAU, STEPS).map(part).sum::<f64>() * TAU / f64::from(STEPS)
}
