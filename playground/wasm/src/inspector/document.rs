//! The open file: a scene, which can be posed and welded, or a capture.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use truecast::Scene;
use truecast::capture::{Call, Capture};
use truecast_io::{AnimatedModel, Animation, Error, LoadOptions, Loaded, load_with};

use crate::Result;
use crate::input::Input;

/// The files that were opened together.
#[derive(Clone, Default)]
pub(crate) struct Files(Arc<BTreeMap<PathBuf, Vec<u8>>>);

impl Files {
    pub(crate) fn insert(&mut self, path: &str, bytes: Vec<u8>) {
        Arc::make_mut(&mut self.0).insert(path.into(), bytes);
    }

    /// Looks up a file. A browser gives no folders for files that are picked one by one, so the file name alone
    /// matches if it is unique.
    fn get(&self, path: &Path) -> io::Result<(&PathBuf, &Vec<u8>)> {
        let mut namesakes = self.0.iter().filter(|(own, _)| own.file_name() == path.file_name());
        let only = namesakes.next().filter(|_| namesakes.next().is_none());
        let missing =
            || io::Error::other("it was not opened; choose or drop it together with the file that names it");
        self.0.get_key_value(path).or(only).ok_or_else(missing)
    }

    fn options(&self) -> LoadOptions {
        let (files, taken_for) = (self.clone(), Mutex::new(BTreeMap::new()));
        LoadOptions::new().reader(move |path| {
            let (own, bytes) = files.get(path)?;
            // One `rock.obj` must not stand in for both `high/rock.obj` and `low/rock.obj`.
            let mut taken_for = taken_for.lock().unwrap_or_else(PoisonError::into_inner);
            let first: &PathBuf = taken_for.entry(own.clone()).or_insert_with(|| path.to_owned());
            if first != path {
                let advice = "drop the folder that holds them both";
                return Err(io::Error::other(format!(
                    "it has the same name as {}; {advice}",
                    first.display()
                )));
            }
            Ok(bytes.clone())
        })
    }
}

/// The settings that change a scene as it is loaded.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Loading {
    pub(super) weld: Option<f64>,
    /// An animation's number, and the time in it.
    pub(super) pose: Option<(usize, f64)>,
}

impl Loading {
    pub(super) fn read(request: Input<'_>) -> Result<Self> {
        let pose = request.optional("animation", Input::whole)?.zip(Some(request.number("time")?));
        Ok(Self { weld: Some(request.number("weld")?).filter(|&distance| distance != 0.0), pose })
    }
}

pub(super) struct Model {
    files: Files,
    loading: Loading,
    pub(super) loaded: Loaded,
    pub(super) animations: Vec<Animation>,
}

impl Model {
    pub(super) fn load_as(&mut self, path: &str, loading: Loading) -> Result {
        if loading != self.loading {
            let mut options = loading.weld.into_iter().fold(self.files.options(), LoadOptions::weld);
            if let Some((animation, seconds)) = loading.pose {
                options = options.animation(self.animation_name(animation)).time(seconds);
            }
            (self.loaded, self.loading) = (load_with(path, &options)?, loading);
        }
        Ok(())
    }

    /// Returns what identifies an animation: its name, or its number if the name is empty or an earlier animation has
    /// it too.
    pub(super) fn animation_name(&self, number: usize) -> String {
        let name = self.animations.get(number).map_or("", |animation| &animation.name);
        let is_own =
            !name.is_empty() && self.animations.iter().position(|it| it.name == name) == Some(number);
        if is_own { name.to_owned() } else { number.to_string() }
    }
}

pub(super) enum Document {
    Model(Box<Model>),
    Capture(Capture),
}

impl Document {
    pub(super) fn open(files: Files, path: &str) -> Result<Self> {
        let (_, bytes) = files.get(Path::new(path))?;
        if truecast_io::is_capture(path) || bytes.starts_with(&Capture::SIGNATURE) {
            let capture = Capture::from_bytes(bytes).map_err(|cause| Error::new(cause).in_file(path))?;
            if capture.numbers().is_empty() {
                return Err(Error::new("the capture holds no queries").in_file(path).into());
            }
            return Ok(Self::Capture(capture));
        }
        let loaded = load_with(path, &files.options())?;
        // Only glTF has animations, and a model whose animations are damaged can still be seen at rest.
        let animated = AnimatedModel::load(path, &files.options());
        let animations = animated.map(|model| model.animations().to_vec()).unwrap_or_default();
        Ok(Self::Model(Box::new(Model { files, loading: Loading::default(), loaded, animations })))
    }

    /// Runs `work` on the scene. For a capture, that is the scene as query `number` saw it.
    pub(super) fn visit<T>(
        &self,
        number: u64,
        work: impl FnOnce(&Scene, Option<&Call<'_>>) -> Result<T>,
    ) -> Result<T> {
        let mut replay = match self {
            Self::Model(model) => return work(&model.loaded.scene, None),
            Self::Capture(capture) => capture.replay(),
        };
        while let Some(call) = replay.next_call() {
            if call.number() == number {
                return work(call.scene(), Some(&call));
            }
        }
        Err(format!("the capture has no query {number}").into())
    }
}
