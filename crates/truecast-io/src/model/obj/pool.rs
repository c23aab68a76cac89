//! The vertices, UVs or normals of an OBJ file, which all its faces index.

use crate::model::faces::NONE;
use crate::model::mesh_data::{Attribute, Renumbering};
use crate::{Error, Result, limits, memory};

#[derive(Default)]
pub(super) struct Pool<T> {
    values: Vec<T>,
    /// Line and index of references past the values read so far, each larger than the one before. They may yet
    /// be met, as faces can come first.
    ahead: Vec<(u64, i64)>,
    /// Line and index of the first reference to before the first value.
    behind: Option<(u64, i64)>,
}

impl<T> Pool<T> {
    pub(super) fn values(&self) -> &[T] {
        &self.values
    }

    /// `ends_file` says that the file stops in the value's line. Only a face that came first can explain that.
    pub(super) fn push(&mut self, value: T, ends_file: bool) -> Result<()> {
        if ends_file && self.ahead.is_empty() {
            return Err(Error::new(
                "the file is cut off: it stops here, before the faces that would use this",
            ));
        }
        memory::push(&mut self.values, value)?;
        limits::vertex_number(self.values.len()).map(drop)
    }

    /// Turns an index that counts from 1, or back from the latest value, into one that counts from 0.
    pub(super) fn resolve(&mut self, index: i64, line: u64) -> Result<u32> {
        let count = self.values.len() as i64;
        if index > count && self.ahead.last().is_none_or(|&(_, largest)| index > largest) {
            memory::push(&mut self.ahead, (line, index))?;
        }
        if index == 0 || index < -count {
            self.behind.get_or_insert((line, index));
        }
        Ok(u32::try_from(if index < 0 { count + index } else { index - 1 }).unwrap_or(NONE))
    }

    /// Once the file is read, the line and index of the first reference to no value.
    pub(super) fn first_bad_reference(&self) -> Option<(u64, i64)> {
        let unmet = self.ahead.iter().find(|&&(_, index)| index > self.values.len() as i64);
        unmet.copied().into_iter().chain(self.behind).min()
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
