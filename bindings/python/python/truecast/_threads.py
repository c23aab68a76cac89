"""How many threads a call uses."""

from . import _native
from ._arguments import bounded_int


def get_threads() -> int:
    """How many threads each call may use."""
    return _native.get_threads()


def set_threads(count: int | None) -> None:
    """Sets how many threads each call may use. No answer depends on it.

    ``None`` is the default: ``RAYON_NUM_THREADS`` if that is set, and otherwise one for each CPU. Calls from several
    Python threads run side by side, each on this many, so 1 suits a program with a thread pool of its own.
    """
    _native.set_threads(0 if count is None else bounded_int("count", count, 1, 1 << 16))
