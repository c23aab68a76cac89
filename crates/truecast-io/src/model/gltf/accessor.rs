//! Reads glTF accessors, which are typed arrays over buffer views. They may be interleaved, quantized or
//! sparse.

use super::buffers::{Buffers, Bytes};
use super::json::{self, with_entry};
use crate::{Error, Result, limits};

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: u32) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(Error::new(format!("{code} is not a component type"))),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn read(self, b: &[u8]) -> f64 {
        match self {
            Self::I8 => b[0].cast_signed().into(),
            Self::U8 => b[0].into(),
            Self::I16 => i16::from_le_bytes([b[0], b[1]]).into(),
            Self::U16 => u16::from_le_bytes([b[0], b[1]]).into(),
            Self::U32 => u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
            Self::F32 => f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
        }
    }

    /// The stored value that represents 1 in a normalized accessor.
    fn unit(self) -> Option<f64> {
        match self {
            Self::I8 => Some(i8::MAX.into()),
            Self::U8 => Some(u8::MAX.into()),
            Self::I16 => Some(i16::MAX.into()),
            Self::U16 => Some(u16::MAX.into()),
            Self::U32 | Self::F32 => None,
        }
    }
}

/// An array with `N` numbers in each element, checked to lie within `bytes`. Elements are decoded on demand,
/// because many primitives may each use a small part of one large array.
pub(super) struct Accessor<const N: usize> {
    bytes: Bytes,
    stride: usize,
    count: usize,
    component: Component,
    unit: Option<f64>,
}

impl<const N: usize> Accessor<N> {
    pub(super) fn open(buffers: &mut Buffers, index: usize) -> Result<Self> {
        let document = buffers.document;
        with_entry(&document.accessors, "accessor", index, |json| {
            let dense = match json.buffer_view {
                Some(view) => {
                    let bytes = buffers.view(view)?;
                    Self::over(&bytes, json.byte_offset, document.buffer_views[view].byte_stride, json)?
                }
                None => {
                    // An accessor without a view is all zeros. The file's size does not bound its count, so
                    // it is charged at its decoded size.
                    buffers.decode_budget.charge(json.count, N * size_of::<f64>())?;
                    let size = json.count * N * Component::from_code(json.component_type)?.size();
                    Self::over(&vec![0; size].into(), 0, 0, json)?
                }
            };
            match &json.sparse {
                Some(sparse) => dense.patched(buffers, sparse),
                None => Ok(dense),
            }
        })
    }

    /// Opens the array that `json` describes within `view`. A stride of 0 means tightly packed.
    fn over(view: &Bytes, offset: usize, stride: usize, json: &json::Accessor) -> Result<Self> {
        let expected = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(N - 1).copied().unwrap_or("MAT4");
        if json.kind != expected {
            return Err(Error::new(format!("its type is {}, and its use needs {expected}", json.kind)));
        }
        Self::new(view, offset, stride, json.count, json.component_type)?.normalized_as(json)
    }

    pub(super) fn new(
        view: &Bytes,
        offset: usize,
        stride: usize,
        count: usize,
        component_type: u32,
    ) -> Result<Self> {
        let component = Component::from_code(component_type)?;
        let size = N * component.size();
        if (1..size).contains(&stride) {
            return Err(Error::new(format!("its elements of {size} bytes overlap at a stride of {stride}")));
        }
        let stride = stride.max(size);
        let length =
            count.checked_sub(1).map_or(0, |steps| steps.saturating_mul(stride).saturating_add(size));
        let bytes = view.part(offset, length)?;
        limits::vertex_number(count)?;
        Ok(Self { bytes, stride, count, component, unit: None })
    }

    pub(super) fn normalized_as(self, json: &json::Accessor) -> Result<Self> {
        let unit = Component::from_code(json.component_type)?.unit().filter(|_| json.normalized);
        Ok(Self { unit, ..self })
    }

    /// Returns a copy with the replacements of a sparse accessor applied.
    fn patched(self, buffers: &mut Buffers, sparse: &json::Sparse) -> Result<Self> {
        let (indices, values, size) = (&sparse.indices, &sparse.values, N * self.component.size());
        let view = buffers.view(indices.buffer_view)?;
        let indices = Accessor::new(&view, indices.byte_offset, 0, sparse.count, indices.component_type)?;
        let values = buffers.view(values.buffer_view)?.part(values.byte_offset, sparse.count * size)?;
        buffers.decode_budget.charge(self.count + sparse.count, size)?;
        let mut bytes: Vec<u8> =
            self.bytes.chunks(self.stride).flat_map(|element| &element[..size]).copied().collect();
        for (index, value) in indices.indices(self.count)?.into_iter().zip(values.chunks(size)) {
            bytes[index as usize * size..][..size].copy_from_slice(value);
        }
        Ok(Self { bytes: bytes.into(), stride: size, ..self })
    }

    pub(super) fn len(&self) -> usize {
        self.count
    }

    pub(super) fn get(&self, index: usize) -> [f64; N] {
        let element = &self.bytes[index * self.stride..];
        std::array::from_fn(|axis| {
            let value = self.component.read(&element[axis * self.component.size()..]);
            self.unit.map_or(value, |unit| (value / unit).max(-1.0))
        })
    }
}

impl Accessor<1> {
    /// Returns the elements as indices, and checks that each is below `limit`.
    pub(super) fn indices(&self, limit: usize) -> Result<Vec<u32>> {
        if self.component == Component::F32 {
            return Err(Error::new("indices must be integers, and these are floats"));
        }
        let mut indices = Vec::with_capacity(self.count);
        for (position, element) in self.bytes.chunks(self.stride).enumerate() {
            let index = self.component.read(element);
            if !(0.0..limit as f64).contains(&index) {
                return Err(Error::new(format!(
                    "element {position}, index {index}, is out of range: there are {limit} vertices"
                )));
            }
            indices.push(index as u32);
        }
        Ok(indices)
    }
}
