//! DWG, which the crate `acadrust` turns into DXF.

use std::path::Path;

use crate::source::Source;
use crate::{Error, Result};

pub(super) fn is_dwg(bytes: &[u8]) -> bool {
    matches!(bytes, [b'A', b'C', b'1' | b'2', ..])
}

#[cfg(feature = "dwg")]
pub(super) fn to_dxf(path: &Path, source: &mut Source<'_>) -> Result<Vec<u8>> {
    use acadrust::notification::NotificationType::{Error as Recovered, NotImplemented, NotSupported};

    let fault =
        |cause| Error::new(format_args!("cannot be read as DWG: {cause}; save it as DXF in the CAD program"));
    let document =
        acadrust::DwgReader::from_file(path).and_then(|mut reader| reader.read()).map_err(fault)?;
    let is_loss = |kind| [Recovered, NotImplemented, NotSupported].contains(&kind);
    let losses: Vec<_> =
        document.notifications.iter().filter(|note| is_loss(note.notification_type)).collect();
    if let Some(first) = losses.first() {
        source.warn(
            None,
            format_args!("{} part(s) could not be read; the first: {}", losses.len(), first.message),
        );
    }
    let writer = acadrust::DxfWriter::new(&document);
    let omitted = writer.omitted_architecture_records().len();
    if omitted > 0 {
        source.warn(None, format_args!("skipped {omitted} architectural object(s), which may hold geometry"));
    }
    writer.write_to_vec().map_err(fault)
}

#[cfg(not(feature = "dwg"))]
pub(super) fn to_dxf(_: &Path, _: &mut Source<'_>) -> Result<Vec<u8>> {
    Err(Error::new("this is a DWG file, and this build lacks the feature `dwg`; save it as DXF"))
}
