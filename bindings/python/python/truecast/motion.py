"""The walker, the sliding body and the rolling ball.

Each is a set of settings, and its ``step`` is a pure function from one state to the next, so keeping a state is all
that rollback needs. A state holds any number of movers, which do not see each other. Give them the scene's unit:
the defaults are for metres and seconds, with Y up.
"""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, astuple, dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from numpy.typing import ArrayLike

from . import _native
from ._arguments import Batch, Flags, Floats, Words, exact_shape, require_class
from ._context import Filter
from ._object import Material
from ._record import NativeRecord
from ._results import Contacts, _SurfacePoints
from ._scene import Scene

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Ball", "BallState", "Ground", "Slider", "SliderState", "Strike", "Walker", "WalkerState"]

_AnyState = TypeVar("_AnyState", bound="_State")
_STILL = (0.0, 0.0, 0.0)


@dataclass(frozen=True, eq=False, repr=False)
class Ground(_SurfacePoints):
    """The surface that supports each mover. ``hit`` is false in the air. The fields are as in `SweepHits`."""

    hit: Flags
    face_normal: Floats
    feature: Words


@dataclass(frozen=True, eq=False, repr=False)
class Strike(_SurfacePoints):
    """Each body's hardest impact in a step, if ``hit``: its ``speed`` into the surface, and its ``time``."""

    hit: Flags
    speed: Floats
    time: Floats


@dataclass(frozen=True, eq=False, repr=False)
class _State(NativeRecord):
    position: Floats
    velocity: Floats
    ground: Ground
    contacts: Contacts
    cut_short: Flags


def _state(kind: type[_AnyState], fields: dict[str, Any]) -> _AnyState:
    ground, strike = Ground._of(fields["ground"]), Strike._of(fields.pop("strike"))
    more = {} if kind is WalkerState else {"strike": strike}
    return kind._of(fields, ground=ground, contacts=Contacts._of(fields["contacts"]), **more)


@dataclass(frozen=True, eq=False, repr=False)
class WalkerState(_State):
    """Walkers between two steps.

    Attributes:
        position: The capsule's lowest point.
        ground, contacts: What it stands on, and all that it touches.
        height: The capsule's total height.
        smoothed_normal: The ground's normal smoothed over time, to lean a model by.
        turn: How far its platform turned it about up in the step.
        crushed: It is in an overlap with no way out.
        cut_short: The step reached the limit on sub-steps, and ended before its time was up. Bodies have this too.
    """

    height: Floats
    smoothed_normal: Floats
    turn: Floats
    crushed: Flags


@dataclass(frozen=True, eq=False, repr=False)
class SliderState(_State):
    """Sliding bodies between two steps. ``position`` is the centre, and ``resting`` says that it has stopped."""

    strike: Strike
    resting: Flags


@dataclass(frozen=True, eq=False, repr=False)
class BallState(SliderState):
    """Balls between two steps: as `SliderState`, with their spin and a quaternion ``(x, y, z, w)``."""

    angular_velocity: Floats
    rotation: Floats


@dataclass(frozen=True)
class Walker:
    """A character controller: an upright capsule that climbs slopes and steps, and rides platforms.

    Attributes:
        radius, height: The capsule's, with both caps.
        max_slope: The steepest ground on which it stands.
        step_height, snap: The highest step that it walks up, and the deepest that it follows down. None is its radius.
        acceleration, braking, air_acceleration: How fast it takes the wanted velocity. Infinity is at once.
        surface_speed: The wanted speed is that along a slope, rather than the horizontal speed.
        smoothing: The rate per second at which the smoothed normal follows the ground.
    """

    radius: float = 0.3
    height: float = 1.8
    _: KW_ONLY
    up: ArrayLike = (0.0, 1.0, 0.0)
    gravity: float = 9.81
    max_slope: float = math.pi / 4
    step_height: float | None = None
    snap: float | None = None
    acceleration: float = math.inf
    braking: float = math.inf
    air_acceleration: float = math.inf
    surface_speed: bool = False
    smoothing: float = 12.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "up", tuple(exact_shape("up", self.up, 3)))
        self.start([])

    def start(self, positions: ArrayLike) -> WalkerState:
        """Makes walkers at rest with their feet at `positions`. The first step finds their ground and
        resolves overlaps.
        """
        return _state(WalkerState, _native.start_walkers(self, Batch("walker", positions=positions)))

    def step(
        self,
        scene: Scene,
        state: WalkerState,
        dt: float,
        velocities: ArrayLike = _STILL,
        *,
        jump: ArrayLike = 0.0,
        height: ArrayLike | None = None,
        launch: ArrayLike | None = None,
        **filter: Unpack[Filter],
    ) -> WalkerState:
        """The state after `dt`. The arrays broadcast against the state.

        Args:
            velocities: The wanted velocity relative to the ground. Its part along up is ignored.
            jump: The take-off speed of a jump, or zero. It is ignored off the ground.
            height: The wanted height, to crouch.
            launch: Unless it is zero, the velocity with which a spring or a blow throws it into the air.
        """
        inputs = {"velocities": velocities, "jump": jump, "height": height, "launch": launch}
        batch = Batch("walker", state=require_class("state", state, WalkerState)._numbers(), **inputs)
        return _state(WalkerState, _native.step_walkers(scene._context(filter), self, state._link.get(), batch, dt))


