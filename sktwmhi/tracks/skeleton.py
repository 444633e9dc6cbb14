"""The body that joints' names make: its bones, its parts, its angles and its mirror image."""

import functools
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from .names import SIDES as SIDES
from .names import Meaning, meanings, sided

_EYE = "inner eye", "eye", "outer eye"
_HAND, _FOOT = ("wrist", "little finger", "index finger", "thumb"), ("ankle", "heel", "toe")
_LIMBS = "shoulder", "elbow", "hand", "knee", "foot"
_MIDDLE_BONES = {
    "shoulders": ("left shoulder", "right shoulder"),
    "hips": ("left hip", "right hip"),
    "spine": ("neck", "mid hip"),
}
_SIDE_BONES = {
    "side": ("shoulder", "hip"),
    "upper arm": ("shoulder", "elbow"),
    "forearm": ("elbow", "wrist"),
    "hand": ("wrist", "index finger"),
    "thigh": ("hip", "knee"),
    "shin": ("knee", "ankle"),
    "foot": ("ankle", "toe"),
}
_ANGLES = {
    "elbow": ("shoulder", "elbow", "wrist"),
    "shoulder": ("hip", "shoulder", "elbow"),
    "hip": ("shoulder", "hip", "knee"),
    "knee": ("hip", "knee", "ankle"),
    "ankle": ("knee", "ankle", "toe"),
}

Groups = dict[str, tuple[int, ...]]


def _both(*names: str) -> list[str]:
    return [f"{side} {name}" for name in names for side in SIDES]


