//! The block, the array and the transform of an `INSERT` entity.

use truecast::{Transform, Vec3};

use super::file::{Block, Record};
use super::projection::{object_space, unit_vector};
use crate::Result;

/// The block that a record inserts, if it is an `INSERT` and the file defines that block.
pub(super) fn inserted_block<'a>(record: &Record<'a>) -> Option<&'a Block> {
    let name = record.text(2).filter(|_| record.kind() == "INSERT")?;
    record.file.blocks.get(&name.to_uppercase())
}

/// The count and the spacing of the columns of an insert's array, and those of its rows. With a spacing of 0 all
/// copies coincide, so the count is 1.
pub(super) fn grid(insert: &Record<'_>) -> Result<[(usize, f64); 2]> {
    let along = |count, spacing| {
        let spacing = insert.number(spacing, 0.0)?;
        Ok::<_, crate::Error>((
            if spacing == 0.0 { 1 } else { insert.flags(count)?.max(1) as usize },
            spacing,
        ))
    };
    Ok([along(70, 44)?, along(71, 45)?])
}

/// The transform from an insert's block to the space that holds the insert, for the array cell with the index `cell`.
pub(super) fn placement(insert: &Record<'_>, block: &Block, cell: usize) -> Result<Transform> {
    // Some exporters write 0 for a scale that they do not use.
    let scale = |code| insert.number(code, 1.0).map(|scale| if scale == 0.0 { 1.0 } else { scale });
    let (x, origin) = (unit_vector(insert.number(50, 0.0)?), insert.point(10, Vec3::ZERO)?);
    let (y, [columns, rows]) = (Vec3::Z.cross(x), grid(insert)?);
    // The spacing of an array is rotated with the insert, but is not scaled.
    let offset = x * (columns.1 * (cell % columns.0) as f64) + y * (rows.1 * (cell / columns.0) as f64);
    let axes = [x * scale(41)?, y * scale(42)?, Vec3::Z * scale(43)?];
    Ok(object_space(insert)?
        * Transform::from_columns(axes, origin + offset)
        * Transform::from_translation(-block.base))
}

/// The name of an entity's layer, or `None` for layer 0. An entity of a block that is on layer 0 takes the layer of
/// its insert.
pub(super) fn own_layer(record: &Record<'_>) -> Option<String> {
    record.text(8).filter(|name| !matches!(name.trim(), "0" | ""))
}
