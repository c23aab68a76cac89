//! Reads the rows of a NumPy array, which is either a matrix of numbers or a structured array with named
//! fields.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use super::column::{required_width, synopsis};
use super::column_lookup::ColumnLookup;
use super::npy_header::{Element, Header, Scalar, element_count, record_size};
use super::row_source::{RowSource, seekable_copy};
use super::schema::Schema;
use crate::{Error, Place, Result};

/// Rows are read in blocks of this size, which is also the limit for one row.
const BLOCK_BYTES: u64 = 1 << 20;
/// How many rows are sampled to detect a column of IDs.
const SAMPLE_ROWS: usize = 1000;

pub(super) struct NpyRows<R> {
    storage: Storage<R>,
    rows: u64,
    row_size: u64,
    /// For each wanted column, its offset in a row and its type.
    cells: Vec<Option<(u64, Scalar)>>,
    block: Vec<u8>,
    /// The numbers of the rows in `block` that have not been returned yet.
    pending: std::ops::Range<u64>,
    /// The number of the first row in `block`.
    block_start: u64,
}

enum Storage<R> {
    /// C order, which is read sequentially.
    ByRow(R),
    /// Fortran order. The columns follow one another from the offset `start`, so reading a block of rows
    /// takes one seek for each column.
    ByColumn { file: File, start: u64, item_size: u64 },
}

impl<R: Read> NpyRows<R> {
    /// `file` is the file behind `source`, if there is one that can seek.
    pub(super) fn new(mut source: R, file: Option<File>, lookup: &mut ColumnLookup) -> Result<Self> {
        let Header { element, shape, fortran_order, length } = Header::read(&mut source)?;
        let is_by_column = fortran_order && shape.iter().filter(|&&length| length > 1).count() > 1;
        if is_by_column && !matches!((&element, shape.len()), (Element::Plain(_), 2)) {
            return Err(Error::new("only a matrix may be in Fortran order; use numpy.ascontiguousarray"));
        }
        let (outer, row_size) = match &element {
            Element::Plain(scalar) if !scalar.is_number() => {
                return Err(Error::new("the array is not of float32, float64 or integers"));
            }
            Element::Plain(scalar) => {
                let (outer, width) = row_axes(&shape, lookup)?;
                (outer, width.saturating_mul(scalar.size))
            }
            Element::Record(fields) => (&shape[..], record_size(fields)),
        };
        let rows = element_count(outer)
            .filter(|&rows| (1..=BLOCK_BYTES).contains(&row_size) && rows <= (u64::MAX >> 2) / row_size);
        let rows = rows.ok_or_else(|| Error::new("the .npy header claims an impossible size"))?;
        let storage = match (&element, file) {
            (Element::Plain(scalar), Some(file)) if is_by_column => {
                Storage::ByColumn { file, start: length, item_size: scalar.size }
            }
            (Element::Plain(scalar), None) if is_by_column => {
                Storage::ByColumn { file: seekable_copy(source)?, start: 0, item_size: scalar.size }
            }
            _ => Storage::ByRow(source),
        };
        let mut this = Self {
            storage,
            rows,
            row_size,
            cells: Vec::new(),
            block: Vec::new(),
            pending: 0..0,
            block_start: 0,
        };
        this.cells = this.locate(&element, lookup)?;
        Ok(this)
    }

