//! Exact, fast raycasts, shape casts, picking and a character controller for Bevy.
//!
//! Add [`TruecastPlugin`], give entities a [`Collider`], and run queries through a [`SpatialQuery`]. It sees every
//! `Transform` as it is when the system starts, without waiting for `GlobalTransform`. The manual's page is
//! `docs/bevy.md`.

#![allow(clippy::type_complexity, reason = "Bevy's queries are spelled as types")]

mod billboard;
mod collider;
mod colliders;
mod gizmos;
mod hierarchy;
mod picking;
mod plugin;
mod problem;
mod query;
mod walker;

pub use billboard::{Avoidance, Billboard, BillboardState, Facing};
pub use collider::{Collider, ColliderLayers, CustomShape};
pub use colliders::Colliders;
pub use gizmos::{DrawTruecast, ShowGizmo, TruecastGizmoPlugin, TruecastGizmos};
pub use picking::{TruecastPickingCamera, TruecastPickingPlugin, TruecastPickingSettings};
pub use plugin::{TruecastPlugin, TruecastSystems};
pub use problem::Problem;
pub use query::{
    Explanation, Finding, NearestPoint, RayHit, SpatialFilter, SpatialQuery, SweepHit, sync_colliders,
};
pub use truecast;
pub use truecast::{Cull, Reason};
pub use walker::{Ground, Platform, WalkInput, Walker, WalkerState};

/// The items that most apps use.
pub mod prelude {
    pub use crate::{
        Avoidance, Billboard, Collider, ColliderLayers, Colliders, Cull, DrawTruecast, Facing, Platform,
        RayHit, ShowGizmo, SpatialFilter, SpatialQuery, TruecastGizmoPlugin, TruecastPickingCamera,
        TruecastPickingPlugin, TruecastPickingSettings, TruecastPlugin, TruecastSystems, WalkInput, Walker,
        WalkerState, sync_colliders,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
mod manual {}
