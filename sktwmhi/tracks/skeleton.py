"""What joints' names say: each one's side, the bones between them, and the parts of the body."""

import functools
from dataclasses import dataclass

import numpy as np

SIDES = "left", "right"
_EYE = "inner eye", "eye", "outer eye"
# The joints of each part that a coach would name, and the two of each bone, on either side.
_MIDDLE_PARTS = {"head": ("nose", *_EYE, "ear", "mouth corner"), "hips": ("hip",)}
_SIDE_PARTS = {
    "shoulder": ("shoulder",),
    "elbow": ("elbow",),
    "hand": ("wrist", "little finger", "index finger", "thumb"),
    "knee": ("knee",),
    "foot": ("ankle", "heel", "toe"),
}
_MIDDLE_BONES = {"shoulders": "shoulder", "hips": "hip"}
_SIDE_BONES = {
    "side": ("shoulder", "hip"),
    "upper arm": ("shoulder", "elbow"),
    "forearm": ("elbow", "wrist"),
    "hand": ("wrist", "index finger"),
    "thigh": ("hip", "knee"),
    "shin": ("knee", "ankle"),
    "foot": ("ankle", "toe"),
}


def _both(*names: str) -> list[str]:
    return [f"{side} {name}" for name in names for side in SIDES]


def _opposite(name: str) -> str:
    side, _, rest = name.partition(" ")
    return f"{SIDES[side == 'left']} {rest}" if side in SIDES else name


@dataclass(frozen=True)
class Skeleton:
    """Named joints, such as ``"left wrist"``, of a whole body or a part of one.

    Examples
    --------
    >>> from sktwmhi.tracks.skeleton import Skeleton
    >>> arm = Skeleton(("right elbow", "right wrist", "racket"))
    >>> arm.bones, arm.parts
    ({'right forearm': (0, 1)}, {'right elbow': (0,), 'right hand': (1,), 'racket': (2,)})
    """

    names: tuple[str, ...]

    def joints(self, *names: str) -> list[int]:
        """Return the indices of those joints that it has. A name without a side means both."""
        wanted = [one for name in names for one in (name, *_both(name))]
        return [self.names.index(name) for name in wanted if name in self.names]

    def mirrored(self) -> tuple["Skeleton", list[int]]:
        """Return the skeleton in a mirror, and the index here of each of its joints.

        The joints of a pair change places, and one without a counterpart changes its name.
        """
        names = tuple(n if _opposite(n) in self.names else _opposite(n) for n in self.names)
        return Skeleton(names), [self.names.index(_opposite(name)) for name in names]

    @functools.cached_property
    def bones(self) -> dict[str, tuple[int, ...]]:
        """The two joints of each bone."""
        ends = {bone: _both(joint) for bone, joint in _MIDDLE_BONES.items()}
        for bone, pair in _SIDE_BONES.items():
            ends |= {f"{side} {bone}": [f"{side} {end}" for end in pair] for side in SIDES}
        found = {bone: tuple(self.joints(*pair)) for bone, pair in ends.items()}
        return {bone: pair for bone, pair in found.items() if len(pair) == 2}

    @functools.cached_property
    def parts(self) -> dict[str, tuple[int, ...]]:
        """The joints of each part. A joint that belongs to no known part is one of its own."""
        found = {part: self.joints(*own) for part, own in _MIDDLE_PARTS.items()}
        for part, own in _SIDE_PARTS.items():
            found |= {f"{s} {part}": self.joints(*(f"{s} {name}" for name in own)) for s in SIDES}
        known = {joint for own in found.values() for joint in own}
        found |= {name: [joint] for joint, name in enumerate(self.names) if joint not in known}
        return {part: tuple(sorted(own)) for part, own in found.items() if own}

    @functools.cached_property
    def part_means(self) -> np.ndarray:
        """The (P, J) matrix that takes joints (..., J, d) to the middles of the `parts`."""
        count = len(self.names)
        return np.array([np.bincount(own, None, count) / len(own) for own in self.parts.values()])


BLAZEPOSE = Skeleton(
    (
        "nose",
        *(f"{side} {name}" for side in SIDES for name in _EYE),
        *_both("ear", "mouth corner", "shoulder", "elbow", *_SIDE_PARTS["hand"]),
        *_both("hip", "knee", *_SIDE_PARTS["foot"]),
    )
)
#: The tracker's 33 joints, their bones and parts, and the index of each one's counterpart.
JOINTS, BONES, PARTS = BLAZEPOSE.names, BLAZEPOSE.bones, BLAZEPOSE.parts
SWAP = tuple(BLAZEPOSE.mirrored()[1])
joints = BLAZEPOSE.joints
PART_MEANS = BLAZEPOSE.part_means
