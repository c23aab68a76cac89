//! Checks the wires of a plan against walls, devices and each other, and repairs crossings with gaps, hops or
//! detours.
//!
//! ```
//! use truecast::planar::wiring::{Item, Plan};
//! use truecast::planar::{Curve, Polyline};
//!
//! let wire = Polyline::from_curve(Curve::segment([0.0, 0.0], [10.0, 0.0])?).unwrap();
//! let device = Polyline::rectangle([4.0, -1.0], [6.0, 2.0])?;
//! let plan = Plan::new(vec![Item::wire(wire), Item::obstacle(device, 0)], 1e-6)?;
//! assert_eq!(plan.meetings().crossings.len(), 2);
//!
//! let repairs = plan.reroute(0.5)?;
//! let detour = &repairs[0].outcome.as_ref().unwrap()[0];
//! assert!((detour.bounds()[0].y + 1.5).abs() < 1e-9);
//! # Ok::<(), truecast::Error>(())
//! ```

mod across_items;
mod areas;
mod clearance;
mod cuts;
mod pieces;
mod reroute;
mod rims;
mod route;
mod router;

use std::collections::BTreeMap;
use std::fmt;

pub use clearance::TooClose;

use super::{Intersection, Kind, Pair, Polyline, Rules, joints};
use crate::math::check_not_negative;
use crate::{Error, MAX_COORDINATE};
use areas::Areas;
use pieces::Pieces;

/// A wire that connects to a device, or hops over it, is allowed this many times a distance along its length to get
/// that far clear. That is enough to leave at 15°.
const DEPARTURE: f64 = 4.0;

/// A wire or an obstacle in a [`Plan`]. An item can be both.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Item {
    /// Its centre line. A closed path is only an outline, and its inside is not an obstacle.
    pub path: Polyline,
    /// Whether it is checked against the obstacles.
    pub is_wire: bool,
    /// The device that it belongs to if it is an obstacle, and otherwise `None`. A wire may come close to a device in
    /// order to end on it.
    pub device: Option<usize>,
    /// Whether repairs must leave it as it is.
    pub is_fixed: bool,
    /// The width of an obstacle, or its greatest width if that varies. The default is 0. A wire has no width.
    ///
    /// A wire crosses a wide obstacle wherever it runs through its [area](Item::area), and clearances are measured
    /// from the outline of that. A wire may still end in it, after at most twice this length inside.
    pub width: f64,
    /// Closed outlines that together cover a wide obstacle. If this is empty, as it is by default, [`Plan::new`] fills it
    /// in from `path` and `width`. For a width that varies, use [`Polyline::stroked`].
    pub area: Vec<Polyline>,
}

impl Item {
    /// Makes a wire. To check other wires, and this wire itself, against it, give it a `device` number of its own.
    pub fn wire(path: Polyline) -> Self {
        Self { path, is_wire: true, device: None, is_fixed: false, width: 0.0, area: Vec::new() }
    }

    /// Makes an obstacle, such as a wall or a part of a device. All parts of one device have the same number.
    pub fn obstacle(path: Polyline, device: usize) -> Self {
        Self { path, is_wire: false, device: Some(device), is_fixed: true, width: 0.0, area: Vec::new() }
    }
}

/// An intersection of a wire with an obstacle. If both are wires, `wire` is the later one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Meeting {
    /// The index of the wire among the items.
    pub wire: usize,
    /// The index of the obstacle among the items.
    pub other: usize,
    /// Where and how they intersect. In each pair of values, the first is for the wire and the second for the
    /// obstacle's centre line.
    pub intersection: Intersection,
}

/// All intersections of wires with obstacles. Each list is sorted by wire, and then along each wire.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Meetings {
    /// The places where a wire passes to the other side of an obstacle, or runs through a wide one.
    pub crossings: Vec<Meeting>,
    /// The crossings that lie on a hop. A hop is a half circle between two other pieces of a wire, with a corner
    /// where it joins them.
    pub hopped: Vec<Meeting>,
    /// Contacts at ends and vertices, tangencies, overlaps, and crossings within a [lead](Plan::with_lead).
    pub touches: Vec<Meeting>,
}

