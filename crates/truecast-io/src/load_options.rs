//! The settings for loading models and scene files.

use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use crate::moment::Moment;

/// Settings for [`load_with`](crate::load_with).
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    pub(crate) weld: Option<f64>,
    pub(crate) allow_outside_files: bool,
    pub(crate) encoding: Option<String>,
    pub(crate) moment: Moment,
    pub(crate) reader: Option<FileReader>,
}

impl LoadOptions {
    /// The defaults: no welding, no animation, UTF-8 text, and no references outside a file's own folder tree.
    pub fn new() -> Self {
        Self::default()
    }

    /// Closes cracks up to `distance` wide, within and between the file's objects, as [`truecast::weld`] does.
    #[must_use]
    pub fn weld(mut self, distance: f64) -> Self {
        self.weld = Some(distance);
        self
    }

    /// Poses glTF models by the animation with this name, or else this number. Some model must have it.
    #[must_use]
    pub fn animation(mut self, name_or_number: impl Into<String>) -> Self {
        self.moment.animation = Some(name_or_number.into());
        self
    }

    /// Sets the time in the animation, which is each model's first unless one is named. After the end of the
    /// animation, the last pose is held.
    #[must_use]
    pub fn time(mut self, seconds: f64) -> Self {
        self.moment.time = Some(seconds);
        self
    }

    /// Sets the encoding of text that has no byte-order mark, such as `windows-1252` or `gbk`.
    #[must_use]
    pub fn encoding(mut self, name: impl Into<String>) -> Self {
        self.encoding = Some(name.into());
        self
    }

    /// Lets a scene file or a glTF model name files outside its own folder tree. URLs are never followed.
    #[must_use]
    pub fn allow_outside_files(mut self, allow: bool) -> Self {
        self.allow_outside_files = allow;
        self
    }

    /// Gets every file's bytes from `read` instead of the disk, for example from memory or an archive.
    ///
    /// `read` is called with the path that is loaded, and then once for each file that this refers to. Those
    /// paths are joined to the referring file's folder, with `.` and `..` resolved. A scene file may refer to
    /// any path, so it is for `read` to refuse those that it should not provide.
    #[must_use]
    pub fn reader(mut self, read: impl Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        self.reader = Some(FileReader(Arc::new(read)));
        self
    }
}

type ReadFile = dyn Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync;

/// A caller's function that provides files in place of the disk.
#[derive(Clone)]
pub(crate) struct FileReader(pub(crate) Arc<ReadFile>);

impl fmt::Debug for FileReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileReader").finish_non_exhaustive()
    }
}
