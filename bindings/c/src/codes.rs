//! The enums of the header. C can put any number in a field, so fields are `u32`s, and [`choose`] checks them.

use crate::status::{Fault, Result};

/// 0 is false, and anything else is true. Truecast writes 0 or 1.
pub type tc_bool = u32;

/// No triangle, widget, channel or animation.
pub const TC_NONE: u32 = 0xffff_ffff;

/// This bit of a mover's `history` is set if its last step needed too many legs, and ended before its time was up.
pub const TC_CUT_SHORT: u32 = 0x8000_0000;

/// The value of a code, from a list in the order of its enum.
#[inline]
pub(crate) fn choose<T: Copy>(what: &str, code: u32, values: &[T]) -> Result<T> {
    values.get(code as usize).copied().ok_or_else(|| Fault::value(format!("{code} is not a {what}")))
}

/// The code of a value, from such a list.
#[inline]
pub(crate) fn code<T: PartialEq>(value: T, values: &[T]) -> u32 {
    values.iter().position(|it| *it == value).map_or(TC_NONE, |place| place as u32)
}

/// The type of the numbers in an array.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum tc_scalar {
    /// `float`.
    Float = 0,
    /// `double`.
    Double = 1,
}

/// Which faces a query passes through.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum tc_cull {
    /// Both faces are hit.
    None = 0,
    /// Only front faces are hit.
    Back = 1,
    /// Only back faces are hit.
    Front = 2,
}

/// What an object does to a query on a channel.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum tc_response {
    /// It stops the query.
    Block = 0,
    /// It is reported by a trace, and lets the query pass.
    Overlap = 1,
    /// It is not seen.
    Ignore = 2,
}

/// How a scene finds its objects. The answers are the same with each.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum tc_index {
    /// A tree of boxes, which suits most scenes.
    Tree = 0,
    /// A grid, for many moving objects of one size.
    Grid = 1,
    /// A loose octree.
    Octree = 2,
}

/// How long to spend on a mesh's tree. The answers are the same with each.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum tc_quality {
    /// Balanced.
    Default = 0,
    /// The quickest build.
    Fast = 1,
    /// The quickest queries.
    High = 2,
}

/// What a ray does at a contact.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum tc_crossing {
    /// Only `tc_cast_all` and the overlaps of `tc_trace` find it out.
    Unknown = 0,
    /// It passes from the front of the surface to the back.
    Enter = 1,
    /// It passes from the back to the front.
    Exit = 2,
    /// It stays on the side that it came from.
    Touch = 3,
}

/// The part of an object that is touched.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum tc_feature {
    /// A face, or a curved surface.
    Face = 0,
    /// An edge.
    Edge = 1,
    /// A corner.
    Vertex = 2,
}

/// What a shape is made of.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum tc_kind {
    /// In a `tc_mover`: its `shape` handle is used.
    None = 0,
    /// Has a radius.
    Sphere = 1,
    /// Has a radius and a height.
    Capsule = 2,
    /// Has a size.
    Box = 3,
    /// Has a radius and a height.
    Cylinder = 4,
    /// The endless plane.
    Plane = 5,
    /// Has a size in X and Y. A flat panel is one.
    Rectangle = 6,
    /// Triangles. A curved panel is one.
    Mesh = 7,
    /// A convex solid of triangles.
    Hull = 8,
    /// A grid of triangles.
    HeightField = 9,
}

/// Where a point is among solids.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum tc_side {
    /// In no solid.
    Outside = 0,
    /// Within a solid.
    Inside = 1,
    /// Exactly on a closed surface.
    Surface = 2,
    /// In no solid, but the nearest surface is a mesh that is not closed, and so has no inside.
    Open = 3,
}

/// How a query stands to an object. Each says what a finding's `by` measures.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum tc_reason {
    /// It is the answer, at this distance.
    Hit = 0,
    /// Another object comes first, by this much.
    Blocked = 1,
    /// The range would have to grow by this much.
    OutOfRange = 2,
    /// It lies this far behind the start.
    Behind = 3,
    /// The face that is met is culled.
    BackFace = 4,
    /// A layer mask, a channel, the ignore list or the predicate rejects it.
    Filtered = 5,
    /// It is disabled, empty or scaled to nothing.
    Disabled = 6,
    /// The query starts in it, this far from the way out.
    StartedInside = 7,
    /// The query passes it with this gap.
    NearMiss = 8,
    /// The ray goes through a crack, a hole or a seam this wide.
    Hole = 9,
    /// The answer differs in its last pose, or where it is drawn, which is this far away.
    Moved = 10,
    /// It is hit if the query is read in the object's own space, which shifts the start this far.
    WrongSpace = 11,
    /// Of its simple and its detailed shape one is hit, and the other is missed by this much.
    ColliderMismatch = 12,
}

