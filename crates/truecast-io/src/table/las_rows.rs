//! The points of a LAS file as rows of x, y and z, decoded by the `las` crate.
//!
//! That crate's `Reader` cannot be sent to another thread, so the blocks of records are fetched here.

use std::fs::File;
use std::io::{BufReader, ErrorKind, Read, Seek};

use las::{Header, PointData, PointDataBuilder};

use super::heading::Heading;
use super::reader::Rows;
use super::request::{Positions, Request};
use crate::{Error, Place, Result};

const BLOCK_BYTES: usize = 1 << 20;

pub(super) struct LasRows {
    file: BufReader<File>,
    positions: Positions,
    block: PointData,
    /// The points of the block that are not yet given.
    pending: std::vec::IntoIter<[f64; 3]>,
    count: u64,
    given: u64,
}

impl LasRows {
    pub(super) fn new(mut file: File, request: &mut Request) -> Result<Self> {
        file.rewind()?;
        let mut file = BufReader::new(file);
        let header = Header::new(&mut file)
            .map_err(|cause| Error::new(format_args!("the LAS header is damaged: {cause}")))?;
        if header.point_format().is_compressed {
            return Err(Error::new("this is LAZ, which is compressed; convert it to LAS"));
        }
        Ok(Self {
            file,
            positions: request.locate(&Heading::named(["x", "y", "z"].map(String::from).into()))?,
            block: PointDataBuilder::new().for_header(&header).build(),
            pending: Vec::new().into_iter(),
            count: header.number_of_points(),
            given: 0,
        })
    }

    fn read_block(&mut self) -> Result<()> {
        let points = (self.count - self.given).min((BLOCK_BYTES / self.block.record_len()) as u64);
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

impl Rows for LasRows {
    fn next(&mut self, held: &mut [Option<f64>], _: &mut Vec<Error>) -> Result<bool> {
        if self.pending.len() == 0 {
            self.read_block().map_err(|error| error.at(Place::Part("point data".to_owned())))?;
        }
        let Some(point) = self.pending.next() else { return Ok(false) };
        held.iter_mut()
            .zip(&self.positions)
            .for_each(|(held, position)| *held = position.map(|axis| point[axis]));
        self.given += 1;
        Ok(true)
    }

    fn place(&self) -> Place {
        Place::Part(format!("point {}", self.given.saturating_sub(1)))
    }

    fn fraction_read(&self) -> Option<f64> {
        Some(self.given as f64 / self.count.max(1) as f64)
    }
}
