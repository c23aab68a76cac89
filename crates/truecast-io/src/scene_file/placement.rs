//! Reads a transform from a scene file: a position, rotation and scale, or a matrix.

use truecast::{Quat, Transform, Vec3};

use super::value::{Table, Value};
use crate::Result;

pub(super) const KEYS: [&str; 4] = ["position", "rotation", "scale", "matrix"];

pub(super) fn read(object: &Table) -> Result<Transform> {
    let [position, rotation, scale, matrix] = KEYS.map(|key| object.get(key));
    if let Some(matrix) = matrix {
        return match position.or(rotation).or(scale) {
            Some(part) => Err(part.error("`matrix` already places this object; use one or the other")),
            None => read_matrix(matrix),
        };
    }
    let position = position.map_or(Ok([0.0; 3]), Value::numbers)?;
    let rotation = rotation.map_or(Ok(Transform::IDENTITY.columns()), read_rotation)?;
    let scale = match scale {
        Some(scale) if scale.is_list() => scale.numbers()?,
        Some(scale) => [scale.number()?; 3],
        None => [1.0; 3],
    };
    Ok(Transform::from_columns([0, 1, 2].map(|axis| rotation[axis] * scale[axis]), position))
}

/// Reads the transform under `key`, which is a table of [`KEYS`]. It inherits nothing from the object's own
/// transform.
pub(super) fn read_other(object: &Table, key: &'static str) -> Result<Option<Transform>> {
    object.get(key).map(|value| read(&value.table(&KEYS)?)).transpose()
}

/// Reads a rotation, and returns the columns of its matrix.
fn read_rotation(value: Value) -> Result<[Vec3; 3]> {
    if !value.is_table() {
        return Err(
            value.error("write `{ axis = [0, 1, 0], degrees = 30 }` or `{ quaternion = [x, y, z, w] }`")
        );
    }
    let table = value.table(&["axis", "degrees", "quaternion"])?;
    let (rotation, swaps_axes) = match (table.get("quaternion"), table.get("axis").or(table.get("degrees"))) {
        (Some(_), Some(_)) => return Err(value.error("give a quaternion, or an axis and degrees, not both")),
        (Some(quaternion), None) => {
            let [x, y, z, w] = quaternion.numbers()?;
            (Quat::from_xyzw(x, y, z, w), swaps_axes([x, y, z, w]))
        }
        (None, _) => {
            let (axis, degrees) =
                (table.require("axis")?.numbers::<3>()?, table.require("degrees")?.number()?);
            let is_about_an_axis = axis.iter().filter(|&&x| x != 0.0).count() == 1;
            (
                Quat::from_axis_angle(axis, (degrees % 360.0).to_radians()),
                is_about_an_axis && degrees % 90.0 == 0.0,
            )
        }
    };
    let rotation = rotation.map_err(|error| value.error(error))?;
    let columns = Transform::from_parts(Vec3::ZERO, rotation, [1.0; 3]).columns();
    // If the rotation only permutes the axes, its true entries are 0 and ±1. Sines and square roots miss
    // those by about 1e-16, which is enough to open a gap between flush objects.
    let exact = |column: Vec3| Vec3::from(column.to_array().map(|x| x.round() + 0.0));
    Ok(if swaps_axes { columns.map(exact) } else { columns })
}

/// Whether a quaternion is one of the 24 rotations of a cube. Those have one, two or four components of equal
/// magnitude, and the rest zero.
fn swaps_axes(quaternion: [f64; 4]) -> bool {
    let sizes: Vec<f64> = quaternion.into_iter().filter(|&x| x != 0.0).map(f64::abs).collect();
    sizes.len() != 3 && sizes.windows(2).all(|pair| pair[0] == pair[1])
}

fn read_matrix(value: Value) -> Result<Transform> {
    match value.list(Value::numbers::<4>)?[..] {
        [x, y, z] | [x, y, z, [0.0, 0.0, 0.0, 1.0]] => {
            let column = |at: usize| Vec3::new(x[at], y[at], z[at]);
            Ok(Transform::from_columns([0, 1, 2].map(column), column(3)))
        }
        _ => Err(value.error(
            "expected three rows, with the position in the last column; a fourth row must be [0, 0, 0, 1]",
        )),
    }
}
