//! The files that `why` can write for one query: a picture, gizmos and a shrunk scene.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use truecast::gizmo::Gizmos;
use truecast::{Explanation, Vec3};
use truecast_io::OutputFile;
use truecast_io::render::{RenderOptions, illustrate};

use super::case::Case;
use super::command;
use super::report::Unit;
use crate::Result;
use crate::args::value;

#[derive(Args)]
#[command(next_help_heading = "Files (of several queries, the last)")]
pub(super) struct FileArgs {
    /// Draw the scene, the query and the finding
    #[arg(long, value_name = "FILE", value_parser = value::png_path())]
    png: Option<PathBuf>,

    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1200x800", value_parser = value::pixels, requires = "png")]
    size: [u32; 2],

    /// Write the picture's lines and points as .gltf or .glb
    #[arg(long, value_name = "FILE", value_parser = value::path(&["gltf", "glb"]))]
    gizmos: Option<PathBuf>,

    /// Keep only what the finding depends on, as a .toml scene, a .rs test or a .tcap capture
    #[arg(long, value_name = "FILE", value_parser = value::path(&["toml", "rs", "tcap"]))]
    shrink: Option<PathBuf>,
}

impl FileArgs {
    pub(super) fn are_wanted(&self) -> bool {
        self.png.is_some() || self.gizmos.is_some() || self.shrink.is_some()
    }

    /// Writes the requested files. If one is a shrunk scene file, returns the command that reproduces the
    /// finding in it.
    pub(super) fn write(
        &self,
        case: &Case<'_>,
        why: &Explanation,
        unit: &Unit,
        up: Vec3,
    ) -> Result<Option<String>> {
        let Case { scene, query, filter, .. } = *case;
        let command = self.shrink.as_deref().map(|path| shrink(case, path)).transpose()?;
        if let Some(path) = &self.png {
            // The picture shows only the first object, so its caption has only that object's findings.
            let own = why.findings.chunk_by(|a, b| a.object == b.object).next().unwrap_or_default();
            let caption: String = own
                .iter()
                .map(|finding| format!("{}\n", finding.in_units(&unit.name, unit.factor)))
                .collect();
            let options = RenderOptions::new().up(up).pixels(self.size);
            illustrate(scene, query, filter, why, &caption, &options)?.save_png(path)?;
        }
        if let Some(path) = &self.gizmos {
            truecast_io::save_gizmos(Gizmos::new().explanation(scene, query, filter, why), path)?;
        }
        Ok(command.flatten())
    }
}

fn shrink(case: &Case<'_>, path: &Path) -> Result<Option<String>> {
    let shrunk = case.scene.shrink(case.query, case.filter, case.expected.iter().copied())?;
    let refuse = |what| format!("--shrink: {} cannot hold {what}; a .tcap file can", path.display());
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("toml") => {
            let command = |path: &Path| command::of(&shrunk, &path.to_string_lossy()).map_err(refuse);
            // The file may be sent to someone else, so the command in its comment omits the folder.
            let own = command(Path::new(path.file_name().unwrap_or_default()))?;
            let comment = format!("{own}\n{}", shrunk.explanation());
            truecast_io::save_scene_with_comment(shrunk.scene(), &comment, path)?;
            return Ok(Some(command(path)?));
        }
        Some("rs") => {
            let test = shrunk.to_rust_test().ok_or_else(|| refuse(command::SPAWNED))?;
            let mut file = OutputFile::create(path)?;
            file.write_all(test.as_bytes())
                .map_err(|cause| format!("{}: cannot be written: {cause}", path.display()))?;
            file.finish()?;
        }
        _ => truecast_io::save_capture(&shrunk.to_capture(), path)?,
    }
    Ok(None)
}
