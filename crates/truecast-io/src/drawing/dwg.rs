//! Reads DWG by converting it to DXF with the `acadrust` crate, and records what the conversion left out.

#[cfg(feature = "dwg")]
use acadrust::{
    CadDocument, DwgReadOptions, DwgReader, DxfError, DxfWriter, EntityType, objects::ObjectType,
};

use crate::source::Source;
use crate::{Error, Result};

/// The bytes of the converted DXF file, and the entities that are missing from it.
type Converted = (Vec<u8>, Vec<LeftOut>);

/// An entity of the DWG file that is missing from the converted DXF. For a damaged record, neither the handle nor the
/// layer is known.
pub(super) struct LeftOut {
    pub(super) kind: String,
    pub(super) handle: String,
    pub(super) layer: Option<String>,
    /// The name of its block in upper case, or `None` if it is in model space.
    pub(super) block: Option<String>,
}

pub(super) fn is_dwg(bytes: &[u8]) -> bool {
    matches!(bytes, [b'A', b'C', b'1' | b'2', ..])
}

#[cfg(feature = "dwg")]
pub(super) fn to_dxf(bytes: Vec<u8>, source: &mut Source<'_>) -> Result<Converted> {
    use acadrust::notification::NotificationType::{Error as Recovered, NotImplemented, NotSupported};

    let fault =
        |cause| Error::new(format_args!("cannot be read as DWG: {cause}; save it as DXF in the CAD program"));
    // Real drawings decompress to a few times their size. This limit keeps a corrupt file from exhausting memory.
    let most = bytes.len().saturating_mul(100).saturating_add(256 << 20);
    let options = DwgReadOptions::default().with_max_decompressed_bytes(most);
    let mut document =
        DwgReader::from_stream_with_options(std::io::Cursor::new(bytes), options).read().map_err(fault)?;
    let is_loss = |kind| [Recovered, NotImplemented, NotSupported].contains(&kind);
    let losses: Vec<_> =
        document.notifications.iter().filter(|note| is_loss(note.notification_type)).collect();
    if let Some(first) = losses.first() {
        source.warn(
            None,
            format_args!("{} part(s) could not be read; the first: {}", losses.len(), first.message),
        );
    }
    let damaged =
        |_| LeftOut { kind: "DWG record (damaged)".into(), handle: String::new(), layer: None, block: None };
    let damaged: Vec<_> =
        losses.iter().filter(|note| note.notification_type == Recovered).map(damaged).collect();
    for entity in document.entities_mut() {
        if let EntityType::Spline(spline) = entity {
            add_control_points(spline);
        }
    }
    let (bytes, mut left_out) = write(document, source).map_err(fault)?;
    left_out.extend(damaged);
    Ok((bytes, left_out))
}

/// Computes the control points of a spline that is defined by fit points, for which DWG stores none.
///
/// Those that `acadrust` would compute are wrong: it ignores the lengths of the end tangents, and puts a corner in a
/// closed spline.
#[cfg(feature = "dwg")]
fn add_control_points(spline: &mut acadrust::entities::Spline) {
    use acadrust::types::Vector3;

    use super::spline::{KnotSpacing, Spline};

    /// The bit that marks a closed spline, in the flags that files have from AutoCAD 2013 onwards.
    const CLOSED: i32 = 4;

    let point = |it: &Vector3| truecast::Vec3::new(it.x, it.y, it.z);
    let fit = match spline.knot_parameterization {
        1 => KnotSpacing::SquareRoot,
        2 => KnotSpacing::Uniform,
        _ => KnotSpacing::Chord,
    };
    let is_closed =
        if spline.dwg_flags1 == 0 { spline.flags.closed } else { spline.dwg_flags1 & CLOSED != 0 };
    let (points, tangents) =
        (spline.fit_points.iter().map(point), [&spline.begin_tangent, &spline.end_tangent]);
    if spline.control_points.is_empty()
        && let Some(cubic) = Spline::through(points.collect(), tangents.map(point), is_closed, fit)
    {
        let (knots, controls) = cubic.into_parts();
        spline.control_points = controls.iter().map(|it| Vector3::new(it.x, it.y, it.z)).collect();
        (spline.degree, spline.knots) = (3, knots);
    }
}

