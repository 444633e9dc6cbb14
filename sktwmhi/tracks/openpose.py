"""Reading OpenPose's folder, which has a JSON file for each frame."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .._base.errors import InputError
from .people import identities, main_person
from .recorded import Recorded, check_bytes, check_points

MAX_PEOPLE = 200  # in one frame

_FRAME = re.compile(r"(?!\.)(.*?)(\d{1,15})(\D*)\.json", re.IGNORECASE)
_UPPER = "Neck RShoulder RElbow RWrist LShoulder LElbow LWrist"
_LEGS, _FACE = "RHip RKnee RAnkle LHip LKnee LAnkle", "REye LEye REar LEar"
_FEET = "LBigToe LSmallToe LHeel RBigToe RSmallToe RHeel"
_COCO = "Nose LEye REye LEar REar " + " ".join(
    f"L{joint} R{joint}" for joint in ("Shoulder", "Elbow", "Wrist", "Hip", "Knee", "Ankle")
)
# MPI, COCO with and without a neck, BODY_25 and Halpe. The file tells them apart only by length.
_BODIES = {
    len(names.split()): names.split()
    for names in (
        f"Head {_UPPER} {_LEGS} Chest",
        _COCO,
        f"Nose {_UPPER} {_LEGS} {_FACE}",
        f"Nose {_UPPER} MidHip {_LEGS} {_FACE} {_FEET}",
        f"{_COCO} Head Neck Hip LBigToe RBigToe LSmallToe RSmallToe LHeel RHeel",
    )
}
_FINGERS = "Thumb", "Index", "Middle", "Ring", "Pinky"
_HAND = ["Palm", *(f"{finger}{n}" for finger in _FINGERS for n in range(1, 5))]
_LISTS = {"pose": "", "hand_left": "L", "hand_right": "R"}

Person = dict[str, np.ndarray]


def _frame_files(folder: Path) -> Iterator[re.Match[str]]:
    with os.scandir(folder) as entries:
        yield from filter(None, (_FRAME.fullmatch(e.name) for e in entries if e.is_file()))


def is_openpose(folder: Path) -> bool:
    """Tell whether a folder holds OpenPose's frames."""
    if not (file := next(_frame_files(folder), None)) or file[3] == "_keypoints":
        return bool(file)
    with (folder / file[0]).open("rb") as stream:
        return bool(re.search(rb'"people"\s*:\s*\[\s*(\]|\{[^}]*"pose_key)', stream.read(4096)))


def _person(entry: dict[str, Any]) -> Person:
    """Return x, y, z and confidence for the body and for each hand that was looked for."""
    found, suffix = {}, "_3d" if entry.get("pose_keypoints_3d") else "_2d"
    for key in _LISTS:
        if values := entry.get(f"{key}_keypoints{suffix}", entry.get(f"{key}_keypoints")):
            points = np.array(values, float).reshape(-1, int(suffix[1]) + 1)
            found[key] = points if suffix == "_3d" else np.insert(points, 2, 0, axis=1)
    return found


def _people_in(file: Path) -> list[Person]:
    try:
        entries = json.loads(file.read_bytes())["people"]
        if len(entries) <= MAX_PEOPLE:
            return list(filter(None, map(_person, entries)))
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        RecursionError,
        OverflowError,
    ) as error:
        raise InputError(f"{file.name} is cut short, or is not a frame of OpenPose's.") from error
    raise InputError(f"{file.name} has more than {MAX_PEOPLE} people.")


def _names(key: str, counts: set[int]) -> list[str]:
    if len(counts) > 1:
        raise InputError(f"its frames have different numbers of joints: {sorted(counts)}.")
    (count,) = counts
    known = _BODIES.get(count, []) if key == "pose" else [_LISTS[key] + name for name in _HAND]
    return known if len(known) == count else [f"{key} point {n}" for n in range(count)]


def read_openpose(folder: Path) -> Recorded:
    """Return the main person of a folder, followed from frame to frame."""
    files = sorted(_frame_files(folder), key=lambda file: int(file[2]))
    if not files:
        raise InputError("this folder has none of OpenPose's numbered JSON files.")
    if len({file[1] for file in files}) > 1 or len({int(file[2]) for file in files}) < len(files):
        raise InputError("it holds the frames of several videos. Give each its own folder.")
    check_bytes(sum((folder / file[0]).stat().st_size for file in files))
    frames = [_people_in(folder / file[0]) for file in files]
    counts = {key: {len(p[key]) for own in frames for p in own if key in p} for key in _LISTS}
    names = {key: _names(key, own) for key, own in counts.items() if own}
    if not (total := sum(map(len, names.values()))):
        raise InputError("there is nobody in any frame.")
    check_points(sum(max(len(own), 1) for own in frames), total)
    blank = {key: np.zeros((len(own), 4)) for key, own in names.items()}
    poses = [
        np.reshape([np.concatenate([*(blank | person).values()]) for person in own], (-1, total, 4))
        for own in frames
    ]
    people: dict[int, dict[int, np.ndarray]] = defaultdict(dict)
    for row, (ids, own) in enumerate(zip(identities(poses), poses, strict=True)):
        for id_, pose in zip(ids, own, strict=True):
            people[id_][row] = pose
    main = [*people.values()][main_person([np.array([*own.values()]) for own in people.values()])]
    points = np.zeros((len(files), total, 4))
    points[list(main)] = [*main.values()]
    return Recorded(
        tuple(name for own in names.values() for name in own),
        points[..., :3],
        points[..., 3],
        frames=np.array([int(file[2]) for file in files], float),
    )