@dataclass(frozen=True)
class _Body:
    radius: float
    _: KW_ONLY
    gravity: ArrayLike = (0.0, -9.81, 0.0)
    drag: float = 0.0
    rest_speed: float = 0.02
    smooth_angle: float = math.radians(20)
    default_material: Material = field(default_factory=Material)

    def __post_init__(self) -> None:
        object.__setattr__(self, "gravity", tuple(exact_shape("gravity", self.gravity, 3)))
        nothing = dict.fromkeys(["positions", "velocities", "angular_velocities", "rotations"], ())
        _native.start_bodies(self, Batch("body", **nothing))

    @property
    def _material(self) -> tuple[float, ...]:
        return astuple(self.default_material)

    def _step(self, scene: Scene, state: SliderState, dt: float, filter: Filter) -> dict[str, Any]:
        batch = Batch("body", state=state._numbers())
        return _native.step_bodies(scene._context(filter), self, state._link.get(), batch, dt)


@dataclass(frozen=True)
class Slider(_Body):
    """A sphere that slides and bounces without turning: a bullet, a puck or a particle.

    Attributes:
        drag: The rate per second at which the air slows it.
        rest_speed: The speed below which it does not bounce, and stops if it can.
        smooth_angle: The sharpest crease that it takes as part of a curved surface.
        default_material: That of the objects which have none.
    """

    def start(self, positions: ArrayLike, velocities: ArrayLike = _STILL) -> SliderState:
        """Bodies with these centres and velocities. To push some, start anew from their positions."""
        batch = Batch("body", positions=positions, velocities=velocities)
        return _state(SliderState, _native.start_bodies(self, batch))

    def step(self, scene: Scene, state: SliderState, dt: float, **filter: Unpack[Filter]) -> SliderState:
        """Returns the state after `dt`. Collision is continuous, so nothing tunnels at any speed."""
        return _state(SliderState, self._step(scene, require_class("state", state, SliderState), dt, filter))


@dataclass(frozen=True)
class Ball(_Body):
    """A ball that rolls, skids, spins and bounces. Its settings are those of a `Slider`, and one more.

    Attributes:
        inertia: Its moment of inertia over its mass times its radius squared: 2/5 if solid, 2/3 if hollow.
    """

    inertia: float = field(default=0.4, kw_only=True)

    def start(
        self,
        positions: ArrayLike,
        velocities: ArrayLike = _STILL,
        *,
        angular_velocities: ArrayLike = _STILL,
        rotations: ArrayLike = (0.0, 0.0, 0.0, 1.0),
    ) -> BallState:
        """Balls with these centres and velocities. To kick some, start anew from their positions and rotations."""
        turning = {"angular_velocities": angular_velocities, "rotations": rotations}
        batch = Batch("body", positions=positions, velocities=velocities, **turning)
        return _state(BallState, _native.start_bodies(self, batch))

    def step(self, scene: Scene, state: BallState, dt: float, **filter: Unpack[Filter]) -> BallState:
        """Returns the state after `dt`. Collision is continuous, so nothing tunnels at any speed."""
        return _state(BallState, self._step(scene, require_class("state", state, BallState), dt, filter))
