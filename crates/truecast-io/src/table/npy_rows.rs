//! The rows of a NumPy array: a matrix of numbers, or a list of records with named fields.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use super::column::{self, Column};
use super::npy_header::{Element, Header, RecordField, Scalar, record_size, volume};
use crate::{Error, Place, Result};

/// Rows are read in blocks of this size, which is also the most that one row may take.
const BLOCK_BYTES: u64 = 1 << 20;

pub(super) struct NpyRows<R> {
    storage: Storage<R>,
    plan: Plan,
    block: Vec<u8>,
    /// The rows that are in `block` and not yet given.
    pending: std::ops::Range<u64>,
    block_start: u64,
    held: Vec<Option<f64>>,
}

enum Storage<R> {
    ByRow(R),
    /// Column follows column from `start` on, so a block of rows takes a seek for each.
    ByColumn {
        file: File,
        start: u64,
        item_size: u64,
    },
}

struct Plan {
    rows: u64,
    row_size: u64,
    /// For each wanted column, its offset in a row and its type.
    cells: Vec<Option<(u64, Scalar)>>,
}

impl<R: Read> NpyRows<R> {
    /// `file` is the file behind `source`, if there is one that can seek.
    pub(super) fn new(
        mut source: R,
        file: Option<File>,
        columns: &[Column],
        warnings: &mut Vec<Error>,
    ) -> Result<Self> {
        let header = Header::read(&mut source)?;
        let is_by_column =
            header.fortran_order && header.shape.iter().filter(|&&length| length > 1).count() > 1;
        if is_by_column && !matches!((&header.element, header.shape.len()), (Element::Plain(_), 2)) {
            return Err(Error::new("only a matrix may be in Fortran order; use numpy.ascontiguousarray"));
        }
        let plan = match &header.element {
            Element::Plain(scalar) => Plan::of_matrix(*scalar, &header.shape, columns)?,
            Element::Record(fields) => Plan::of_records(fields, &header.shape, columns, warnings)?,
        };
        if !(1..=BLOCK_BYTES).contains(&plan.row_size) || plan.rows > (u64::MAX >> 2) / plan.row_size {
            return Err(too_large());
        }
        let storage = match (header.element, file) {
            (Element::Plain(Scalar { size, .. }), Some(file)) if is_by_column => {
                Storage::ByColumn { file, start: header.length, item_size: size }
            }
            (Element::Plain(Scalar { size, .. }), None) if is_by_column => {
                let mut file = tempfile::tempfile()?;
                io::copy(&mut source, &mut file)?;
                Storage::ByColumn { file, start: 0, item_size: size }
            }
            _ => Storage::ByRow(source),
        };
        Ok(Self {
            storage,
            plan,
            block: Vec::new(),
            pending: 0..0,
            block_start: 0,
            held: vec![None; columns.len()],
        })
    }

    /// The last row, counted from 0 as NumPy does.
    pub(super) fn place(&self) -> Place {
        Place::Part(format!("row {}", self.pending.start.saturating_sub(1)))
    }

    pub(super) fn fraction_read(&self) -> f64 {
        self.pending.start as f64 / self.plan.rows.max(1) as f64
    }

    /// The next row: what each wanted column holds.
    pub(super) fn next(&mut self) -> Result<Option<&[Option<f64>]>> {
        if self.pending.is_empty() {
            self.read_block().map_err(|error| error.at(Place::Part("array data".to_owned())))?;
        }
        let Some(row) = self.pending.next() else { return Ok(None) };
        let (row, block_rows) = (row - self.block_start, self.pending.end - self.block_start);
        for (held, cell) in self.held.iter_mut().zip(&self.plan.cells) {
            *held = cell.map(|(offset, scalar)| {
                let start = match self.storage {
                    Storage::ByRow(_) => row * self.plan.row_size + offset,
                    Storage::ByColumn { .. } => offset * block_rows + row * scalar.size,
                };
                scalar.read(&self.block[start as usize..])
            });
        }
        Ok(Some(&self.held))
    }

    fn read_block(&mut self) -> Result<()> {
        let (first, Plan { rows, row_size, .. }) = (self.pending.end, &self.plan);
        let count = (rows - first).min(BLOCK_BYTES / row_size);
        self.block.resize((count * row_size) as usize, 0);
        let outcome = match &mut self.storage {
            // `numpy.save` called twice on one open file appends a second array.
            Storage::ByRow(source) if count == 0 => match source.read(&mut [0])? {
                0 => Ok(()),
                _ => {
                    return Err(Error::new(format_args!(
                        "more follows the {rows} rows that the header gives"
                    )));
                }
            },
            Storage::ByRow(source) => source.read_exact(&mut self.block),
            Storage::ByColumn { .. } if count == 0 => Ok(()),
            Storage::ByColumn { file, start, item_size } => (0..)
                .zip(self.block.chunks_mut((count * *item_size) as usize))
                .try_for_each(|(column, run)| {
                    file.seek(SeekFrom::Start(*start + (column * rows + first) * *item_size))?;
                    file.read_exact(run)
                }),
        };
        outcome.map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput => {
                Error::new(format_args!("the file is cut off before the {rows} rows that its header gives"))
            }
            _ => error.into(),
        })?;
        (self.block_start, self.pending) = (first, first..first + count);
        Ok(())
    }
}

impl Plan {
    /// A row is the last axis, or else the last two: both `(height, width, 6)` and `(n, 2, 3)` hold rays.
    fn of_matrix(scalar: Scalar, shape: &[u64], columns: &[Column]) -> Result<Self> {
        if !scalar.is_number() {
            return Err(Error::new("the array is not of float32, float64 or integers"));
        }
        let fits = |width: u64| column::by_position(columns, usize::try_from(width).ok()?).ok();
        let row_axes = |count: usize| {
            let (outer, inner) = shape.split_at(shape.len().checked_sub(count)?);
            let width = volume(inner).filter(|_| count == 1 || !outer.is_empty())?;
            Some((outer, width, fits(width)?))
        };
        let Some((outer, width, positions)) = row_axes(1).or_else(|| row_axes(2)) else {
            let advice = if shape.len() == 2 && fits(shape[0]).is_some() { "; transpose it" } else { "" };
            let expected = column::synopsis(columns);
            return Err(Error::new(format_args!(
                "expected rows of {expected}, found shape {shape:?}{advice}"
            )));
        };
        let cells =
            positions.iter().map(|position| position.map(|i| (i as u64 * scalar.size, scalar))).collect();
        Ok(Self { rows: volume(outer).ok_or_else(too_large)?, row_size: width * scalar.size, cells })
    }

    fn of_records(
        fields: &[RecordField],
        shape: &[u64],
        columns: &[Column],
        warnings: &mut Vec<Error>,
    ) -> Result<Self> {
        let titles: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
        let locate = |index: usize, column: &Column| match fields[index].scalar {
            Some(scalar) if scalar.is_number() => Ok((record_size(&fields[..index]), scalar)),
            _ => Err(column.error("it is not of float32, float64 or integers")),
        };
        let cells = (column::by_title(columns, &titles, warnings)?.into_iter().zip(columns))
            .map(|(position, column)| position.map(|index| locate(index, column)).transpose())
            .collect::<Result<_>>()?;
        Ok(Self { rows: volume(shape).ok_or_else(too_large)?, row_size: record_size(fields), cells })
    }
}

fn too_large() -> Error {
    Error::new("the .npy header claims an impossible size")
}
