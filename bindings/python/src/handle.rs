//! `Handle`, the only class of the native module, which wraps any Rust value for Python.

use std::any::Any;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::error::Result;

/// An opaque Rust value that Python only stores and passes back.
#[pyclass(frozen, module = "truecast._native")]
pub(crate) struct Handle(Box<dyn Any + Send + Sync>);

impl Handle {
    pub(crate) fn new(value: impl Any + Send + Sync) -> Self {
        Self(Box::new(value))
    }

    pub(crate) fn to<T: Any>(&self) -> Result<&T> {
        self.0.downcast_ref().ok_or_else(|| PyTypeError::new_err("an argument is of the wrong class").into())
    }
}
