"""The people in a video, so that one can be picked by a click."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...body import BodyUnavailableError, model_files, shows_person
from ...body.choice import pick
from ...body.frames import Extent
from ...body.people import as_pairs, survey_from
from ...video.source import FrameSource
from .table import follow_cell
from .videos import Video

MARGIN = 0.15  # radii by which a person's box is larger than their joints'


def has_body_model(wait: bool = True) -> bool:
    """Tell whether the body can be tracked now. Unless `wait`, a download is only started."""
    try:
        model_files(wait)
    except BodyUnavailableError:
        return False
    return True


def people_of(video: Video) -> list[dict[str, Any]]:
    """Return each person of a video's first seconds: the `follow` that means them, and `boxes`.

    A box is a player's time, and the left, top, right and bottom in displayed pixels.
    """
    if not shows_person([clip := replace(video.clip, roi=None, follow=None)]):
        return []
    extent = Extent.of(source := FrameSource(clip))
    everyone, listed = survey_from(source, extent.start).people, []
    for person in everyone:
        times = np.array([seen.time for seen in person.sightings]) * video.span.slowdown
        hips = np.array([seen.circle.centre for seen in person.sightings])
        hips, joints = (as_pairs(z * extent.factor + extent.corner) for z in (hips, person.joints))
        margin = MARGIN * person.size * extent.factor
        boxes = np.c_[times, joints.min(axis=1) - margin, joints.max(axis=1) + margin]
        # Where someone else passed earlier, a point would mean them.
        spots = map(tuple, hips.clip(0).round().tolist())
        own = (s for s in spots if pick(everyone, s, source) is person)
        if spot := next(own, None):
            listed.append({"follow": follow_cell(spot), "boxes": boxes.round(2).tolist()})
    return listed
