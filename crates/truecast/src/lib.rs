//! Exact, fast spatial queries. Rays never slip between triangles, at any scale or distance.
//!
//! ```
//! use truecast::{Filter, Object, Ray, Scene, Shape, Transform};
//!
//! let mut scene = Scene::new();
//! let place = Transform::from_translation([0.0, 0.0, 5.0]);
//! scene.add(Object::new("ball", Shape::sphere(1.0)?).with_transform(place))?;
//!
//! let ray = Ray::new([0.0, 0.0, 0.0], [0.0, 0.0, 1.0])?;
//! let hit = scene.cast(&ray, &Filter::new()).expect("the ball is straight ahead");
//! assert_eq!(hit.distance, 4.0);
//! # Ok::<(), truecast::Error>(())
//! ```
//!
//! Start from [`Scene`]. The crate `truecast-io` loads scenes from files.
//!
//! The features `glam-032`, `glam-033`, `glam-034` and `mint` add conversions for [`Vec2`], [`Vec3`], [`Quat`] and
//! [`Transform`].

mod accel;
pub mod capture;
mod error;
mod explain;
pub mod gizmo;
pub mod ik;
mod math;
pub mod motion;
mod object_id;
pub mod planar;
mod scene;
mod shape;
mod threads;
pub mod ui;

pub use accel::{IndexKind, Quality, simd_level};
pub use error::Error;
pub use explain::{Explanation, Finding, MissedWidget, PanelFinding, Query, Reason, Remedy};
pub use math::{Bounds, Camera, MAX_COORDINATE, Quat, Ray, Scanner, Transform, Vec2, Vec3};
pub use math::{ClipSpace, Handedness, decay, smooth};

pub use scene::Material;
pub use scene::sweep::{Contact, SweepHit};
pub use scene::{
    Candidate, Channel, CompactHit, Crossing, CrossingKind, Cull, Filter, FilterSettings, Hit, HitList, Keep,
    Object, ObjectId, RayArrays, Response, Scalar, Scene, Summary, weld,
};
pub use scene::{NearestPoint, PointQuery, Side, SignedDistance, Solids};
pub use shape::convex::Feature;
pub use shape::sweep::{Flight, Impact, Motion, Mover, Passage, Sensor, Separation, Sweep};
pub use shape::{Geometry, Mesh, MeshCheck, Panel, PanelHit, Shape, ShapeHit, Vertices, Widget};
