"""The athletes of a video: the id of each one's track, and the path by which they are known."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypedDict

import numpy as np

from ..._base.errors import ClipError
from ..._base.parallel import try_clips
from ...events.result import Repetitions
from ...features.summary import athlete_box
from ...observation import observe
from ...observation.masks import needs_of
from ...output.edits import digest
from ...video import Clip
from .table import Repetition, crop_cell, follow_cell
from .videos import Video

SAME_PLACE = 0.05  # of the picture's longer side, within which one athlete's paths mostly lie
STEP = 0.2  # real seconds between the points of a path
GLANCE = 0.3  # real seconds before an event in which the moving pixels show where it happens


class Mark(TypedDict):
    """One athlete's path."""

    follow: str  #: as in the table, whom the tracker was told to follow
    crop: str
    points: list[list[float]]  #: a player's time, and x and y in displayed pixels


def track_id(follow: str, crop: str) -> str:
    """Return the id of the athlete whom a search of a video follows, given these choices."""
    return "t" + digest(follow, crop)[:6]


def id_of(mark: Mark) -> str:
    """Return the id of a path's athlete."""
    return track_id(mark["follow"], mark["crop"])


def _mark(video: Video, who: Any, points: np.ndarray) -> Mark:
    """Return the mark of a path, (m, 3), that is timed in real seconds."""
    kept = points[np.unique(points[:, 0] // STEP, return_index=True)[1]].tolist()
    listed = [[round(time * video.span.slowdown, 2), round(x), round(y)] for time, x, y in kept]
    return Mark(follow=follow_cell(who), crop=crop_cell(video.clip.roi), points=listed)


def _moving_place(clip: Clip) -> list[float]:
    assert clip.phases
    event = clip.phases[1]
    glance = replace(clip, event=event, before=min(GLANCE, event) or None, after=0)
    corner, size = athlete_box(observe(glance, needs_of(None))).reshape(2, 2)
    return [event, *(corner + size / 2 + (clip.roi or (0, 0))[:2])]


def marks_of(video: Video, found: Repetitions | ClipError, n_jobs: int | None) -> list[Mark]:
    """Return the paths of the hips that a search followed or, without the body, of the motion."""
    if isinstance(found, ClipError):
        return []
    if found.paths or not video.many:
        return [_mark(video, who, path) for who, path in found.paths.items()]
    places = try_clips(_moving_place, found.clips, n_jobs, "Marking the athlete")
    if not (points := [place for place in places if not isinstance(place, ClipError)]):
        return []
    held = [[0, *points[0][1:]], *points, [video.span.last / video.span.slowdown, *points[-1][1:]]]
    return [_mark(video, None, np.array(held))]


def _places(mark: Mark, times: Any) -> Any:
    own, x, y = np.transpose(mark["points"])
    return np.interp(times, own, x + 1j * y)


def is_same_athlete(one: Mark, other: Mark, side: int) -> bool:
    """Tell whether two paths through a picture, whose longer side is given, are one person's."""
    times = [point[0] for point in one["points"]]
    return bool(np.median(abs(_places(one, times) - _places(other, times))) < SAME_PLACE * side)


def following(row: Repetition, mark: Mark) -> Repetition:
    """Return the row with a path's athlete. A point names them only where they are at the time."""
    place = np.round(_places(mark, row.event))
    point = follow_cell((max(0, place.real), max(0, place.imag)))
    return replace(
        row, follow=point if "," in mark["follow"] else mark["follow"], crop=mark["crop"]
    )


def track_of(row: Repetition, marks: Sequence[Mark]) -> str:
    """Return the id of a row's athlete, in a table that has no ids."""
    if "," not in row.follow:
        return track_id(row.follow, row.crop)
    place = complex(*map(float, row.follow.split(",")))
    gaps = {id_of(m): abs(_places(m, row.event) - place) for m in marks if "," in m["follow"]}
    return min(gaps, key=gaps.__getitem__, default="")
