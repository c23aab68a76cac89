//! Files for Truecast: meshes, scene files, tables and pictures.

mod error;
mod output;
pub mod table;
#[doc(hidden)]
pub mod text;

pub use error::{Error, Place, Result};
pub use output::OutputFile;
