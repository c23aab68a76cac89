//! The parts of a TXRF instrument, as seen from the side.
//!
//! X runs in the direction of the beam, and Y is up. The origin is at the centre of the sample's surface when the
//! sample is not raised. All parts are centred on the same vertical plane.

use std::f64::consts::FRAC_PI_2;

use crate::error::{Error, require};

/// An X-ray beam: the rays from a source through a slit, which are spread evenly over the slit's opening.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Beam {
    /// The centre of the slit.
    pub slit: [f64; 2],
    /// The angle of the beam's axis below the horizontal.
    pub angle: f64,
    /// The opening of the slit.
    pub height: f64,
    /// The width of the beam on the sample. The default is 0.
    pub width: f64,
    /// The distance from the source to the slit, which is infinite for a parallel beam.
    pub source_distance: f64,
    /// The height of the source, which blurs the ends of the footprint. The default is 0.
    pub source_height: f64,
}

impl Beam {
    /// A parallel beam, aimed at the origin.
    pub fn parallel(angle: f64, height: f64) -> Self {
        Self { slit: [0.0; 2], angle, height, width: 0.0, source_distance: f64::INFINITY, source_height: 0.0 }
    }

    /// A divergent beam from a source through a slit whose opening is `height`.
    pub fn through_slit(source: [f64; 2], slit: [f64; 2], height: f64) -> Self {
        let (run, fall) = (slit[0] - source[0], source[1] - slit[1]);
        Self { slit, source_distance: run.hypot(fall), ..Self::parallel(fall.atan2(run), height) }
    }

    /// The coordinates of a point in the beam's frame: its distance beyond the slit, and its height above the axis.
    pub(crate) fn locate(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let ((sin, cos), [x, y]) = (self.angle.sin_cos(), [x - self.slit[0], y - self.slit[1]]);
        [x * cos - y * sin, x * sin + y * cos]
    }

    /// Returns a ray from the centre of the source, as the point where it passes the slit and its angle below the
    /// horizontal. `share` runs from -0.5 at the lower edge of the slit to 0.5 at the upper edge.
    pub fn ray(&self, share: f64) -> ([f64; 2], f64) {
        let ((sin, cos), offset) = (self.angle.sin_cos(), share * self.height);
        (
            [self.slit[0] + offset * sin, self.slit[1] + offset * cos],
            self.angle - (offset / self.source_distance).atan(),
        )
    }
}

/// A flat sample carrier or wafer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// Its diameter, or its length along the beam.
    pub length: f64,
    /// The width of a rectangle, or `None` for a disc.
    pub width: Option<f64>,
    /// The width of the rim that is not usable (the edge exclusion).
    pub edge: f64,
    /// How far it is raised.
    pub height: f64,
    /// Its tilt about its centre. A positive tilt raises the far end, and increases the glancing angle.
    pub tilt: f64,
}

impl Sample {
    /// A level disc at the origin, usable to its edge.
    pub fn disc(diameter: f64) -> Self {
        Self { length: diameter, width: None, edge: 0.0, height: 0.0, tilt: 0.0 }
    }

    /// The point of the surface at the distance `along` from its centre, in the direction of the beam.
    pub fn point(&self, along: f64) -> [f64; 2] {
        [along * self.tilt.cos(), self.height + along * self.tilt.sin()]
    }

    /// Half of the sample's length at a lateral offset from its centre line, after removing a rim of the given width.
    /// It is `None` if the sample does not extend that far to the side.
    pub(crate) fn half_chord(&self, lateral: f64, rim: f64) -> Option<f64> {
        match self.width {
            Some(width) => (lateral.abs() <= width / 2.0 - rim).then_some(self.length / 2.0 - rim),
            None => half_chord(self.length / 2.0 - rim, lateral),
        }
    }
}

pub(crate) fn half_chord(radius: f64, lateral: f64) -> Option<f64> {
    (lateral.abs() <= radius).then(|| (radius * radius - lateral * lateral).sqrt())
}

/// A detector with a round window, which looks straight down at the sample.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Detector {
    /// The centre of the window.
    pub center: [f64; 2],
    /// The diameter of the window.
    pub window: f64,
    /// The diameter of the housing, which is level with the window. The default is the window's.
    pub housing: f64,
    /// The angle from the vertical up to which its collimator lets it see. The default is 0, so that it sees only
    /// what lies under the window.
    pub acceptance: f64,
}

impl Detector {
    /// A detector whose window has the diameter `window`, and is `height` above the origin.
    pub fn new(window: f64, height: f64) -> Self {
        Self { center: [0.0, height], window, housing: window, acceptance: 0.0 }
    }
}

/// An instrument: a beam, a sample and optionally a detector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setup {
    pub(crate) beam: Beam,
    pub(crate) sample: Sample,
    pub(crate) detector: Option<Detector>,
}

impl Setup {
    /// Assembles an instrument. It refuses sizes that are negative or not finite, a beam that does not run towards
    /// +X, a slit that is not before the sample, and a detector that is not above it.
    pub fn new(beam: Beam, sample: Sample, detector: Option<Detector>) -> Result<Self, Error> {
        let positive = |what, value: f64| require(value > 0.0, what, "positive", value);
        let size = |what, value: f64| require(value >= 0.0, what, "0 or more", value);
        let slope = |what, value: f64| {
            require(value.abs() <= FRAC_PI_2, what, "within 90° of level", value.to_degrees())
        };
        positive("the beam's height", beam.height)?;
        positive("the distance from source to slit", beam.source_distance.clamp(f64::MIN, f64::MAX))?;
        slope("the beam, which runs towards +X,", beam.angle)?;
        size("the beam's width", beam.width)?;
        size("the source's height", beam.source_height)?;
        positive("the sample's length", sample.length)?;
        let breadth = sample.width.unwrap_or(sample.length);
        positive("the sample's width", breadth)?;
        let is_narrow = (0.0..sample.length.min(breadth) / 2.0).contains(&sample.edge);
        require(is_narrow, "the sample's unusable edge", "from 0 to under half of its size", sample.edge)?;
        slope("the sample", sample.tilt)?;
        [beam.slit[0], beam.slit[1], sample.height]
            .into_iter()
            .try_for_each(|value| require(true, "a position", "finite", value))?;
        let is_ahead = beam.source_distance.is_infinite() || beam.slit[0] <= -sample.length / 2.0;
        require(is_ahead, "the slit's X", "before the sample, whose centre is at 0", beam.slit[0])?;
        if let Some(Detector { center, window, housing, acceptance }) = detector {
            positive("the detector's window", window)?;
            require(housing >= window, "the detector's housing", "at least as wide as its window", housing)?;
            require(
                (0.0..FRAC_PI_2).contains(&acceptance),
                "the detector's view",
                "from 0 to under 90°",
                acceptance.to_degrees(),
            )?;
            require(true, "a position", "finite", center[0])?;
            positive("the detector's height above the sample", center[1] - sample.point(center[0])[1])?;
        }
        Ok(Self { beam, sample, detector })
    }

    /// The beam.
    pub fn beam(&self) -> &Beam {
        &self.beam
    }

    /// The sample.
    pub fn sample(&self) -> &Sample {
        &self.sample
    }

    /// The detector.
    pub fn detector(&self) -> Option<&Detector> {
        self.detector.as_ref()
    }
}
