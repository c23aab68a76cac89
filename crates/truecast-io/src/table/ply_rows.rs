//! The vertices of a PLY file as rows, whose columns are their properties. Faces are passed over.

use std::io::Read;

use encoding_rs::Encoding;

use super::heading::Heading;
use super::reader::Rows;
use super::request::{Positions, Request};
use crate::model::ply::PlyFile;
use crate::{Error, Place, Result, memory};

pub(super) struct PlyRows {
    positions: Positions,
    /// The wanted values of each vertex, end to end.
    values: Vec<f64>,
    count: usize,
    given: usize,
}

impl PlyRows {
    pub(super) fn new(
        mut source: impl Read,
        encoding: Option<&'static Encoding>,
        request: &mut Request,
    ) -> Result<Self> {
        let mut bytes = Vec::new();
        source.read_to_end(&mut bytes)?;
        if bytes.is_empty() {
            return Err(Error::new("the file is empty"));
        }
        let file = PlyFile::open(&bytes, encoding)?;
        let (vertices, titles) = file.vertices()?;
        let positions = request.locate(&Heading::named(titles))?;
        let (mut values, mut count) = (Vec::new(), 0);
        let warning = file.read(|element, record| {
            if element != vertices {
                return Ok(());
            }
            count += 1;
            positions
                .iter()
                .flatten()
                .try_for_each(|&property| memory::push(&mut values, record.scalar(property)))
        })?;
        request.warnings.extend(warning);
        Ok(Self { positions, values, count, given: 0 })
    }
}

impl Rows for PlyRows {
    fn next(&mut self, held: &mut [Option<f64>], _: &mut Vec<Error>) -> Result<bool> {
        if self.given == self.count {
            return Ok(false);
        }
        let mut values = self.values[self.given * (self.values.len() / self.count)..].iter().copied();
        held.iter_mut()
            .zip(&self.positions)
            .for_each(|(held, position)| *held = position.and_then(|_| values.next()));
        self.given += 1;
        Ok(true)
    }

    fn place(&self) -> Place {
        Place::Part(format!("vertex {}", self.given.saturating_sub(1)))
    }

    fn fraction_read(&self) -> Option<f64> {
        Some(self.given as f64 / self.count.max(1) as f64)
    }
}
