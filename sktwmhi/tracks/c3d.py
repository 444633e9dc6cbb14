"""Reading the markers of a C3D file."""

import warnings
from pathlib import Path
from typing import Any

import c3d
import numpy as np

from .._base.errors import InputError
from .._base.files import unused
from .header import length_unit
from .people import main_person
from .recorded import Recorded, check_points

# A model's outputs are stored as points too, and listed under these parameters.
_NO_PLACES = "ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS"


def _texts(reader: Any, name: str) -> list[str]:
    found = reader.get(f"POINT:{name}")
    if found is None or not found.dimensions or 0 in found.dimensions:
        return []
    return [str(text).strip(" \0") for text in np.ravel(found.string_array)]


def _markers(reader: Any) -> Recorded:
    first, count = int(reader.first_frame), int(reader.point_used)
    if not count:
        raise InputError("it holds no markers.")
    check_points(length := int(reader.last_frame) - first + 1, count)
    frames = [points[:, :4] for _, points, _ in reader.read_frames()]
    if len(frames) < length - 1:  # writers differ on whether the frames count from 0 or 1
        raise InputError(f"the file is cut short: it has {len(frames)} of its {length} frames.")
    points = np.array(frames, float)
    points = np.where(points[..., 3:] < 0, np.nan, points[..., :3])
    labels = [label for n in ("", 2, 3, 4) for label in _texts(reader, f"LABELS{n}")]
    others = {name for kind in _NO_PLACES for name in _texts(reader, kind)}
    people: dict[str, dict[str, int]] = {}
    for index, label in enumerate(labels[:count]):
        if label and label not in others and not label.startswith("*"):  # which is unlabelled
            own = people.setdefault(label.rpartition(":")[0], {})
            own[unused(label, own.__contains__)] = index
    if not people:
        raise InputError("none of its markers has a label. Label them, and export it again.")
    # Subjects with a handful of markers are equipment, such as a bat, and stay with the athlete.
    most = max(map(len, people.values()))
    bodies = [own for own in people.values() if 2 * len(own) > most]
    bodies.pop(main_person([points[:, [*own.values()]] for own in bodies]))
    kept = sorted((i, n) for own in people.values() if own not in bodies for n, i in own.items())
    return Recorded(
        tuple(name for _, name in kept),
        points[:, [index for index, _ in kept]],
        frames=np.arange(len(points)) + max(first - 1, 0),
        rate=float(reader.point_rate),
        unit=length_unit("".join(_texts(reader, "UNITS")[:1])),
    )


def read_c3d(path: Path) -> Recorded:
    """Return the labelled markers of a file's main subject."""
    with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
        try:
            return _markers(c3d.Reader(stream))
        except InputError:
            raise
        except Exception as error:  # the library asserts, and lets through what unpacking raises
            raise InputError("this is not a C3D file, or it is damaged or cut short.") from error
