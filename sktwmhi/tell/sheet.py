"""What was analysed in each clip: its window, its crop, its event and the answer for it."""

from typing import Any

import numpy as np

from .looks import Looks, looks_of
from .measurements import Measurements


def looks_in(tell: Measurements, index: int) -> Looks:
    """Return the looks of one of the tell's clips, as they were before anything was avoided."""
    mask = type(tell.classifier.mask)(**tell.classifier.mask.get_params() | {"avoid": None})
    return looks_of(tell.clips[index], mask, tell.classifier.body_.roles)


def _row(tell: Measurements, index: int) -> dict[str, Any]:
    clip, looks = tell.clips[index], looks_in(tell, index)
    row = {
        "name": tell.names[index],
        "label": tell.target.tolist()[index],
        "prediction": tell.predictions.tolist()[index],
        "probability": None,
        "fold": int(tell.fold[index]),
        "event_seconds": None
        if clip.event is None
        else round(clip.event * float(looks.slowdown), 4),
        "window": (looks.window * looks.slowdown).round(4).tolist(),
        "crop": np.rint(looks.box).astype(int).tolist(),
        "mirrored": clip.mirror,
        "found_by": clip.found_by,
        "confidence": clip.confidence,
        "doubtful": clip.doubtful,
    }
    if tell.probabilities is not None:
        shares = dict(zip(map(str, tell.classes), tell.probabilities[index].tolist(), strict=True))
        row |= {"probability": shares[str(row["prediction"])], "probabilities": shares}
    return row


def clip_rows(tell: Measurements) -> list[dict[str, Any]]:
    """Return each clip's facts as JSON values. Times and pixels are as a player shows them."""
    return [_row(tell, index) for index in range(len(tell.clips))]
