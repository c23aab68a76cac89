//! The options that control how a DXF or DWG drawing is loaded.

use std::path::Path;

use clap::Args;
use truecast_io::drawing::Drawing;

use crate::{Result, console};

#[derive(Args)]
pub(crate) struct DrawingArgs {
    /// The encoding of a DXF file that names the wrong one or none, such as gbk or shift_jis
    #[arg(long, value_name = "NAME", help_heading = "Loading")]
    pub(crate) encoding: Option<String>,
}

impl DrawingArgs {
    pub(crate) fn load(&self, path: &Path) -> Result<Drawing> {
        let drawing = match &self.encoding {
            Some(encoding) => Drawing::load_with_encoding(path, encoding)?,
            None => Drawing::load(path)?,
        };
        console::warn(drawing.warnings());
        Ok(drawing)
    }
}