def _on_each_side(table: Mapping[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    return {
        sided(side, name): tuple(sided(side, joint) for joint in own)
        for name, own in table.items()
        for side in (*SIDES, "")
    }


@dataclass(frozen=True)
class Skeleton:
    """Named joints of a whole body or a part of one, in any tool's words.

    Equal names give the same object, so whatever follows from them is worked out once.

    Examples
    --------
    >>> from sktwmhi.tracks.skeleton import Skeleton
    >>> arm = Skeleton(("RELB", "wrist_r", "racket"))
    >>> arm.canonical
    ('right elbow', 'right wrist', 'racket')
    >>> arm.bones, arm.parts
    ({'right forearm': (0, 1)}, {'right elbow': (0,), 'right hand': (1,), 'racket': (2,)})
    """

    names: tuple[str, ...]

    def __new__(cls, names: tuple[str, ...]) -> "Skeleton":
        """Return the one skeleton of these names."""
        return _shared(tuple(names))

    def __post_init__(self) -> None:
        object.__setattr__(self, "names", tuple(self.names))

    def __reduce__(self) -> tuple[type, tuple[tuple[str, ...]]]:
        return Skeleton, (self.names,)

    @functools.cached_property
    def _meanings(self) -> list[Meaning]:
        found = meanings(self.names)
        # Of the trackers that only number their joints, MediaPipe alone has 33.
        is_numbered = [one.stem for one in found] in (
            [str(n + s) for n in range(33)] for s in (0, 1)
        )
        return meanings(JOINTS) if is_numbered else found

    @functools.cached_property
    def canonical(self) -> tuple[str, ...]:
        """A different name for each joint: the library's, such as "right wrist", or its own."""
        known = [one.joint and sided(one.side, one.joint) for one in self._meanings]
        return tuple(
            word or (f"{name} (other)" if name in known else name)
            for name, word in zip(self.names, known, strict=True)
        )

    @functools.cached_property
    def keys(self) -> tuple[str, ...]:
        """What each joint is matched by: the `canonical` name, less the style of an unknown one."""
        plain = [sided(one.side, one.joint or f"{one.stem}?") for one in self._meanings]
        counts = Counter(plain)
        return tuple(k if counts[k] == 1 else n for k, n in zip(plain, self.names, strict=True))

    @functools.cached_property
    def sides(self) -> tuple[str, ...]:
        """Each joint's side, which is empty if it has none."""
        return tuple(one.side for one in self._meanings)

    @functools.cached_property
    def _index(self) -> dict[str, int]:
        return {n: i for names in (self.names, self.canonical) for i, n in enumerate(names)}

    def joints(self, *names: str) -> list[int]:
        """Return the indices of those joints that it has. A name without a side means both."""
        found = []
        for name in names:
            own = [one for one in (name, *_both(name)) if one in self.canonical] or [name]
            found += [self._index[one] for one in own if one in self._index]
        return found

    def _complete(self, table: dict[str, tuple[str, ...]]) -> Groups:
        whole = {name: own for name, own in table.items() if set(own) <= set(self.canonical)}
        return {name: tuple(map(self.canonical.index, own)) for name, own in whole.items()}

    def mirrored(self) -> tuple["Skeleton", list[int]]:
        """Return the skeleton in a mirror, and the index here of each of its joints.

        The joints of a pair change places, and one without a counterpart changes its name.
        """
        pairs = enumerate(zip(self.names, self._meanings, self._swap, strict=True))
        names = tuple(
            one.opposite if one.side and i == other else name for i, (name, one, other) in pairs
        )
        return Skeleton(names), list(self._swap)

    @functools.cached_property
    def _swap(self) -> list[int]:
        swap = list(range(len(self.names)))
        as_left = [
            one.opposite if one.side == "right" else name
            for name, one in zip(self.names, self._meanings, strict=True)
        ]
        stems, joints = ([getattr(one, k) for one in self._meanings] for k in ("stem", "joint"))
        for keys in as_left, stems, joints:
            waiting: dict[tuple[bool, str], int] = {}
            for i, (key, one) in enumerate(zip(keys, self._meanings, strict=True)):
                if key and one.side and swap[i] == i:
                    if (other := waiting.pop((one.side != "left", key), None)) is None:
                        waiting[one.side == "left", key] = i
                    else:
                        swap[i], swap[other] = other, i
        return swap

    @functools.cached_property
    def bones(self) -> Groups:
        """The two joints of each bone."""
        neck = "neck", "head" if "head" in self.canonical else "nose"
        return self._complete({**_MIDDLE_BONES, "neck": neck, **_on_each_side(_SIDE_BONES)})

    @functools.cached_property
    def angles(self) -> Groups:
        """The three joints of each anatomical angle, which is at the middle one."""
        return self._complete(_on_each_side(_ANGLES))

    @functools.cached_property
    def parts(self) -> Groups:
        """The joints of each part. A joint that belongs to no known part is one of its own."""
        found: dict[str, list[int]] = {part: [] for part in ("head", "hips", *_both(*_LIMBS))}
        for joint, (name, one) in enumerate(zip(self.canonical, self._meanings, strict=True)):
            found.setdefault(one.part or name, []).append(joint)
        return {part: tuple(own) for part, own in found.items() if own}

    @functools.cached_property
    def part_means(self) -> np.ndarray:
        """The (P, J) matrix that takes joints (..., J, d) to the middles of the `parts`."""
        count = len(self.names)
        return np.array([np.bincount(own, None, count) / len(own) for own in self.parts.values()])


@functools.lru_cache(256)
def _shared(names: tuple[str, ...]) -> Skeleton:
    return object.__new__(Skeleton)


BLAZEPOSE = Skeleton(
    (
        "nose",
        *(f"{side} {name}" for side in SIDES for name in _EYE),
        *_both("ear", "mouth corner", "shoulder", "elbow", *_HAND, "hip", "knee", *_FOOT),
    )
)
#: The tracker's 33 joints, their bones and parts, and the index of each one's counterpart.
JOINTS, BONES, PARTS = BLAZEPOSE.names, BLAZEPOSE.bones, BLAZEPOSE.parts
SWAP = tuple(BLAZEPOSE.mirrored()[1])
joints = BLAZEPOSE.joints
PART_MEANS = BLAZEPOSE.part_means
