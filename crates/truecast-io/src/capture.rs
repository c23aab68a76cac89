//! Capture files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use truecast::capture::Capture;

use crate::output::write_whole;
use crate::source::read_whole;
use crate::{Error, Result, memory};

/// A record takes a few times its size once it is read, and a list may have room for twice its items.
const DECODED_BYTES_PER_BYTE: usize = 4;

/// Whether a file is meant as a capture: it is named `.tcap`, or starts as one does.
pub fn is_capture(path: impl AsRef<Path>) -> bool {
    let (path, mut start) = (path.as_ref(), [0; Capture::SIGNATURE.len()]);
    // A look into a pipe would use up its start.
    let mut is_signed = || {
        path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == Capture::SIGNATURE
    };
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tcap")) || is_signed()
}

/// Reads a capture. One that is damaged, or too new, is refused whole.
pub fn load_capture(path: impl AsRef<Path>) -> Result<Capture> {
    let read = || {
        let bytes = read_whole(path.as_ref())?;
        memory::check(bytes.len(), DECODED_BYTES_PER_BYTE)?;
        Capture::from_bytes(&bytes).map_err(Error::new)
    };
    read().map_err(|error| error.in_file(&path))
}

/// Saves a capture, whole or not at all.
pub fn save_capture(capture: &Capture, path: impl AsRef<Path>) -> Result<()> {
    write_whole(path.as_ref(), &capture.to_bytes())
}
