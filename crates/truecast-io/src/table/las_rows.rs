//! Reads the points of a LAS point cloud as rows of x, y and z. The `las` crate decodes them.
//!
//! That crate's `Reader` is not `Send`, so this module reads the blocks of point records itself.

use std::fs::File;
use std::io::{BufReader, ErrorKind, Read, Seek};

use las::{Header, PointData, PointDataBuilder};

use super::column_lookup::{ColumnLookup, Positions};
use super::row_source::RowSource;
use super::schema::Schema;
use crate::{Error, Place, Result};

const BLOCK_BYTES: usize = 1 << 20;

pub(super) struct LasRows {
    file: BufReader<File>,
    positions: Positions,
    block: PointData,
    /// The points of the block that have not been returned yet.
    pending: std::vec::IntoIter<[f64; 3]>,
    count: u64,
    returned: u64,
}

impl LasRows {
    pub(super) fn new(mut file: File, lookup: &mut ColumnLookup) -> Result<Self> {
        file.rewind()?;
        let mut file = BufReader::new(file);
        let header = Header::new(&mut file)
            .map_err(|cause| Error::new(format_args!("the LAS header is damaged: {cause}")))?;
        if header.point_format().is_compressed {
            return Err(Error::new("this is LAZ, which is compressed; convert it to LAS"));
        }
        Ok(Self {
            file,
            positions: lookup.locate(&Schema::named(["x", "y", "z"].map(String::from).into()))?,
            block: PointDataBuilder::new().for_header(&header).build(),
            pending: Vec::new().into_iter(),
            count: header.number_of_points(),
            returned: 0,
        })
    }

    fn read_block(&mut self) -> Result<()> {
        let points = (self.count - self.returned).min((BLOCK_BYTES / self.block.record_len()) as u64);
        self.file.read_exact(self.block.resize_for(points as usize)).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => Error::new(format_args!(
                "the file is cut off before the {} points that its header gives",
                self.count
            )),
            _ => error.into(),
        })?;
        let points = self.block.x().zip(self.block.y()).zip(self.block.z());
        self.pending = points.map(|((x, y), z)| [x, y, z]).collect::<Vec<_>>().into_iter();
        Ok(())
    }
}

impl RowSource for LasRows {
    fn next(&mut self, numbers: &mut [Option<f64>], _: &mut Vec<Error>) -> Result<bool> {
        if self.pending.len() == 0 {
            self.read_block().map_err(|error| error.at(Place::Part("point data".to_owned())))?;
        }
        let Some(point) = self.pending.next() else { return Ok(false) };
        numbers
            .iter_mut()
            .zip(&self.positions)
            .for_each(|(number, position)| *number = position.map(|axis| point[axis]));
        self.returned += 1;
        Ok(true)
    }

    fn place(&self) -> Place {
        Place::Part(format!("point {}", self.returned.saturating_sub(1)))
    }

    fn fraction_read(&self) -> Option<f64> {
        Some(self.returned as f64 / self.count.max(1) as f64)
    }
}
