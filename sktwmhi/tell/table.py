"""Each clip's curves as a tidy table, for a scientist's own statistics."""

import numpy as np
import pandas as pd

from ..features.moments import STEPS
from ..motion.posture import mended, resample
from ..motion.record import LAST_STEP
from ..observation import map_observed, with_athletes
from ..tracks.track import Track
from .cue import AXES, SEEN, in_sight, index_of, points_of, readings
from .measurements import Measurements
from .scale import measure_bodies


def joint_angles(track: Track) -> np.ndarray:
    """Return the degrees (21, A) of the skeleton's angles, or NaN where a joint is hidden."""
    body, corners = (
        mended(track),
        np.array(list(track.skeleton.angles.values()), int).reshape(-1, 3),
    )
    one, other = (body.world[:, corners[:, end]] - body.world[:, corners[:, 1]] for end in (0, 2))
    degrees = np.degrees(
        np.arctan2(np.linalg.norm(np.cross(one, other), axis=-1), np.vecdot(one, other))
    )
    both = np.stack([degrees, in_sight(track, body.confidence[:, corners].min(axis=-1))], axis=1)
    degrees, seen = resample(track.times, both, STEPS * track.times[-1] / LAST_STEP).swapaxes(0, 1)
    return np.where(seen >= SEEN, degrees, np.nan)


def curves_table(tell: Measurements, n_jobs: int | None = None) -> pd.DataFrame:
    """Return a row for each clip and moment, and a column for each measure of the body."""
    if not (body := tell.classifier.body_):
        return pd.DataFrame(columns=["clip", "label", "step", "seconds_before"])
    seen = map_observed(lambda one: one, tell.clips, with_athletes(body), n_jobs, "Measuring")
    courses, skeleton = measure_bodies(seen).courses, seen[0].athletes[0].skeleton
    people = body.possessives
    used = np.flatnonzero(courses[..., :5].any(axis=(0, 1, 2)))
    names = [f"{who}{p}: {AXES[a]}" for who in people for p in points_of(skeleton) for a in used]
    names += [f"{who}{joint}: angle" for who in people for joint in skeleton.angles]
    places = np.where(courses[..., -1:] >= SEEN, courses[..., used], np.nan)[:, STEPS]
    angles = [np.hstack([*map(joint_angles, one.athletes)]) for one in seen]
    values = np.dstack([places.reshape(len(seen), len(STEPS), -1), angles])

    lengths, early, late = np.transpose([(one.timing.times[-1], *one.timing.held) for one in seen])
    times = np.outer(STEPS / LAST_STEP, lengths)
    values[((times < early - 1e-6) | (times > lengths - late + 1e-6)).T] = np.nan  # never filmed
    before = lengths - times - [one.clip.after for one in seen]
    table = {
        "clip": np.repeat(tell.names, len(STEPS)),
        "label": np.repeat(tell.target, len(STEPS)),
        "step": np.tile(STEPS, len(seen)),
        "seconds_before": before.T.ravel().round(4) + 0.0,
    }
    if tell.found and (cue := tell.cue) and cue.share is not None:
        own = readings(courses[:, :, *index_of(cue, skeleton)], cue.step, cue.brief)
        table["cue"] = np.repeat(own.round(4), len(STEPS))
    return pd.DataFrame(
        table | dict(zip(names, values.reshape(-1, len(names)).T.round(4), strict=True))
    )
