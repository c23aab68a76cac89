//! Files for Truecast: meshes, scene files, tables and pictures.

mod error;
mod limits;
mod load;
mod model;
mod output;
mod picture;
pub mod render;
mod scene_file;
mod source;
pub mod table;
#[doc(hidden)]
pub mod text;

pub use error::{Error, Place, Result};
pub use load::{LoadOptions, Loaded, load, load_with};
pub use output::OutputFile;
pub use picture::Picture;
