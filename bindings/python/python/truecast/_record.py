"""The base classes of all results."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NoReturn, cast

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import Integers

if TYPE_CHECKING:
    from typing_extensions import Self


# The fields that a repr lists first. Inheritance would otherwise decide their order.
_LEADING = {"ray": 0, "mover": 1, "hit": 2, "kind": 3, "side": 4, "distance": 5}


class Link:
    """A reference to the part of a result that stays in Rust. Copies share it, and pickles leave it out.

    Stored pickles name this class, so it cannot be renamed or moved.
    """

    def __init__(self, handle: _native.Handle | None = None) -> None:
        self._handle = handle

    def get(self) -> _native.Handle:
        if self._handle is None:
            raise ValueError("this result was pickled or rebuilt, so it has only its fields and cannot go on")
        return self._handle

    def __deepcopy__(self, memo: object) -> Link:
        return self

    def __reduce__(self) -> tuple[type[Link], tuple[()]]:
        return Link, ()


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Record:
    """A result with named fields."""

    _link = Link()

    @classmethod
    def _of(cls, fields: dict[str, Any], **more: Any) -> Self:
        """Makes a result from native fields. As in NumPy, arrays with no axes become scalars."""
        record = object.__new__(cls)
        values = vars(record)
        for name, value in (fields | more).items():
            values[name] = value[()] if type(value) is np.ndarray and not value.ndim else value
        if "_handle" in values:
            values["_link"] = Link(values.pop("_handle"))
        return record

    def _items(self) -> list[tuple[str, Any]]:
        return [(field.name, getattr(self, field.name)) for field in dataclasses.fields(self)]

    def __repr__(self) -> str:
        items = sorted(self._items(), key=lambda item: _LEADING.get(item[0], len(_LEADING)))
        lines = [f"{name}={_brief(value)}," for name, value in items]
        return "\n".join([f"{type(self).__name__}(", *lines]).replace("\n", "\n    ") + "\n)"


def _brief(value: object) -> str:
    if isinstance(value, np.ndarray):
        return " ".join(np.array2string(value, threshold=12, edgeitems=2, separator=", ").split())
    if isinstance(value, tuple) and len(value) > 4 and isinstance(value[0], Record):
        return f"<{len(value)} of {type(value[0]).__name__}>"
    return repr(value.item() if isinstance(value, np.generic) else value)


class Table(Record):
    """Arrays with a row for each result. Index it as you would one of them: ``hits[hits.hit]`` or
    ``hits[0]``.
    """

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the rows, which is ``()`` for a single query."""
        return tuple(np.shape(self._items()[0][1]))

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("the answer to a single query has no length")
        return self.shape[0]

    def __bool__(self) -> bool:
        """Whether a flat list has any rows, or whether a single query hit. As in NumPy, a batch raises an
        error.
        """
        if "ray" in vars(self) or "mover" in vars(self):
            return not self.shape or len(self) > 0
        hit = np.asarray(getattr(self, "hit", True))
        if hit.size != 1:
            raise ValueError(f"the truth value of {hit.size} answers is ambiguous; use .hit.any() or .hit.all()")
        return bool(hit)

    def __getitem__(self, key: Any) -> Self:
        key, axes = key if isinstance(key, tuple) else (key,), len(self.shape)
        return self._of({name: it[key + (slice(None),) * (np.ndim(it) - axes)] for name, it in vars(self).items()})

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError(f"{type(self).__name__} is not an array; give one of its fields")

    def __iter__(self) -> Iterator[Self]:
        return (self[row] for row in range(len(self)))


class NativeRecord(Record):
    """A result whose arrays are copies of values that stay in Rust. They are read-only, as a write would be
    lost.
    """

    @classmethod
    def _of(cls, fields: dict[str, Any], **more: Any) -> Self:
        for value in fields.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
        return super()._of(fields, **more)

    def _numbers(self) -> Integers:
        """Returns each row's index in the list that Rust holds. The first field must be an array of vectors."""
        first = self._items()[0][1]
        return np.arange(first.size // 3, dtype=np.int64).reshape(first.shape[:-1])


def only_field(fields: dict[str, Any]) -> NDArray[Any]:
    """Returns the only array of a result, or its scalar for a single query."""
    (array,) = fields.values()
    return cast("NDArray[Any]", array[()])
