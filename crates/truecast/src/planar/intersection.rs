//! The options and the results of intersection queries.

use crate::{Error, MAX_COORDINATE, Vec2};

/// The way in which two curves intersect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Each curve passes from one side of the other to the opposite side, away from the ends of both.
    Crossing,
    /// An end of one curve lies on the other. For polylines, this also covers a vertex at which the polyline turns
    /// back.
    Touch,
    /// The curves are tangent to each other, away from the ends of both.
    Tangent,
    /// The curves coincide over some length.
    Overlap,
}

/// One intersection of two curves. In each pair of values, the first is for the first curve and the second for the
/// second.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Intersection {
    /// The way in which they intersect.
    pub kind: Kind,
    /// The intersection point. For an overlap, this is where the first curve enters it, unless that is infinitely far
    /// away.
    pub point: Vec2,
    /// The parameter of `point` on each curve. A touch at an end has that end's parameter exactly.
    pub along: [f64; 2],
    /// For each curve, the parameters at which an overlap starts and ends. For other kinds, both are equal to
    /// `along`.
    ///
    /// They may be infinite. They decrease on the second curve if it runs in the opposite direction, and they may run
    /// past the start of a closed curve.
    pub spans: [[f64; 2]; 2],
}

impl Intersection {
    pub(super) fn at(kind: Kind, point: Vec2, along: [f64; 2]) -> Self {
        Self { kind, point, along, spans: along.map(|along| [along; 2]) }
    }

    pub(super) fn swapped(mut self) -> Self {
        self.along.reverse();
        self.spans.reverse();
        self
    }
}

/// Which end points belong to a curve. A touch at an open end is not reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ends {
    /// Both ends belong to the curve.
    #[default]
    Closed,
    /// Neither end belongs to the curve.
    Open,
    /// Only the start belongs to the curve, so that a chain of curves has each joint once.
    StartOnly,
    /// Only the end belongs to the curve.
    EndOnly,
}

impl Ends {
    pub(super) fn excludes(self, is_start: bool) -> bool {
        self == Self::Open || self == if is_start { Self::EndOnly } else { Self::StartOnly }
    }
}

/// The tolerance and the end point rules of an intersection query. The default is [`Rules::EXACT`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(alias = "tolerance", alias = "epsilon")]
pub struct Rules {
    pub(super) tolerance: f64,
    pub(super) ends: [Ends; 2],
}

impl Rules {
    /// No tolerance, and closed ends. Straight curves are tested with exact predicates, and arcs to within rounding.
    pub const EXACT: Self = Self { tolerance: 0.0, ends: [Ends::Closed; 2] };

    /// Curves that come within the length `tolerance` of each other intersect, and an intersection that is that close
    /// to an end is a touch.
    pub fn within(tolerance: f64) -> Result<Self, Error> {
        if !(0.0..=MAX_COORDINATE).contains(&tolerance) {
            return Err(Error::Invalid { what: "a tolerance", rule: "from 0 to 1e30", value: tolerance });
        }
        Ok(Self { tolerance, ..Self::EXACT })
    }

    /// Sets which ends belong to the first curve, and which to the second.
    #[must_use]
    pub fn with_ends(self, first: Ends, second: Ends) -> Self {
        Self { ends: [first, second], ..self }
    }
}
