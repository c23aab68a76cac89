//! The options that name a scene and say how to load it.

use std::ops::Deref;
use std::path::PathBuf;

use clap::Args;
use truecast::{ObjectId, Scene};
use truecast_io::{LoadOptions, Loaded};

use super::names::objects_named;
use super::table::TextArgs;
use super::value;
use crate::{Result, console, memory, outputs};

#[derive(Args)]
pub(crate) struct SceneArgs {
    /// An OBJ, STL, PLY, glTF or GLB model, or a TOML scene file
    #[arg(value_name = "SCENE")]
    pub(crate) path: PathBuf,

    /// Close cracks by merging vertices that lie within D of each other
    #[arg(long, value_name = "D", value_parser = value::length, allow_hyphen_values = true, help_heading = "Loading")]
    weld: Option<f64>,

    /// Pose glTF models by this animation, given by name or by number from 0
    #[arg(long, value_name = "NAME_OR_INDEX", help_heading = "Loading")]
    animation: Option<String>,

    /// Seconds into the animation, which is the first unless one is named [default: 0]
    #[arg(long, value_name = "S", value_parser = value::finite, allow_hyphen_values = true, help_heading = "Loading")]
    time: Option<f64>,

    /// Let a scene file or a glTF model name files outside its own folder
    #[arg(long, help_heading = "Loading")]
    allow_outside_files: bool,

    #[command(flatten)]
    pub(crate) text: TextArgs,
}

impl SceneArgs {
    /// Whether any option changes the geometry that is stored in the file.
    pub(crate) fn changes_geometry(&self) -> bool {
        self.weld.is_some() || self.animation.is_some() || self.time.is_some()
    }

    pub(crate) fn load(&self) -> Result<LoadedScene> {
        if truecast_io::is_capture(&self.path) {
            return Err(
                format!("{}: this is a capture, which `truecast why` replays", self.path.display()).into()
            );
        }
        let mut options = LoadOptions::new().allow_outside_files(self.allow_outside_files);
        if let Some(distance) = self.weld {
            options = options.weld(distance);
        }
        options = self.animation.iter().fold(options, LoadOptions::animation);
        options = self.time.into_iter().fold(options, LoadOptions::time);
        options = self.text.encoding.iter().fold(options, LoadOptions::encoding);
        let loaded = memory::while_reading(&self.path, || truecast_io::load_with(&self.path, &options))?;
        loaded.files.iter().try_for_each(|file| outputs::check_input(file))?;
        console::warn(&loaded.warnings);
        Ok(LoadedScene(loaded))
    }
}

/// A scene, together with its file's named groups of objects.
pub(crate) struct LoadedScene(Loaded);

impl LoadedScene {
    pub(crate) fn objects_named(&self, name: &str) -> Result<Vec<ObjectId>> {
        objects_named(self, &self.0.parents().collect::<Vec<_>>(), name)
    }
}

impl Deref for LoadedScene {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.0.scene
    }
}
