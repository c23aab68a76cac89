//! When a part on a conveyor breaks a sensor's beam, and whether a trigger can miss it.

use super::advance::entry;
use super::{Piece, Trail, check_length};
use crate::Error;
use crate::math::{Pose, Transform, Vec3, check_point, check_size};
use crate::shape::convex::Convex;
use crate::shape::{Geometry, Shape};

/// A sensor's beam: all that is within a radius of the segment from emitter to receiver.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sensor {
    center: Vec3,
    half: Vec3,
    radius: f64,
}

/// The times for which a part is in a beam.
#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    spans: Vec<(f64, f64)>,
}

impl Sensor {
    /// A beam without width.
    pub fn new(emitter: impl Into<Vec3>, receiver: impl Into<Vec3>) -> Result<Self, Error> {
        let from = check_point("the sensor's emitter", emitter.into())?;
        let half = (check_point("the sensor's receiver", receiver.into())? - from) * 0.5;
        check_size("the beam's length", 2.0 * half.max_abs())?;
        Ok(Self { center: from + half, half, radius: 0.0 })
    }

    /// Gives the beam a width. A part is in it as soon as it touches it.
    pub fn with_radius(self, radius: f64) -> Result<Self, Error> {
        Ok(Self { radius: check_length("the beam's radius", radius)?, ..self })
    }

    /// When a part is in the beam. It is at `transform` at time zero, and has `velocity` before and after.
    ///
    /// ```
    /// # use truecast::{Sensor, Shape, Transform};
    /// let (carton, start) = (Shape::cuboid([0.25; 3])?, Transform::from_translation([-1.0, 0.0, 0.0]));
    /// let sensor = Sensor::new([0.0, 0.0, -1.0], [0.0, 0.0, 1.0])?;
    /// let passage = sensor.passage(&carton, &start, [2.0, 0.0, 0.0])?;
    /// assert_eq!(passage.spans(), [(0.4375, 0.5625)]);
    /// assert!(!passage.can_be_missed(10.0, 0.02)? && passage.can_be_missed(10.0, 0.03)?);
    /// # Ok::<(), truecast::Error>(())
    /// ```
    pub fn passage(
        &self,
        part: &Shape,
        transform: &Transform,
        velocity: impl Into<Vec3>,
    ) -> Result<Passage, Error> {
        let (pose, velocity) = (Pose::new(*transform)?, check_point("the part's velocity", velocity.into())?);
        let speed = check_size("the part's speed", velocity.length())?;
        if matches!(part.geometry(), Geometry::Plane) {
            return Err(Error::Invalid { what: "the part's size", rule: "finite", value: f64::INFINITY });
        }
        // The part stays, and the beam sweeps through it the other way.
        let (beam, direction) = (Convex::capsule(Vec3::ZERO, self.half, self.radius), velocity / -speed);
        let mut spans = Vec::new();
        for way in [direction, -direction] {
            let trail = Trail { convex: &beam, origin: self.center, direction: way, margin: 0.0 };
            trail.pieces(part, &pose, f64::INFINITY, &mut |piece| {
                spans.extend(span_in(&beam, piece, direction));
                f64::INFINITY
            });
        }
        spans.sort_unstable_by(|a, b| a.from.total_cmp(&b.from).then(a.to.total_cmp(&b.to)));
        spans.dedup_by(|next, joined| {
            let joins = next.from - joined.to <= next.doubt + joined.doubt;
            if joins && next.to > joined.to {
                (joined.to, joined.doubt) = (next.to, next.doubt);
            }
            joins
        });
        Ok(Passage { spans: spans.iter().map(|span| (span.from / speed, span.to / speed)).collect() })
    }
}

/// The travels between which the beam touches one piece, and how far rounding may have moved them.
struct Span {
    from: f64,
    to: f64,
    doubt: f64,
}

fn span_in(beam: &Convex<'_>, piece: &Piece<'_>, direction: Vec3) -> Option<Span> {
    let (pair, slack) = piece.against(beam);
    let (from, to) = (entry(&pair, direction)?, -entry(&pair, -direction)?);
    Some(Span { from: from.min(to), to: from.max(to), doubt: slack })
}

impl Passage {
    /// Each time of entering the beam, with the time of leaving it, in order. A hole in the part makes two.
    pub fn spans(&self) -> &[(f64, f64)] {
        &self.spans
    }

    /// When the part first enters the beam, unless it never does.
    pub fn enter(&self) -> Option<f64> {
        self.spans.first().map(|span| span.0)
    }

    /// When it leaves for good.
    pub fn leave(&self) -> Option<f64> {
        self.spans.last().map(|span| span.1)
    }

    /// Whether a sensor that fires `rate` times in unit time can, with bad timing, never have the part in its
    /// beam for a whole `exposure`.
    pub fn can_be_missed(&self, rate: f64, exposure: f64) -> Result<bool, Error> {
        Ok(self.chance_of_miss(rate, exposure)? > 0.0)
    }

    /// The share of parts that such a sensor misses, if they come at random times.
    pub fn chance_of_miss(&self, rate: f64, exposure: f64) -> Result<f64, Error> {
        let (rate, exposure) =
            (check_size("the trigger rate", rate)?, check_length("the exposure", exposure)?);
        // The phases of the trigger that catch the part, as arcs of a circle of length 1.
        let (mut arcs, start) = (Vec::new(), self.enter().unwrap_or(0.0));
        for &(enter, leave) in self.spans.iter().filter(|span| span.1 - span.0 > exposure) {
            let (from, length) = (((enter - start) * rate).fract(), (leave - enter - exposure) * rate);
            if length >= 1.0 {
                return Ok(0.0);
            }
            arcs.extend([(from, from + length), (from - 1.0, from + length - 1.0)]);
        }
        arcs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut missed, mut covered) = (0.0, 0.0f64);
        for (from, to) in arcs {
            missed += (from - covered).max(0.0);
            covered = covered.max(to);
        }
        Ok(missed + (1.0 - covered).max(0.0))
    }
}
