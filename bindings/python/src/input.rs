//! Arguments from Python: NumPy arrays that are read in place, batches of them, rotations and matrices.

use std::collections::HashMap;
use std::ops::Range;

use numpy::ndarray::ArrayView2;
use numpy::{PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;
use truecast::{Quat, Transform, Vec3, Vertices};

use crate::error::{CallError, Result};
use crate::handle::Handle;

/// A borrowed two-dimensional NumPy array of `f32` or `f64`. It is aligned, and may have any strides.
pub(crate) enum Array<'py> {
    Single(PyReadonlyArray2<'py, f32>),
    Double(PyReadonlyArray2<'py, f64>),
}

impl<'py> FromPyObject<'_, 'py> for Array<'py> {
    type Error = PyErr;

    fn extract(array: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(match array.cast::<PyArray2<f32>>() {
            Ok(single) => Self::Single(single.try_readonly()?),
            Err(_) => Self::Double(array.extract()?),
        })
    }
}

impl Array<'_> {
    pub(crate) fn view(&self) -> View<'_> {
        match self {
            Self::Single(array) => View::Single(array.as_array()),
            Self::Double(array) => View::Double(array.as_array()),
        }
    }

    pub(crate) fn to_vertices(&self) -> Vertices {
        match self.view() {
            View::Single(array) => triples(array).into(),
            View::Double(array) => triples(array).into(),
        }
    }
}

pub(crate) fn triples<T: Copy>(array: ArrayView2<'_, T>) -> Vec<[T; 3]> {
    (0..array.nrows()).map(|row| [0, 1, 2].map(|column| array[[row, column]])).collect()
}

/// A view of an [`Array`] that other threads can read. Each value is copied before it is validated, so a Python
/// thread that writes to the array meanwhile cannot get an invalid value past the check.
#[derive(Clone, Copy)]
pub(crate) enum View<'a> {
    Single(ArrayView2<'a, f32>),
    Double(ArrayView2<'a, f64>),
}

impl View<'_> {
    #[inline]
    pub(crate) fn get<const N: usize>(&self, row: usize) -> [f64; N] {
        match self {
            Self::Single(array) => std::array::from_fn(|column| array[[row, column]].into()),
            Self::Double(array) => std::array::from_fn(|column| array[[row, column]]),
        }
    }

    /// Copies some rows of three numbers without widening them, or returns `None` unless the array is contiguous
    /// `f32`.
    pub(crate) fn singles(&self, rows: Range<usize>) -> Option<Vec<[f32; 3]>> {
        let Self::Single(array) = self else { return None };
        Some(array.as_slice()?.as_chunks::<3>().0[rows].to_vec())
    }

    /// Copies some rows of three numbers as `f64`. A contiguous array, which is the usual case, is copied in one
    /// vectorised loop.
    pub(crate) fn vectors(&self, rows: Range<usize>) -> Vec<[f64; 3]> {
        fn widened<T: Copy + Into<f64>>(
            array: &ArrayView2<'_, T>,
            rows: Range<usize>,
        ) -> Option<Vec<[f64; 3]>> {
            Some(array.as_slice()?.as_chunks::<3>().0[rows].iter().map(|row| row.map(Into::into)).collect())
        }
        let contiguous = match self {
            Self::Single(array) => widened(array, rows.clone()),
            Self::Double(array) => widened(array, rows.clone()),
        };
        contiguous.unwrap_or_else(|| rows.map(|row| self.get(row)).collect())
    }

    pub(crate) fn vector(&self, row: usize) -> Vec3 {
        self.get::<3>(row).into()
    }

    pub(crate) fn number(&self, row: usize) -> f64 {
        self.get::<1>(row)[0]
    }
}

/// The arguments of many queries, broadcast to one shape and flattened.
#[derive(FromPyObject)]
pub(crate) struct Batch<'py> {
    pub(crate) rows: Rows,
    arrays: HashMap<String, Array<'py>>,
}

impl Batch<'_> {
    pub(crate) fn optional(&self, name: &str) -> Option<View<'_>> {
        self.arrays.get(name).map(Array::view)
    }

    pub(crate) fn get(&self, name: &str) -> Result<View<'_>> {
        self.optional(name).ok_or_else(|| CallError::Value(format!("{name} must be given")))
    }

    /// Returns a function from a row to its item in the `Vec<T>` that `handle` holds. The array `name` gives each
    /// row's index in that list, so that Rust values broadcast as arrays do.
    pub(crate) fn native_items<'a, T: Copy + Sync + 'static>(
        &'a self,
        name: &str,
        handle: &'a Handle,
    ) -> Result<impl Fn(usize) -> Result<T> + Sync + use<'a, T>> {
        let (items, numbers) = (handle.to::<Vec<T>>()?, self.get(name)?);
        let missing = || CallError::Value("the result has been altered".into());
        Ok(move |row| items.get(numbers.number(row) as usize).copied().ok_or_else(missing))
    }
}

/// The noun for a batch's rows in error messages, such as "ray", and the batch's shape.
#[derive(FromPyObject)]
pub(crate) struct Rows(String, pub(crate) Vec<usize>);

impl Rows {
    pub(crate) fn len(&self) -> usize {
        self.1.iter().product()
    }

    /// Computes a result for each row in order, on this thread.
    pub(crate) fn each<T>(&self, mut answer: impl FnMut(usize) -> Result<T>) -> Result<Vec<Option<T>>> {
        (0..self.len())
            .map(|row| answer(row).map(Some).map_err(|error| self.with_row_index(row, error)))
            .collect()
    }

    /// Prefixes an error's message with the index of its row, written as NumPy would index it.
    pub(crate) fn with_row_index(&self, mut row: usize, error: CallError) -> CallError {
        let Self(noun, shape) = self;
        let mut place = vec![String::new(); shape.len()];
        for (index, size) in place.iter_mut().zip(shape).rev() {
            (*index, row) = ((row % size).to_string(), row / size);
        }
        match (error, &place[..]) {
            (CallError::Value(cause), [index]) => CallError::Value(format!("{noun} {index}: {cause}")),
            (CallError::Value(cause), [_, ..]) => {
                CallError::Value(format!("{noun} ({}): {cause}", place.join(", ")))
            }
            (error, _) => error,
        }
    }
}

pub(crate) fn quaternion([x, y, z, w]: [f64; 4]) -> Result<Quat> {
    Ok(Quat::from_xyzw(x, y, z, w)?)
}

/// The upper three rows of a 4 by 4 matrix.
pub(crate) type Matrix = [[f64; 4]; 3];

pub(crate) fn from_matrix(matrix: Matrix) -> Transform {
    let column = |column: usize| Vec3::from(matrix.map(|row| row[column]));
    Transform::from_columns([0, 1, 2].map(column), column(3))
}

pub(crate) fn to_matrix(transform: &Transform) -> Matrix {
    let [x, y, z] = transform.columns();
    [0, 1, 2].map(|row| [x, y, z, transform.translation()].map(|column| column.to_array()[row]))
}