    /// Finds the byte offset within a row, and the type, of each wanted column.
    fn locate(&mut self, element: &Element, lookup: &mut ColumnLookup) -> Result<Vec<Option<(u64, Scalar)>>> {
        match *element {
            Element::Plain(scalar) => {
                self.read_block()?;
                let (width, cell) =
                    ((self.row_size / scalar.size) as usize, |it: usize| (it as u64 * scalar.size, scalar));
                let row = |row| (0..width).map(|position| self.value(row, cell(position))).collect();
                let sample = self.pending.clone().take(SAMPLE_ROWS).map(row).collect();
                let positions = lookup.locate(&Schema { width, sample, ..Schema::default() })?;
                Ok(positions.into_iter().map(|position| position.map(cell)).collect())
            }
            Element::Record(ref fields) => {
                let positions =
                    lookup.locate(&Schema::named(fields.iter().map(|it| it.name.clone()).collect()))?;
                let cells = positions.into_iter().zip(lookup.columns).map(|(position, column)| {
                    let Some(position) = position else { return Ok(None) };
                    let scalar = fields[position].scalar.filter(|scalar| scalar.is_number());
                    let scalar =
                        scalar.ok_or_else(|| column.error("it is not of float32, float64 or integers"))?;
                    Ok(Some((record_size(&fields[..position]), scalar)))
                });
                cells.collect()
            }
        }
    }

    /// Decodes one cell of a row that is in the current block.
    fn value(&self, row: u64, (offset, scalar): (u64, Scalar)) -> f64 {
        let (row, block_rows) = (row - self.block_start, self.pending.end - self.block_start);
        let start = match self.storage {
            Storage::ByRow(_) => row * self.row_size + offset,
            Storage::ByColumn { .. } => offset * block_rows + row * scalar.size,
        };
        scalar.read(&self.block[start as usize..])
    }

    fn read_block(&mut self) -> Result<()> {
        let (first, rows, row_size) = (self.pending.end, self.rows, self.row_size);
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
        let outcome = outcome.map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput => {
                Error::new(format_args!("the file is cut off before the {rows} rows that its header gives"))
            }
            _ => error.into(),
        });
        outcome.map_err(|error| error.at(Place::Part("array data".to_owned())))?;
        (self.block_start, self.pending) = (first, first..first + count);
        Ok(())
    }
}

impl<R: Read + Send> RowSource for NpyRows<R> {
    fn next(&mut self, numbers: &mut [Option<f64>], _: &mut Vec<Error>) -> Result<bool> {
        if self.pending.is_empty() {
            self.read_block()?;
        }
        let Some(row) = self.pending.next() else { return Ok(false) };
        numbers
            .iter_mut()
            .zip(&self.cells)
            .for_each(|(number, cell)| *number = cell.map(|cell| self.value(row, cell)));
        Ok(true)
    }

    /// The row that was last returned, counted from 0 as in NumPy.
    fn place(&self) -> Place {
        Place::Part(format!("row {}", self.pending.start.saturating_sub(1)))
    }

    fn fraction_read(&self) -> Option<f64> {
        Some(self.pending.start as f64 / self.rows.max(1) as f64)
    }
}

/// Splits an array's shape into the axes that index its rows, and the width of a row.
///
/// A row is the last axis, or the last two if they are a pair of vectors, such as a ray's origin and direction.
/// No other axes are joined, as that would interleave their values.
fn row_axes<'a>(shape: &'a [u64], lookup: &ColumnLookup) -> Result<(&'a [u64], u64)> {
    let least = required_width(lookup.columns) as u64;
    let fits = |width: u64| (least..=lookup.columns.len() as u64).contains(&width);
    // An array with as many rows as there are wanted columns, and far too many columns, is probably
    // transposed.
    let is_transposed = |rows: u64, width: u64| fits(rows) && width > 2 * least + 2 && lookup.names.is_none();
    let advice = match *shape {
        [_, .., 2, 3] if least == 6 => return Ok((&shape[..shape.len() - 2], 6)),
        [rows, width] if is_transposed(rows, width) => "; transpose it",
        [ref outer @ .., width] if width >= least => return Ok((outer, width)),
        [_, .., 3, 2] if least == 6 => "; swap its last two axes",
        [.., rows, _] if fits(rows) => "; transpose it",
        _ => "",
    };
    Err(Error::new(format_args!(
        "expected rows of {}, found shape {shape:?}{advice}",
        synopsis(lookup.columns)
    )))
}
