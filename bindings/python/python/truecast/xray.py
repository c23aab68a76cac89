"""The geometry and optics of a grazing X-ray beam, for total-reflection X-ray fluorescence.

Lengths are millimetres, energies keV, and angles radians from the surface. Places are ``(x, y)`` from the sample's
centre, with X along the beam and Y up.
"""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from numpy.typing import ArrayLike

from . import _native
from ._arguments import Batch, Floats, Path, numbers
from ._record import Record, only_field

__all__ = [
    "Alignment",
    "Beam",
    "Detection",
    "Detector",
    "Optics",
    "Sample",
    "Setup",
    "Tolerance",
    "line_energy",
]


def line_energy(name: str) -> float:
    """The energy of a line such as ``"Mo-Ka"``, which is its weighted doublet, or ``"W-Lb1"``."""
    return _native.line_energy(name)


@dataclass(frozen=True, init=False)
class Optics:
    """What a smooth, thick, bare surface does to X-rays of one energy, from Chantler's tables.

    Attributes:
        delta, beta: How far the refractive index is below 1, and its imaginary part.
        critical_angle: The angle under which reflection is total.
    """

    material: str
    energy: float
    formula: str
    density: float
    delta: float
    beta: float
    wavelength_nm: float
    critical_angle: float

    def __init__(self, material: str, energy: float | str, *, density: float | None = None) -> None:
        """Takes a name or a formula, and an energy or a line's name. `density` in g/cm³ defaults to the usual one."""
        kev = line_energy(energy) if isinstance(energy, str) else energy
        vars(self).update(_native.new_optics(material, kev, density), material=material, energy=kev)

    def reflectivity(self, angles: ArrayLike) -> Floats:
        """The share of the intensity that is reflected."""
        return self._at("reflectivity", angles)

    def depth_nm(self, angles: ArrayLike) -> Floats:
        """The depth at which the intensity has fallen to 1/e."""
        return self._at("depth_nm", angles)

    def surface_intensity(self, angles: ArrayLike) -> Floats:
        """The intensity at the surface over that of the beam."""
        return self._at("surface_intensity", angles)

    def _at(self, quantity: str, angles: ArrayLike) -> Floats:
        given = numbers("angles", angles)
        if (wrong := given[~((given >= 0) & (given <= math.pi / 2))]).size:
            raise ValueError(f"angles must be from 0 to pi/2 radians, but one is {wrong[0]}")
        return only_field(_native.optics_at(self, quantity, Batch("angle", angles=given)))


@dataclass(frozen=True)
class Beam:
    """A beam whose axis descends at `angle`. By default it is parallel, and aimed at the sample's centre.

    Attributes:
        height, width: The opening of the slit, and the beam's width on the sample.
        slit: The centre of the slit.
        source_distance, source_height: How far behind the slit the source is, and its size.
    """

    angle: float
    height: float
    _: KW_ONLY
    width: float = 0.0
    slit: tuple[float, float] = (0.0, 0.0)
    source_distance: float = math.inf
    source_height: float = 0.0

    @staticmethod
    def through_slit(
        source: tuple[float, float],
        slit: tuple[float, float],
        height: float,
        *,
        width: float = 0.0,
        source_height: float = 0.0,
    ) -> "Beam":
        """The fan from a source through a slit of this opening."""
        angle, distance = _native.aim_beam(source, slit)
        return Beam(angle, height, width=width, slit=slit, source_distance=distance, source_height=source_height)


@dataclass(frozen=True)
class Sample:
    """A disc of the diameter `length`, or with a `width` a rectangle.

    Attributes:
        edge: The rim that is not usable.
        height, tilt: How far it is raised, and turned with its far end up.
    """

    length: float
    _: KW_ONLY
    width: float | None = None
    edge: float = 0.0
    height: float = 0.0
    tilt: float = 0.0


@dataclass(frozen=True)
class Detector:
    """A round window of the diameter `window` that looks down from `center`.

    Attributes:
        housing: The diameter of its housing. None is the window's.
        acceptance: How far from straight down it sees.
    """

    window: float
    _: KW_ONLY
    center: tuple[float, float] = (0.0, 1.0)
    housing: float | None = None
    acceptance: float = 0.0


@dataclass(frozen=True, repr=False)
class Detection(Record):
    """What the detector gets.

    Attributes:
        seen_share: The share of the beam that lands on the sample within its view.
        sees_axis: Whether the axis of the beam does. A tolerance should require it.
        solid_angle: That of the window in steradians, from where the axis lands.
        incident_clearance, reflected_clearance: How far each beam passes under the housing.
    """

    seen_share: float
    sees_axis: bool
    solid_angle: float
    incident_clearance: float
    reflected_clearance: float | None
    hit_by_reflection: bool


@dataclass(frozen=True, repr=False)
class Alignment(Record):
    """Where the beam goes.

    Attributes:
        glancing_angle: Between its axis and the surface. It never lands unless that is positive.
        landing, lands: Where the axis meets the surface's plane, and whether that is in the usable area.
        footprint: Where it begins and ends on that plane.
        spill_over, usable_share: The shares that miss the sample, and that land in its usable area.
    """

    glancing_angle: float
    landing: float | None
    lands: bool
    footprint: tuple[float, float] | None
    spill_over: float
    usable_share: float
    detection: Detection | None


@dataclass(frozen=True, repr=False)
class Tolerance(Record):
    """The least and the greatest change of the sample's ``height``, and of its ``tilt``."""

    height: tuple[float, float]
    tilt: tuple[float, float]


@dataclass(frozen=True)
class Setup:
    """An instrument: a beam, a sample and optionally a detector."""

    beam: Beam
    sample: Sample
    detector: Detector | None = None

    def __post_init__(self) -> None:
        _native.align(self)

    def alignment(self) -> Alignment:
        """Follows the beam to the sample and on past the detector."""
        return _alignment(_native.align(self))

    def tolerance(self, is_good: Callable[[Alignment], object]) -> Tolerance | None:
        """How far the sample may move while `is_good` holds. None if it does not hold where the sample is."""
        found = _native.tolerance(self, lambda fields: is_good(_alignment(fields)))
        return None if found is None else Tolerance._of(found)

    def save_svg(self, path: Path, optics: Optics) -> None:
        """Draws the optics against the angle, above a side view."""
        title = f"{optics.formula} of {optics.density:g} g/cm³ at {optics.energy:g} keV"
        _native.save_beam_svg(self, optics, title, path)


def _alignment(fields: dict[str, Any]) -> Alignment:
    return Alignment._of(fields, detection=fields["detection"] and Detection._of(fields["detection"]))
