"""What was analysed in each clip: its window, its crop, its event and the answer for it."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from sklearn.base import clone

from ..observation import observe, with_athletes
from ..video.clip import Clip
from ..video.figure import draw_figure
from ..video.joints import INKS, PAPER
from .looks import Looks, looks_of, report_needs
from .measurements import Measurements

DRAWN = 96  # pixels a side


def extents(clips: Sequence[Clip], looks: Sequence[Looks]) -> dict[str, Any]:
    """Return the `events`, `windows` and `crops` of a `Tell`."""
    slowdowns = np.array([one.slowdown for one in looks])
    return {
        "events": np.array([clip.event for clip in clips], float) * slowdowns,
        "windows": np.array([one.window for one in looks]) * slowdowns[:, None],
        "crops": np.rint([one.box for one in looks]).astype(int),
    }


def portrait_of(tell: Measurements, index: int) -> np.ndarray:
    """Return the picture of one of the tell's clips, in which nothing is avoided."""
    mask = clone(tell.classifier.mask).set_params(avoid=None)
    needs = with_athletes(tell.classifier.body_, report_needs(mask))
    if (looks := looks_of(seen := observe(tell.clips[index], needs), mask)).portrait.size:
        return looks.portrait
    # Joints alone are drawn, at the event.
    track, (corner, size) = seen.pictured[0], looks.box.reshape(2, 2)
    at = np.abs(track.times - track.times[-1] + seen.clip.after).argmin()
    points = (track.joints[at] - corner - size / 2) * (DRAWN / size.max()) + DRAWN / 2
    picture = np.full((DRAWN, DRAWN, 3), PAPER, np.uint8)
    draw_figure(picture, points, track.skeleton, INKS, 1, 4, 1.5, cv2.LINE_AA)
    return picture


def clip_rows(tell: Measurements) -> list[dict[str, Any]]:
    """Return each clip's facts as JSON values."""
    rows, labels, predictions = [], tell.target.tolist(), tell.predictions.tolist()
    classes = list(map(str, tell.classes))
    for index, clip in enumerate(tell.clips):
        row = {
            "name": tell.names[index],
            "label": labels[index],
            "prediction": predictions[index],
            "probability": None,
            "fold": int(tell.fold[index]),
            "event_seconds": None if clip.event is None else round(float(tell.events[index]), 4),
            "window": tell.windows[index].round(4).tolist(),
            "crop": tell.crops[index].tolist(),
            "mirrored": clip.mirror,
            "found_by": clip.found_by,
            "confidence": clip.confidence,
            "doubtful": clip.doubtful,
        }
        if tell.probabilities is not None:
            shares = dict(zip(classes, tell.probabilities[index].tolist(), strict=True))
            row |= {"probability": shares[str(row["prediction"])], "probabilities": shares}
        rows.append(row)
    return rows