/// The change that removes one cause of a miss.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum tc_remedy {
    /// There is nothing to change.
    None = 0,
    /// Pass through the objects that `tc_finding_blockers` lists.
    Ignore = 1,
    /// Let the query go at least `remedy_length`.
    RaiseMax = 2,
    /// Let the ray hit from `remedy_length` on.
    LowerMin = 3,
    /// Negate the direction.
    Reverse = 4,
    /// Use `TC_CULL_NONE`.
    StopCulling = 5,
    /// Add one of the layers in `remedy_number` to the filter's mask.
    AddLayers = 6,
    /// Make the object block channel `remedy_number`.
    BlockChannel = 7,
    /// Take the object off the filter's ignore list.
    StopIgnoring = 8,
    /// Make the predicate keep the hit.
    RelaxPredicate = 9,
    /// Enable the object.
    Enable = 10,
    /// Give the object a size on every axis, or its mesh some triangles.
    GiveSize = 11,
    /// Set the filter's `solid`, if being inside should count as a hit.
    Solid = 12,
    /// Head for `remedy_point` from the same start.
    AimAt = 13,
    /// Weld the objects by `remedy_length`.
    Weld = 14,
    /// Cover the opening.
    Patch = 15,
    /// Ask before the object is moved, or with a query as new as its pose.
    AskBeforeMove = 16,
    /// Put the object where it is drawn.
    MoveToDrawn = 17,
    /// Take the query through the object's transform.
    MapToWorld = 18,
    /// Set the filter's `simple` to `remedy_number`, or make the two shapes agree.
    UseSimple = 19,
    /// Turn the panel round, or make it two-sided.
    MakeTwoSided = 20,
}

/// Which text of a finding to get.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum tc_finding_part {
    /// The fact and its remedy.
    Sentence = 0,
    /// The reason's name, such as "near-miss".
    Reason = 1,
    /// The name of the widget at `pixel`, or "".
    Widget = 2,
    /// The name of the nearest widget that is missed, or "".
    MissedWidget = 3,
}

/// How a camera projects.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum tc_projection {
    /// From `eye`, `target`, `up` and `vertical_angle`.
    Perspective = 0,
    /// From `eye`, `target`, `up` and `height`.
    Orthographic = 1,
    /// From matrices with depth from -1 to 1 and Y up, as Unity's `projectionMatrix` is.
    Opengl = 2,
    /// From matrices with depth from 0 to 1 and Y up.
    Direct3d = 3,
    /// From matrices with depth from 0 to 1 and Y down.
    Vulkan = 4,
}

/// What drives a pointer, which sets how much it forgives.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum tc_device {
    /// No tolerance or hysteresis; a drag starts after 0.2 degrees.
    Mouse = 0,
    /// A tolerance of 1 degree and hysteresis of 0.5; a drag starts after 1.5.
    Hand = 1,
    /// A tolerance of 2 degrees and hysteresis of 1; a drag starts after 3.
    Gaze = 2,
}

/// What a pointer did. Each enter is followed by one leave, and each press by one release or cancel.
///
/// cbindgen:rename-all=ScreamingSnakeCase
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum tc_event_kind {
    /// It came onto the target.
    TcEventEnter = 0,
    /// It went off.
    TcEventLeave = 1,
    /// The button went down. Until it comes up, no other target gets an event.
    TcEventPress = 2,
    /// It moved while pressed, perhaps off the panel.
    TcEventDrag = 3,
    /// The button came up, wherever the pointer is.
    TcEventRelease = 4,
    /// It came up on the target that was pressed. This follows the release.
    TcEventClick = 5,
    /// The press ended because the ray was lost, or the target was removed or disabled.
    TcEventCancel = 6,
}

/// How well a ray fixes the place of a drag.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum tc_grip {
    /// Well.
    Firm = 0,
    /// It is within 2 degrees of the axis or the plane, so a tremor moves the place a long way.
    IllConditioned = 1,
    /// It points away, or is within the least angle. The place is the last one.
    Lost = 2,
}

/// How a billboard turns.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum tc_facing {
    /// Parallel to the screen.
    View = 0,
    /// Toward the eye, with its top as near to up as that allows.
    Eye = 1,
    /// Toward the eye, turning only about up.
    Upright = 2,
}
