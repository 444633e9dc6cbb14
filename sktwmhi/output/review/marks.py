"""Where the athlete is in a video, so that a page can mark whom to label."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypedDict

import numpy as np

from ..._base.errors import ClipError, NoAthleteError
from ..._base.parallel import try_clips
from ...events.result import Repetitions
from ...features.summary import athlete_box
from ...observation import Needs, observe
from ...observation.gate import observe_stretch
from ...observation.masks import needs_of
from ...video import Clip
from .table import Span, crop_cell, follow_cell

STEP = 0.2  # real seconds between the points of a path
GLANCE = 0.3  # real seconds before an event in which the moving pixels show where it happens


class Mark(TypedDict):
    """One athlete's path."""

    follow: str  #: as in the table, whom the tracker was told to follow
    crop: str
    points: list[list[float]]  #: a player's time, and x and y in displayed pixels


def mark_of(clip: Clip, who: Any, points: np.ndarray, span: Span) -> Mark:
    """Return the mark of a path, (m, 3), that is timed in real seconds."""
    kept = points[np.unique(points[:, 0] // STEP, return_index=True)[1]].tolist()
    listed = [[round(time * span.slowdown, 2), round(x), round(y)] for time, x, y in kept]
    return Mark(follow=follow_cell(who), crop=crop_cell(clip.roi), points=listed)


def tracked_mark(clip: Clip, role: str | None, span: Span) -> Mark:
    """Return the path of the hips of a whole video's athlete, as its search for events has them."""
    seen = observe_stretch(clip, Needs(roles=(role,)))
    if not (track := seen.athletes[0]).found.any():
        raise NoAthleteError(f"{clip.name}: the athlete is lost in every frame.")
    hips = track.joints[:, track.skeleton.joints("hip")].mean(axis=1)
    return mark_of(
        clip, seen.clip.follow, np.c_[track.start + track.times, hips][track.found], span
    )


def _moving_place(clip: Clip) -> list[float]:
    assert clip.phases
    event = clip.phases[1]
    glance = replace(clip, event=event, before=min(GLANCE, event) or None, after=0)
    corner, size = athlete_box(observe(glance, needs_of(None))).reshape(2, 2)
    return [event, *(corner + size / 2 + (clip.roi or (0, 0))[:2])]


def marks_of(found: Repetitions, span: Span, n_jobs: int | None) -> list[Mark]:
    """Return the path of each tracked athlete or, without the body, that of the motion."""
    if found.paths or not len(found):
        return [mark_of(found[0], who, path, span) for who, path in found.paths.items() if found]
    places = try_clips(_moving_place, found.clips, n_jobs, "Marking the athlete")
    if not (points := [place for place in places if not isinstance(place, ClipError)]):
        return []
    held = [[0, *points[0][1:]], *points, [span.last / span.slowdown, *points[-1][1:]]]
    return [mark_of(found[0], None, np.array(held), span)]


def place_at(mark: Mark, time: float) -> complex:
    """Return where the athlete is at a player's time."""
    times, x, y = np.transpose(mark["points"])
    return complex(np.interp(time, times, x + 1j * y))


def place_of(marks: Sequence[Mark], follow: str, crop: str, time: float) -> complex | None:
    """Return where the athlete of a row is, if that is known."""
    if "," in follow:
        return complex(*map(float, follow.split(",")))
    fitting = (mark for mark in marks if (mark["follow"], mark["crop"]) == (follow, crop))
    return next((place_at(mark, time) for mark in fitting), None)
