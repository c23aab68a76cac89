//! The error type of this crate, and its conversions from the library's errors and to Python's exceptions.

use pyo3::exceptions::{PyMemoryError, PyOSError, PyValueError};
use pyo3::prelude::*;

pub(crate) type Result<T = ()> = std::result::Result<T, CallError>;

pub(crate) enum CallError {
    /// Becomes a `ValueError`. It is kept as text until then, so that the index of its row can be put in front.
    Value(String),
    Python(PyErr),
}

impl CallError {
    pub(crate) fn unknown(what: &str, choices: &str, found: &str) -> Self {
        Self::Value(format!("{what} must be {choices}, but is {found:?}"))
    }

    pub(crate) fn cannot_write(error: truecast_io::Error) -> Self {
        Self::Python(PyOSError::new_err(error.to_string()))
    }
}

impl From<CallError> for PyErr {
    fn from(error: CallError) -> Self {
        match error {
            CallError::Value(message) => PyValueError::new_err(message),
            CallError::Python(error) => error,
        }
    }
}

impl From<PyErr> for CallError {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<truecast_io::Error> for CallError {
    fn from(error: truecast_io::Error) -> Self {
        let message = error.to_string();
        if error.is_out_of_memory() {
            Self::Python(PyMemoryError::new_err(message))
        } else {
            Self::Value(message)
        }
    }
}

macro_rules! value_errors {
    ($($error:ty),*) => {$(
        impl From<$error> for CallError {
            fn from(error: $error) -> Self {
                Self::Value(error.to_string())
            }
        }
    )*};
}

value_errors!(truecast::Error, truecast_xray::Error, numpy::AsSliceError);
