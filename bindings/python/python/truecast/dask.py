"""Casts Dask arrays of rays, on one machine or many."""

from __future__ import annotations

import hashlib
import pickle
import threading
from typing import TYPE_CHECKING, Any

import dask.array as da
import numpy as np
from dask.delayed import delayed
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import broadcast
from ._context import Filter
from ._object import ids_of
from ._scene import Scene

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["cast"]


def cast(
    scene: Scene,
    origins: ArrayLike,
    directions: ArrayLike | None = None,
    *,
    to: ArrayLike | None = None,
    min_distance: ArrayLike | None = None,
    max_distance: ArrayLike | None = None,
    **filter: Unpack[Filter],
) -> da.Array:
    """`Scene.cast`, lazily and chunk by chunk. Any argument may be a Dask array, and they broadcast.

    The result is a structured Dask array with the fields of `Hits`, so ``hits["distance"].min().compute()`` brings
    back one number. It is for the scene as it is at this call.

    The scene is one task of the graph. Each worker gets it once in a computation and builds its BVHs once, and it
    is sent again if the workers that held it are lost. Each chunk takes one thread, since Dask runs many at a time.
    """
    vectors = {"origins": origins, "directions": directions, "to": to}
    arrays = {name: _lazy(it) for name, it in vectors.items() if it is not None}
    for name, array in arrays.items():
        if array.shape[-1:] != (3,):
            raise ValueError(f"{name} must have the shape (..., 3), but has {array.shape}")
    ranges = {"min_distance": min_distance, "max_distance": max_distance}
    arrays |= {name: _lazy(it)[..., None] for name, it in ranges.items() if it is not None}
    rows = {name: array.shape[:-1] for name, array in arrays.items()}
    # Dask gives NaN for a length that it does not know yet.
    broadcast({name: shape for name, shape in rows.items() if not np.isnan(shape).any()})
    filter["ignore"] = ids_of(scene._handle, filter.get("ignore"))

    # Casting no rays reports bad keywords now, rather than in a worker, and gives the fields of the result.
    none: dict[str, Any] = {name: np.empty((0, 3) if name in vectors else 0) for name in arrays}
    dtype = np.dtype([(name, it.dtype, it.shape[1:]) for name, it in scene.cast(**none, **filter)._items()])

    contents = pickle.dumps(scene)
    key = f"truecast-scene-{hashlib.sha256(contents).hexdigest()}"
    pickled = delayed(_PickledScene)(contents, dask_key_name=key)

    # Axes are numbered from the right, as they broadcast. Each array's last axis gets a number of its own,
    # which is not in the result.
    axes = tuple(range(max(array.ndim for array in arrays.values()) - 1))
    operands: list[Any] = [pickled, None]
    for place, array in enumerate(arrays.values()):
        operands += [
            array.rechunk({array.ndim - 1: -1}),
            (*axes[len(axes) + 1 - array.ndim :], len(axes) + place),
        ]
    meta = np.empty((0,) * len(axes), dtype)
    hits: da.Array = da.blockwise(
        _cast_chunk,
        axes,
        *operands,
        concatenate=True,
        meta=meta,
        token="truecast-cast",
        names=tuple(arrays),
        layout=dtype,
        filter=filter,
    )
    return hits


def _lazy(value: ArrayLike) -> Any:
    return value if isinstance(value, da.Array) else da.asarray(value)


class _PickledScene:
    """A pickled scene. The first task that needs it unpickles it, so that a worker's event loop is not
    blocked.
    """

    def __init__(self, contents: bytes) -> None:
        self._contents, self._lock = contents, threading.Lock()
        self._scene: Scene | None = None

    def open(self) -> Scene:
        with self._lock:
            if self._scene is None:
                self._scene = pickle.loads(self._contents)
            return self._scene

    def __reduce__(self) -> tuple[type[_PickledScene], tuple[bytes]]:
        return _PickledScene, (self._contents,)


def _cast_chunk(
    pickled: _PickledScene, *chunks: NDArray[Any], names: tuple[str, ...], layout: np.dtype[Any], filter: Filter
) -> NDArray[Any]:
    scene = pickled.open()
    given: dict[str, Any] = {
        name: it[..., 0] if it.shape[-1] == 1 else it for name, it in zip(names, chunks, strict=True)
    }
    _native.set_own_threads(1)
    try:
        hits = scene.cast(**given, **filter)
    except ValueError as error:
        raise ValueError(f"in a chunk of rays, {error}") from None
    finally:
        _native.set_own_threads(None)
    rows = np.empty(hits.shape, layout)
    for name, values in hits._items():
        rows[name] = values
    return rows
