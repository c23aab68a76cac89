//! Debug drawing: turns query results into coloured lines and points that any engine can draw.
//!
//! Queries never draw. Their results are converted afterwards, so drawing costs nothing unless it is used.
//!
//! ```
//! use truecast::gizmo::{Color, Gizmos};
//! use truecast::{Filter, Object, Ray, Scene, Shape};
//!
//! let mut scene = Scene::new();
//! scene.add(Object::new("ball", Shape::sphere(1.0)?))?;
//! let ray = Ray::new([0.0, 0.0, 5.0], [0.0, 0.0, -1.0])?;
//!
//! let mut gizmos = Gizmos::new();
//! if let Some(hit) = scene.cast(&ray, &Filter::new()) {
//!     gizmos.ray(&ray, hit.distance, Color::QUERY).hit(hit.point, hit.normal, 0.2);
//! }
//! for line in gizmos.lines() {
//!     println!("{} to {} in {:?}", line.from, line.to, line.color);
//! }
//! # Ok::<(), truecast::Error>(())
//! ```

mod camera_and_panel;
mod finding;
mod list;
mod marks;
mod wireframe;

pub use list::{Color, Gizmos, Line, Point};
