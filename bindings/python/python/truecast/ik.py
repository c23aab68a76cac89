"""Two-bone inverse kinematics, and blending it into an animation.

A `Limb` and an `IkWeight` keep state between frames. Their arguments broadcast, and the rows are consecutive frames,
each ``dt`` after the last. With the default, infinity, no smoothing or turn rate applies.
"""

import math
from dataclasses import dataclass

from numpy.typing import ArrayLike

from . import _native
from ._arguments import Batch, Flags, Floats, exact_shape
from ._record import Link, NativeRecord, Record, Table

__all__ = ["IkWeight", "Limb", "LimbPose", "Solution", "Weighting"]


@dataclass(frozen=True, eq=False, repr=False)
class LimbPose(NativeRecord):
    """Two bones joined by a hinge. Each lies along its own +X, and the hinge is the Z of both.

    ``bend`` is the elbow's angle, from 0 when straight to pi. Rotations are quaternions ``(x, y, z, w)`` in the world.
    """

    root: Floats
    elbow: Floats
    hand: Floats
    bend: Floats
    upper_rotation: Floats
    lower_rotation: Floats

    @staticmethod
    def from_joints(root: ArrayLike, elbow: ArrayLike, hand: ArrayLike, pole: ArrayLike) -> "LimbPose":
        """The pose of an animated limb. If it is straight, its elbow is taken to point at `pole`."""
        return LimbPose._of(_native.pose_from_joints(Batch("frame", root=root, elbow=elbow, hand=hand, pole=pole)))


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Record):
    """The result of solving a limb for a target.

    Attributes:
        shortfall: How far the hand is from the target, for any reason.
        out_of_reach: The target is too far or too near for the bones and the bend limits.
        kept_bend: The pole lies on the line to the target, so the elbow has kept its last side.
    """

    pose: LimbPose
    shortfall: Floats
    out_of_reach: Flags
    kept_bend: Flags


@dataclass(frozen=True, eq=False, repr=False)
class Weighting(Table):
    """The smoothed ``weight`` for `Limb.blend`, the unsmoothed one ``wanted``, and where the target is."""

    weight: Floats
    wanted: Floats
    plane_distance: Floats
    out_of_reach: Flags


class Limb:
    """A two-bone IK solver for an arm or a leg. Its elbow never flips between frames."""

    def __init__(
        self,
        upper: float,
        lower: float,
        *,
        bend_limits: tuple[float, float] | None = None,
        cone: tuple[ArrayLike, float] | None = None,
        soft_reach: float | None = None,
        turn_rate: float | None = None,
    ) -> None:
        """Takes the lengths of the bones.

        Args:
            bend_limits: The least and the greatest angle of the elbow.
            cone: An axis, and the angle from it within which the upper bone stays.
            soft_reach: The last length of the reach, which is eased so that the elbow does not snap straight.
            turn_rate: How fast the limb's plane may turn. None is two full turns a second.
        """
        held = None if cone is None else (exact_shape("the cone's axis", cone[0], 3), cone[1])
        self._link = Link(_native.new_limb((upper, lower), bend_limits, held, soft_reach, turn_rate))
        self._repr = f"<Limb of {upper:g} and {lower:g}>"

    def solve(self, root: ArrayLike, target: ArrayLike, pole: ArrayLike, dt: ArrayLike = math.inf) -> Solution:
        """Reaches from `root` for `target`, with the elbow toward the point `pole`."""
        batch = Batch("frame", root=root, target=target, pole=pole, dt=dt)
        limb, fields, pose = _native.solve_limb(self._link.get(), batch)
        self._link = Link(limb)
        return Solution._of(fields, pose=LimbPose._of(pose))

    def blend(self, animated: LimbPose, solved: LimbPose, weight: ArrayLike, dt: ArrayLike) -> LimbPose:
        """Blends from `animated` to `solved` by `weight`, with no jump from the previous frame."""
        batch = Batch("frame", animated=animated._numbers(), solved=solved._numbers(), weight=weight, dt=dt)
        limb, pose = _native.blend_limb(self._link.get(), animated._link.get(), solved._link.get(), batch)
        self._link = Link(limb)
        return LimbPose._of(pose)

    def __repr__(self) -> str:
        return self._repr


class IkWeight:
    """A weight that is 1 for a target near the animated limb's plane and within its reach, and fades to 0 beyond."""

    def __init__(self, near: float, far: float, rate: float, *, reach_fade: float | None = None) -> None:
        """Full within `near` of the plane, none beyond `far`, and smoothed at `rate` per second.

        `reach_fade` is how far out of reach it falls to 0. None is the same length as from the plane.
        """
        self._link = Link(_native.new_ik_weight(near, far, rate, reach_fade))
        self._repr = f"<IkWeight from {near:g} to {far:g}>"

    def update(
        self,
        root: ArrayLike,
        elbow: ArrayLike,
        hand: ArrayLike,
        target: ArrayLike,
        pole: ArrayLike | None = None,
        dt: ArrayLike = math.inf,
    ) -> Weighting:
        """Computes a target's weight. A straight limb takes its plane from `pole`, or else keeps its last
        plane.
        """
        batch = Batch("frame", root=root, elbow=elbow, hand=hand, target=target, pole=pole, dt=dt)
        weight, fields = _native.weigh_target(self._link.get(), batch)
        self._link = Link(weight)
        return Weighting._of(fields)

    def __repr__(self) -> str:
        return self._repr
