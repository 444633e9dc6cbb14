"""A recording's motions, from the athlete's limbs or else the pixels, and its onsets of sound."""

import dataclasses
import tempfile
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .._base.cache import Arrays, cached
from .._base.errors import NoMotionError
from .._base.parallel import map_clips
from ..video import Clip, probe
from ..video.sound import iter_sound
from .activity import measure_activity
from .bursts import MIN_AMOUNT, Motions, find_bursts, peaks_of
from .limbs import Limbs, limbs_of
from .onsets import find_onsets
from .strokes import find_motions


class Signals(NamedTuple):
    """What is seen and heard in a recording. Times are real seconds from its first frame."""

    clip: Clip  #: the whole recording
    motions: Motions
    onsets: np.ndarray  #: (n_onsets, 4) time, and dB in three bands
    limbs: Limbs | None
    rivals: Sequence[Motions] = ()  #: the motions, if the sport is of a less likely kind


def readings(recordings: Sequence[Signals]) -> Iterator[Sequence[Signals]]:
    """Yield the recordings with the motions of each kind, the likeliest first."""
    yield recordings
    for kind in zip(*(one.rivals for one in recordings), strict=True):
        yield [one._replace(motions=new) for one, new in zip(recordings, kind, strict=True)]


@cached("events", "motion", "video")
def _activity(clip: Clip, trimmed: bool) -> Arrays:
    info = probe(clip)
    with tempfile.TemporaryFile() as file:
        start, amount, speed, thumbnails = measure_activity(clip, info, file)
        bursts = find_bursts(amount, info.fps, thumbnails)
    if trimmed and not len(bursts) and amount.max() > MIN_AMOUNT:
        bursts = np.array([[0, (len(speed) - 1) / info.fps]])
    return {"clock": np.array([info.fps, start]), "speed": speed, "bursts": bursts.clip(start)}


def _pixel_motions(clip: Clip, trimmed: bool) -> Motions:
    found = _activity(clip, trimmed)
    (rate, first), speed, bursts = found["clock"].tolist(), found["speed"], found["bursts"]
    peaks = peaks_of(bursts, speed, rate, first)
    return Motions(rate, first, (len(speed) - 1) / rate, speed, bursts, peaks)


@cached("events/onsets.py", "events/signals.py", "video")
def _sounds(clip: Clip) -> Arrays:
    info = probe(clip)
    onsets = find_onsets(iter_sound(clip.path, clip.name) if clip.path and info.has_audio else [])
    onsets[:, 0] /= info.slowdown
    return {"onsets": onsets}


def whole_of(clip: Clip) -> Clip:
    """Return all of a clip's source, as it was filmed."""
    return Clip(clip.source, roi=clip.roi, fps=clip.fps, follow=clip.follow)


def signals_of(
    clips: Sequence[Clip], roles: Sequence[str | None], trimmed: bool, n_jobs: int | None = None
) -> list[list[Signals]]:
    """Measure each clip's whole source: for each athlete's role, or with none, from the pixels.

    A `trimmed` clip need not hold any rest, and gives at least one motion.
    """

    def measure(clip: Clip) -> list[tuple]:
        whole = whole_of(clip)
        onsets = _sounds(dataclasses.replace(whole, follow=None))["onsets"]
        if not roles:
            motions = _pixel_motions(whole, trimmed)
            if trimmed and not motions.peaks:
                raise NoMotionError(
                    f"{clip.name}: nothing moves, so there is no event to align on."
                )
            return [(whole, motions, onsets, None)]
        athletes = [dataclasses.replace(whole, follow=whole.follow or role) for role in roles]
        return [(one, None, onsets, limbs_of(one)) for one in athletes]

    found = map_clips(measure, clips, n_jobs, "Finding events") if trimmed else map(measure, clips)
    signals = [[Signals(*parts) for parts in athletes] for athletes in found]
    if not roles or not signals:
        return signals
    limbs = [one.limbs for athletes in signals for one in athletes if one.limbs]
    kinds = iter(find_motions(limbs, trimmed))
    for athletes in signals:
        for index, one in enumerate(athletes):
            motions, *rivals = next(kinds)
            athletes[index] = one._replace(motions=motions, rivals=rivals)
    return signals