/// Writes the document as DXF.
///
/// The writer omits architectural objects that have no proxy graphics. It also refuses a whole drawing if it cannot
/// make a proxy for one custom object, in which case all custom objects are removed and the drawing is written again.
#[cfg(feature = "dwg")]
fn write(mut document: CadDocument, source: &mut Source<'_>) -> Result<Converted, DxfError> {
    let omitted = DxfWriter::new(&document).omitted_architecture_records();
    let mut kinds: std::collections::HashMap<_, _> =
        omitted.into_iter().map(|it| (it.handle, it.name)).collect();
    match DxfWriter::new(&document).write_to_vec() {
        Err(DxfError::NotImplemented(_)) => {}
        written => return Ok((written?, left_out(&document, &kinds))),
    }
    let foreign = |entity: &EntityType| match entity {
        EntityType::Unknown(entity) => Some((entity.common.handle, entity.dxf_name.clone())),
        _ => None,
    };
    let (entities, objects) =
        (Vec::from_iter(document.entities().filter_map(foreign)), document.objects.len());
    kinds.extend(entities.iter().cloned());
    let left_out = left_out(&document, &kinds);
    entities.iter().for_each(|(handle, _)| _ = document.remove_entity(*handle));
    document.objects.retain(|_, object| !matches!(object, ObjectType::Unknown { .. }));
    let count = entities.len() + objects - document.objects.len();
    source.warn(None, format_args!("left out {count} object(s) of other programs, which may hold geometry"));
    Ok((DxfWriter::new(&document).write_to_vec()?, left_out))
}

/// Describes the visible entities among those in `kinds`, which maps their handles to their types.
#[cfg(feature = "dwg")]
fn left_out(
    document: &CadDocument,
    kinds: &std::collections::HashMap<acadrust::types::Handle, String>,
) -> Vec<LeftOut> {
    let mut found = Vec::new();
    for block in document.block_records.iter() {
        let name = Some(block.name.to_uppercase()).filter(|name| name != "*MODEL_SPACE");
        for common in
            document.entities_in_block(&block.name).map(EntityType::common).filter(|it| !it.invisible)
        {
            found.extend(kinds.get(&common.handle).map(|kind| LeftOut {
                kind: kind.clone(),
                handle: format!("{:X}", common.handle.value()),
                layer: Some(common.layer.clone()),
                block: name.clone(),
            }));
        }
    }
    found
}

#[cfg(not(feature = "dwg"))]
pub(super) fn to_dxf(_: Vec<u8>, _: &mut Source<'_>) -> Result<Converted> {
    Err(Error::new("this is a DWG file, and this build lacks the feature `dwg`; save it as DXF"))
}

#[cfg(all(test, feature = "dwg"))]
mod tests {
    use acadrust::entities::{Line, Spline, UnknownEntity};
    use acadrust::types::Vector3;

    use super::*;

    #[test]
    fn an_object_that_has_no_proxy_is_counted_and_the_rest_is_read() {
        let (mut document, mut animation_choice, mut warnings) =
            (CadDocument::new(), Default::default(), Vec::new());
        document.add_entity(EntityType::Unknown(UnknownEntity::new("TCH_WALL"))).unwrap();
        document.add_entity(EntityType::Line(Line::from_coords(0.0, 0.0, 0.0, 1.0, 0.0, 0.0))).unwrap();
        let mut source = Source::new("plan.dwg".as_ref(), false, &mut animation_choice, &mut warnings);
        let (bytes, left_out) = write(document, &mut source).unwrap();
        assert!(String::from_utf8_lossy(&bytes).contains("AcDbLine"));
        let [LeftOut { kind, layer: Some(layer), block: None, .. }] = &left_out[..] else { panic!() };
        assert_eq!([kind, layer], ["TCH_WALL", "0"]);
        assert!(warnings[0].contains("left out 1 object"), "{warnings:?}");
    }

    #[test]
    fn a_spline_through_fit_points_keeps_the_lengths_of_its_tangents() {
        let (mut spline, point) = (Spline::new(), |x, y| Vector3::new(x, y, 0.0));
        (spline.fit_points, spline.knot_parameterization) = (vec![point(0.0, 0.0), point(4.0, 0.0)], 2);
        (spline.begin_tangent, spline.end_tangent) = (point(0.0, 30.0), point(3.0, 0.0));
        add_control_points(&mut spline);
        assert_eq!(
            spline.control_points,
            [point(0.0, 0.0), point(0.0, 10.0), point(3.0, 0.0), point(4.0, 0.0)]
        );
    }
}