/// The result of repairing one wire.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Repair {
    /// The index of the wire among the items.
    pub wire: usize,
    /// The paths that replace the wire, or the reason why it stays as it is.
    pub outcome: Result<Vec<Polyline>, Unrepaired>,
}

/// Why a wire could not be repaired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unrepaired {
    /// It is [fixed](Item::is_fixed).
    Fixed,
    /// The hops would take up the whole wire.
    TooShort,
    /// One of its ends is too close to an obstacle that it does not end on, or is inside a device.
    EndBlocked,
    /// The obstacles and their clearance leave no way from one of its ends to the other.
    NoDetour,
    /// It crosses at one of its ends, where another wire continues. A hop or a detour would have to change both
    /// wires.
    AtJoint,
}

impl fmt::Display for Unrepaired {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed => write!(f, "it cannot be changed"),
            Self::TooShort => write!(f, "it is too short for hops of this radius"),
            Self::AtJoint => {
                write!(f, "it crosses at its joint with another wire; join the two into one polyline")
            }
            Self::EndBlocked => write!(
                f,
                "there is no detour: an end is within the clearance of an obstacle, or inside a device"
            ),
            Self::NoDetour => write!(
                f,
                "there is no detour: obstacles and their clearance wall its ends off from each other"
            ),
        }
    }
}

impl std::error::Error for Unrepaired {}

/// Wires and obstacles in a spatial index, ready to be checked and repaired.
#[derive(Clone, Debug)]
#[doc(alias = "drc", alias = "clash")]
pub struct Plan {
    items: Vec<Item>,
    rules: Rules,
    lead: f64,
    obstacles: Pieces,
    areas: Areas,
}

impl Plan {
    /// Indexes the items. Curves that are within the length `tolerance` of each other count as touching.
    pub fn new(mut items: Vec<Item>, tolerance: f64) -> Result<Self, Error> {
        if let Some(item) = items.iter().find(|item| !(0.0..=MAX_COORDINATE).contains(&item.width)) {
            return Err(Error::Invalid {
                what: "an obstacle's width",
                rule: "from 0 to 1e30",
                value: item.width,
            });
        }
        for item in &mut items {
            if item.is_wire || item.device.is_none() {
                (item.width, item.area) = (0.0, Vec::new());
            } else if item.width > 0.0 && item.area.is_empty() {
                item.area = item.path.stroked(&vec![[item.width; 2]; item.path.pieces().len()])?;
            }
        }
        let (obstacles, areas) = (Pieces::of(&items, |item| item.device.is_some()), Areas::of(&items));
        Ok(Self { rules: Rules::within(tolerance)?, lead: 0.0, items, obstacles, areas })
    }

    /// Allows this length at each end of a wire to lead into a device, as a wire that is drawn to the middle of a
    /// lamp does.
    ///
    /// Whatever a lead crosses or comes close to is part of the connection, so it is neither a crossing nor too
    /// close, and is not repaired. The default is 0.
    pub fn with_lead(self, length: f64) -> Result<Self, Error> {
        Ok(Self { lead: check_not_negative("a lead", length)?, ..self })
    }

