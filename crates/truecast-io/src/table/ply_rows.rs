//! Reads the vertices of a PLY file as rows, with a column for each property. Faces are ignored.

use std::io::Read;

use encoding_rs::Encoding;

use super::column_lookup::{ColumnLookup, Positions};
use super::row_source::RowSource;
use super::schema::Schema;
use crate::model::ply::PlyFile;
use crate::{Error, Place, Result, memory};

pub(super) struct PlyRows {
    positions: Positions,
    /// The values of the wanted columns, vertex after vertex.
    values: Vec<f64>,
    count: usize,
    returned: usize,
}

impl PlyRows {
    pub(super) fn new(
        mut source: impl Read,
        encoding: Option<&'static Encoding>,
        lookup: &mut ColumnLookup,
    ) -> Result<Self> {
        let mut bytes = Vec::new();
        source.read_to_end(&mut bytes)?;
        if bytes.is_empty() {
            return Err(Error::new("the file is empty"));
        }
        let file = PlyFile::open(&bytes, encoding)?;
        let (vertices, titles) = file.vertices()?;
        let positions = lookup.locate(&Schema::named(titles))?;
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
        lookup.warnings.extend(warning);
        Ok(Self { positions, values, count, returned: 0 })
    }
}

impl RowSource for PlyRows {
    fn next(&mut self, numbers: &mut [Option<f64>], _: &mut Vec<Error>) -> Result<bool> {
        if self.returned == self.count {
            return Ok(false);
        }
        let mut values = self.values[self.returned * (self.values.len() / self.count)..].iter().copied();
        numbers
            .iter_mut()
            .zip(&self.positions)
            .for_each(|(number, position)| *number = position.and_then(|_| values.next()));
        self.returned += 1;
        Ok(true)
    }

    fn place(&self) -> Place {
        Place::Part(format!("vertex {}", self.returned.saturating_sub(1)))
    }

    fn fraction_read(&self) -> Option<f64> {
        Some(self.returned as f64 / self.count.max(1) as f64)
    }
}
