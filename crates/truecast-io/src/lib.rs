//! Files for Truecast: meshes, scene files, tables and pictures.

mod error;
#[doc(hidden)]
pub mod text;

pub use error::{Error, Place, Result};
