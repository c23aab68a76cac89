//! Loads and saves capture files (`.tcap`). The format itself is defined in `truecast::capture`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use truecast::capture::Capture;

use crate::output::write_whole;
use crate::source::read_whole;
use crate::{Error, Result, memory};

/// An estimate of the memory needed for each byte of a capture. A decoded record is larger than its encoding,
/// and a `Vec` may have twice the capacity that it needs.
const DECODED_BYTES_PER_BYTE: usize = 4;

/// Whether a file is a capture: its extension is `.tcap`, or it starts with a capture's signature.
pub fn is_capture(path: impl AsRef<Path>) -> bool {
    let (path, mut start) = (path.as_ref(), [0; Capture::SIGNATURE.len()]);
    // Only regular files are inspected, because reading from a pipe would consume the bytes.
    let mut is_signed = || {
        path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == Capture::SIGNATURE
    };
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tcap")) || is_signed()
}

/// Reads a capture. A file that is damaged, or of a newer version, is an error and is not read in part.
pub fn load_capture(path: impl AsRef<Path>) -> Result<Capture> {
    let read = || {
        let bytes = read_whole(path.as_ref())?;
        memory::check(bytes.len(), DECODED_BYTES_PER_BYTE)?;
        Capture::from_bytes(&bytes).map_err(Error::new)
    };
    read().map_err(|error| error.in_file(&path))
}

/// Saves a capture. The file is replaced atomically.
pub fn save_capture(capture: &Capture, path: impl AsRef<Path>) -> Result<()> {
    write_whole(path.as_ref(), &capture.to_bytes())
}
