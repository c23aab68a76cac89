import dataclasses

import numpy as np


def assert_same(found, wanted):
    """Asserts that every field of two results has the same shape, type and bits."""
    for field in dataclasses.fields(wanted):
        a = np.asarray(found[field.name] if isinstance(found, np.ndarray) else getattr(found, field.name))
        b = np.asarray(getattr(wanted, field.name))
        assert (a.shape, a.dtype, a.tobytes()) == (b.shape, b.dtype, b.tobytes()), field.name
