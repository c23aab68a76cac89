"""Matrices and quaternions."""

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import Floats, exact_shape, numbers

_LAST_ROW = [0.0, 0.0, 0.0, 1.0]


def rotation(axis: ArrayLike, radians: float) -> Floats:
    """The quaternion ``(x, y, z, w)`` of a turn about an axis. SciPy's ``Rotation.as_quat()`` gives the same form."""
    return np.array(_native.rotation(exact_shape("axis", axis, 3), radians))


def transform(position: ArrayLike = (0, 0, 0), rotation: ArrayLike = (0, 0, 0, 1), scale: ArrayLike = 1) -> Floats:
    """The 4 by 4 matrix that scales by one or three factors, then rotates by a quaternion, then translates."""
    factors = numbers("scale", scale)
    sizes = exact_shape("scale", factors.repeat(3) if factors.ndim == 0 else factors, 3)
    return to_matrix(
        _native.transform(exact_shape("position", position, 3), exact_shape("rotation", rotation, 4), sizes)
    )


def upper_rows(name: str, matrix: ArrayLike | None) -> list[list[float]]:
    """Validates a 4 by 4 matrix, and returns the upper three rows for the native module. None is the
    identity.
    """
    *upper, last = exact_shape(name, np.eye(4) if matrix is None else matrix, 4, 4)
    # Inverting or composing matrices can leave rounding in the last row.
    if last != _LAST_ROW and not np.allclose(last, _LAST_ROW, rtol=0, atol=1e-12):
        raise ValueError(f"the last row of {name} must be 0, 0, 0, 1, but is {last}; is it transposed?")
    return list(upper)


def to_matrix(upper: list[list[float]]) -> Floats:
    return np.array([*upper, _LAST_ROW])
