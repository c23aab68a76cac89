//! Files for Truecast: meshes, scene files, tables and pictures.

mod capture;
pub mod drawing;
mod error;
mod gizmo_file;
pub mod image;
mod limits;
mod load;
mod model;
mod moment;
mod output;
mod picture;
pub mod render;
mod scene_file;
mod source;
mod svg;
pub mod table;
#[doc(hidden)]
pub mod text;
#[cfg(feature = "xray")]
pub mod xray;

pub use capture::{is_capture, load_capture, save_capture};
pub use error::{Error, Place, Result};
pub use gizmo_file::save_gizmos;
pub use load::{LoadOptions, Loaded, load, load_with};
pub use model::{AnimatedModel, Animation};
pub use output::OutputFile;
pub use picture::Picture;
pub use scene_file::save_scene;
