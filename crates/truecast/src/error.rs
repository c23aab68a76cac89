//! Why a value was refused.

use crate::math::Vec3;

/// Why a value was refused. Only making values can fail; queries on valid values cannot.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is NaN, infinite or beyond [`MAX_COORDINATE`](crate::MAX_COORDINATE).
    #[error("{what} must be finite and at most 1e30 in size, but holds {value:?}")]
    #[non_exhaustive]
    OutOfBounds {
        /// The quantity at fault.
        what: &'static str,
        /// The first number at fault.
        value: f64,
    },
    /// A direction or an axis has no length.
    #[error("{what} is zero, so it points nowhere")]
    #[non_exhaustive]
    ZeroDirection {
        /// The quantity at fault.
        what: &'static str,
    },
    /// A value breaks a rule of its own.
    #[error("{what} must be {rule}, but is {value:?}")]
    #[non_exhaustive]
    Invalid {
        /// The quantity at fault.
        what: &'static str,
        /// What it has to be.
        rule: &'static str,
        /// What it is.
        value: f64,
    },
    /// A mesh vertex is NaN, infinite or too large.
    #[error("vertex {vertex} must be finite and at most 1e30 in size, but is {value}")]
    #[non_exhaustive]
    BadVertex {
        /// Its number, from 0.
        vertex: usize,
        /// Its position.
        value: Vec3,
    },
    /// A triangle names a vertex, normal or UV that does not exist.
    #[error("triangle {triangle} uses index {index}, but there are only {count} values")]
    #[non_exhaustive]
    BadIndex {
        /// Its number, from 0.
        triangle: usize,
        /// The index at fault.
        index: u32,
        /// How many values there are to choose from.
        count: usize,
    },
    /// Two lists that go together differ in length.
    #[error("expected {expected} {what}, but found {found}")]
    #[non_exhaustive]
    WrongCount {
        /// What was counted.
        what: &'static str,
        /// How many are needed.
        expected: usize,
        /// How many were given.
        found: usize,
    },
    /// There are more of something than Truecast can hold.
    #[error("too many {what}: the limit is {limit}")]
    #[non_exhaustive]
    TooMany {
        /// What was counted.
        what: &'static str,
        /// The most that fit.
        limit: usize,
    },
    /// One item of a list is at fault.
    #[error("{what} {index}: {cause}")]
    #[non_exhaustive]
    Item {
        /// What the list holds.
        what: &'static str,
        /// The item's place, from 0.
        index: usize,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// The points given for a convex hull enclose nothing.
    #[error("a hull needs points that span a volume, but {lie}")]
    #[non_exhaustive]
    FlatHull {
        /// How they lie instead.
        lie: &'static str,
    },
    /// The bytes are not a whole, sound capture.
    #[error("the capture is damaged: {cause}")]
    #[non_exhaustive]
    DamagedCapture {
        /// Where, and how.
        cause: String,
    },
    /// The capture is sound, but this version cannot replay it.
    #[error("the capture needs a newer Truecast: {what}")]
    #[non_exhaustive]
    NewerCapture {
        /// What is new.
        what: String,
    },
    /// The id belongs to an object that was removed.
    #[error("no such object in this scene: it was removed, or the id is another scene's")]
    NoSuchObject,
    /// The object has no vertices to move.
    #[error("the object's shape is not a mesh")]
    NotAMesh,
    /// The shape cannot be swept.
    #[error("a mesh, a height field or a plane cannot be a mover; use a sphere, capsule, box or hull")]
    NotAMover,
    /// A motion's two transforms differ by more than a turn and a move.
    #[error("a motion must be rigid, but its two transforms differ in scale, shear or mirroring")]
    NotRigid,
    /// Two planes were asked for their distance.
    #[error("two endless planes have no nearest points")]
    TwoPlanes,
}

impl Error {
    pub(crate) fn in_item(self, what: &'static str, index: usize) -> Self {
        Self::Item { what, index, cause: Box::new(self) }
    }
}
