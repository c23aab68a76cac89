//! A list of the vertices, UVs or normals of an OBJ file, with checks on the indices that refer to it.

use crate::model::faces::NONE;
use crate::model::mesh_data::{Attribute, Renumbering};
use crate::{Error, Result, limits, memory};

#[derive(Default)]
pub(super) struct Pool<T> {
    values: Vec<T>,
    /// The line and index of forward references, keeping only those larger than all before. They may still
    /// turn out valid, because faces can come before their vertices.
    forward_references: Vec<(u64, i64)>,
    /// The line and index of the first reference that is zero, or is negative and reaches before the first
    /// value.
    first_underflow: Option<(u64, i64)>,
}

impl<T> Pool<T> {
    pub(super) fn values(&self) -> &[T] {
        &self.values
    }

    /// Adds a value. `ends_file` says that its line is the last and has no line ending. The file is then
    /// truncated, unless some face has made a forward reference.
    pub(super) fn push(&mut self, value: T, ends_file: bool) -> Result<()> {
        if ends_file && self.forward_references.is_empty() {
            return Err(Error::new(
                "the file is cut off: it stops here, before the faces that would use this",
            ));
        }
        memory::push(&mut self.values, value)?;
        limits::vertex_number(self.values.len()).map(drop)
    }

    /// Converts an OBJ index, which counts from 1 or back from the latest value, to one that counts from 0.
    pub(super) fn resolve(&mut self, index: i64, line: u64) -> Result<u32> {
        let count = self.values.len() as i64;
        if index > count && self.forward_references.last().is_none_or(|&(_, largest)| index > largest) {
            memory::push(&mut self.forward_references, (line, index))?;
        }
        if index == 0 || index < -count {
            self.first_underflow.get_or_insert((line, index));
        }
        Ok(u32::try_from(if index < 0 { count + index } else { index - 1 }).unwrap_or(NONE))
    }

    /// Returns the line and index of the first reference that is out of range. Call this after the whole file
    /// is read.
    pub(super) fn first_bad_reference(&self) -> Option<(u64, i64)> {
        let unmet = self.forward_references.iter().find(|&&(_, index)| index > self.values.len() as i64);
        unmet.copied().into_iter().chain(self.first_underflow).min()
    }
}

impl<const N: usize> Pool<[f32; N]> {
    /// The values that one object's `corners` use, or `None` if they use none.
    pub(super) fn attribute(
        &self,
        mut corners: Vec<[u32; 3]>,
        renumbering: &mut Renumbering,
    ) -> Result<Option<Attribute<N>>> {
        let missing = self.values.len() as u32;
        corners.as_flattened_mut().iter_mut().for_each(|index| *index = missing.min(*index));
        let used = renumbering.compact(&mut corners, self.values.len() + 1)?;
        let value = |&index: &u32| self.values.get(index as usize).copied().unwrap_or([0.0; N]);
        Ok(used
            .iter()
            .any(|&index| index != missing)
            .then(|| Attribute::new(used.iter().map(value).collect(), Some(corners))))
    }
}
