//! Triangulates a regular grid of heights.

use super::{Mesh, Vertices};
use crate::Error;
use crate::accel::Bvh;
use crate::math::{Vec2, check_size};

/// Builds the mesh. Its vertices are in the order of `heights`, and each cell gives two triangles, in the same
/// order.
pub(in crate::shape) fn mesh(heights: &[f64], columns: usize, size: Vec2) -> Result<Mesh, Error> {
    check_size("the height field's width", size.x)?;
    check_size("the height field's depth", size.y)?;
    let too_few = |what, count: usize| Error::Invalid { what, rule: "at least 2", value: count as f64 };
    if columns < 2 {
        return Err(too_few("the height field's number of columns", columns));
    }
    let rows = heights.len().div_ceil(columns);
    if rows < 2 {
        return Err(too_few("the height field's number of rows", rows));
    }
    if rows * columns != heights.len() {
        let (expected, found) = (rows * columns, heights.len());
        return Err(Error::WrongCount { what: "heights, to fill whole rows", expected, found });
    }
    if (rows - 1) * (columns - 1) > Bvh::MAX_TRIANGLES / 2 {
        return Err(Error::TooMany { what: "cells in one height field", limit: Bvh::MAX_TRIANGLES / 2 });
    }
    let vertices = heights.iter().enumerate().map(|(sample, &height)| {
        [
            sample_coordinate(sample % columns, columns, size.x),
            height,
            sample_coordinate(sample / columns, rows, size.y),
        ]
    });
    let vertices: Vertices = if vertices.clone().flatten().all(|value| f64::from(value as f32) == value) {
        vertices.map(|vertex| vertex.map(|value| value as f32)).collect::<Vec<_>>().into()
    } else {
        vertices.collect::<Vec<_>>().into()
    };
    let cells = (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |column| row * columns + column));
    let triangles = cells.flat_map(|first| {
        let (first, below) = (first as u32, (first + columns) as u32);
        [[first, below, first + 1], [first + 1, below, below + 1]]
    });
    Mesh::new(vertices, triangles.collect())
}

/// The coordinate of one of `count` evenly spaced samples. The first and the last are exactly at half the length,
/// so that neighbouring tiles meet. The others multiply before they divide, which keeps round coordinates exact.
fn sample_coordinate(sample: usize, count: usize, length: f64) -> f64 {
    let (steps, cells) = ((2 * sample) as f64 - (count - 1) as f64, (count - 1) as f64);
    0.5 * if steps.abs() == cells { length.copysign(steps) } else { length * steps / cells }
}
