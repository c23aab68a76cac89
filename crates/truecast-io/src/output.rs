//! Output files that are replaced atomically, so that a failed write leaves the old file intact.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

#[cfg(not(target_os = "unknown"))]
use atomic_write_file::AtomicWriteFile;

use crate::limits::MAX_FILE_BYTES;
use crate::{Error, Result};

/// A file that is being written. Any existing file at its path stays there until [`OutputFile::finish`].
///
/// The bytes go to a temporary file in the same folder. On Linux that file has no name, so even a killed
/// process leaves nothing behind; elsewhere it may leave a hidden file. A device or a named pipe cannot be
/// replaced, and is written directly.
#[derive(Debug)]
pub struct OutputFile {
    path: PathBuf,
    target: Target,
}

#[derive(Debug)]
enum Target {
    Replaced(AtomicWriteFile),
    Device(File),
}

/// A placeholder for browsers, which have no file system. Opening it always fails.
#[cfg(target_os = "unknown")]
#[derive(Debug)]
enum AtomicWriteFile {}

#[cfg(target_os = "unknown")]
impl AtomicWriteFile {
    fn open(_: impl AsRef<Path>) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn commit(self) -> io::Result<()> {
        match self {}
    }

    fn as_file_mut(&mut self) -> &mut File {
        match *self {}
    }
}

impl OutputFile {
    /// Starts writing a file at `path`. A symbolic link is followed, and an existing file keeps its
    /// permissions. A read-only file is an error.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let target = match fs::metadata(path) {
            Ok(existing) if !existing.is_file() => File::options().write(true).open(path).map(Target::Device),
            // Renaming needs only permission to write the folder, so it would replace a read-only file.
            Ok(existing) if existing.permissions().readonly() => Err(io::Error::other("it is read-only")),
            Ok(_) => fs::canonicalize(path).and_then(AtomicWriteFile::open).map(Target::Replaced),
            Err(_) => AtomicWriteFile::open(path).map(Target::Replaced),
        };
        Ok(Self { target: target.map_err(|error| cannot_write(error, path))?, path: path.to_owned() })
    }

    /// The file's final path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Moves the file to its final path. If the file is dropped instead, what was written is discarded.
    pub fn finish(self) -> Result<()> {
        match self.target {
            Target::Replaced(file) => file.commit().map_err(|error| cannot_write(error, &self.path)),
            Target::Device(_) => Ok(()),
        }
    }

    fn file(&mut self) -> &mut File {
        match &mut self.target {
            Target::Replaced(file) => file.as_file_mut(),
            Target::Device(file) => file,
        }
    }
}

pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(cannot_write(
            format!("it would pass the limit of {} GiB for reading it", MAX_FILE_BYTES >> 30),
            path,
        ));
    }
    let mut file = OutputFile::create(path)?;
    file.write_all(bytes).map_err(|error| cannot_write(error, path))?;
    file.finish()
}

pub(crate) fn cannot_write(cause: impl std::fmt::Display, path: &Path) -> Error {
    Error::new(format_args!("cannot be written: {cause}")).in_file(path)
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file().flush()
    }
}

impl Seek for OutputFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file().seek(to)
    }
}