    /// The items, in the order given.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// Finds the intersections of wires with obstacles.
    ///
    /// There is a crossing for each pair of pieces that cross, and for each vertex at which a wire changes sides.
    /// Items that are joined end to end cross as a single polyline would. A wire that runs through a wide obstacle
    /// also crosses it where it misses the centre line.
    pub fn meetings(&self) -> Meetings {
        let wires = Pieces::of(&self.items, |item| item.is_wire);
        let mut couples = BTreeMap::<[usize; 2], Vec<Pair>>::new();
        for pair in wires.intersections_with(&self.obstacles, self.rules) {
            let (ours, theirs) = (wires.owners[pair.curves[0]], self.obstacles.owners[pair.curves[1]]);
            if self.is_center_line(theirs) && (ours > theirs || !self.are_mutual(ours.0, theirs.0)) {
                couples
                    .entry([ours.0, theirs.0])
                    .or_default()
                    .push(Pair { curves: [ours.1, theirs.1], ..pair });
            }
        }
        let mut all = Vec::new();
        for ([wire, other], pairs) in couples {
            let mut found = joints::join([wire, other].map(|item| &self.items[item].path), pairs, self.rules);
            // A wire that is checked against itself touches itself at every vertex, so only its true crossings are
            // kept.
            found
                .retain(|found| wire != other || found.kind == Kind::Crossing && !self.is_joint(wire, found));
            all.extend(found.into_iter().map(|intersection| Meeting { wire, other, intersection }));
        }
        self.add_joint_crossings(&mut all);
        self.add_passages(&mut all);
        all.sort_by(|a, b| {
            a.wire.cmp(&b.wire).then(a.intersection.along[0].total_cmp(&b.intersection.along[0]))
        });
        let mut meetings = Meetings::default();
        for meeting in all {
            let Meeting { wire, other, intersection: Intersection { kind, along, .. } } = meeting;
            let hops = |item: usize, along| {
                self.items[item].is_wire && cuts::is_on_hop(&self.items[item].path, along)
            };
            match kind {
                _ if self.is_entry(&self.items[wire].path, other, along) => meetings.touches.push(meeting),
                Kind::Crossing if hops(wire, along[0]) || hops(other, along[1]) => {
                    meetings.hopped.push(meeting)
                }
                Kind::Crossing => meetings.crossings.push(meeting),
                _ => meetings.touches.push(meeting),
            }
        }
        meetings
    }

    /// Returns the plan with each repaired wire replaced by its new paths, so that you can check what is left.
    pub fn repaired(&self, repairs: &[Repair]) -> Self {
        let mut paths: Vec<_> = self.items.iter().map(|item| std::slice::from_ref(&item.path)).collect();
        for repair in repairs {
            if let (Some(paths), Ok(parts)) = (paths.get_mut(repair.wire), &repair.outcome) {
                *paths = parts;
            }
        }
        let mut items = Vec::new();
        for (item, paths) in self.items.iter().zip(paths) {
            items.extend(paths.iter().map(|path| Item {
                path: path.clone(),
                area: item.area.clone(),
                ..*item
            }));
        }
        let (obstacles, areas) = (Pieces::of(&items, |item| item.device.is_some()), Areas::of(&items));
        Self { obstacles, areas, items, ..*self }
    }

    /// Whether a piece of an item is part of its centre line, rather than an edge of its area.
    fn is_center_line(&self, (item, piece): (usize, usize)) -> bool {
        piece < self.items[item].path.pieces().len()
    }

    /// Whether a position on a wire is within the lead at its start, and whether it is within the lead at its end.
    fn in_leads(&self, path: &Polyline, along: f64) -> [bool; 2] {
        let station = path.length_to(along);
        [station, path.length() - station].map(|length| !path.is_closed() && length < self.lead)
    }

    /// Whether an intersection of a wire's `path` with the item `other` is within a lead of either of them.
    fn is_entry(&self, path: &Polyline, other: usize, along: [f64; 2]) -> bool {
        let other = &self.items[other];
        self.in_leads(path, along[0]).contains(&true)
            || other.is_wire && self.in_leads(&other.path, along[1]).contains(&true)
    }

    /// Whether the wire is also an obstacle and the obstacle is also a wire, so that each is checked against the
    /// other.
    fn are_mutual(&self, wire: usize, other: usize) -> bool {
        self.items[wire].device.is_some() && self.items[other].is_wire
    }

    /// Whether an intersection of a wire with itself is just one of its vertices, found from the two pieces that end
    /// there.
    fn is_joint(&self, wire: usize, found: &Intersection) -> bool {
        let path = &self.items[wire].path;
        let apart = (path.length_to(found.along[0]) - path.length_to(found.along[1])).abs();
        let apart = if path.is_closed() { apart.min(path.length() - apart) } else { apart };
        apart <= 4.0 * (self.rules.tolerance + super::RESOLUTION * path.length())
    }
}
