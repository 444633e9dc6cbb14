"""A recording's speed, bursts of motion and onsets of sound, measured in one pass."""

import dataclasses
import tempfile

import numpy as np
from scipy import ndimage, signal

from .._base.cache import Arrays, cached
from ..video import Clip, probe
from ..video.sound import iter_sound
from .activity import measure_activity
from .bursts import MIN_AMOUNT, find_bursts
from .onsets import find_onsets

MIN_PEAK = 0.4  # share of a burst's top speed that a lesser peak must reach


@dataclasses.dataclass(frozen=True)
class Signals:
    """A recording's motion and sounds. Times are real seconds from its first frame."""

    clip: Clip  #: the whole recording
    rate: float  #: samples of `speed` a second
    start: float  #: the time of the first frame that is not left out
    speed: np.ndarray  #: (n_samples,)
    bursts: np.ndarray  #: (n_bursts, 2) start and end
    onsets: np.ndarray  #: (n_onsets, 4) time, and dB in three bands

    @property
    def duration(self) -> float:
        """The time of the last frame."""
        return (len(self.speed) - 1) / self.rate

    def peaks(self) -> list[np.ndarray]:
        """Return, for each burst, rows of the time and the height of its peaks of speed."""
        smooth = ndimage.gaussian_filter1d(self.speed, 0.02 * self.rate)
        smooth = smooth - np.percentile(smooth, 10)
        result = []
        for first, last in np.rint(self.bursts * self.rate).astype(int):
            part = np.maximum(smooth[first : last + 1], 1e-6)
            found, shape = signal.find_peaks(
                np.pad(part, 1),
                height=MIN_PEAK * part.max(),
                prominence=0.1 * part.max(),
                distance=max(1, 0.2 * self.rate),
                width=0,
                rel_height=0.2,
            )
            # The middle of a peak's top is steadier than its highest sample.
            middles = ((shape["left_ips"] + shape["right_ips"]) / 2 - 1).clip(0, len(part) - 1)
            result.append(np.column_stack([(first + middles) / self.rate, part[found - 1]]))
        return result


@cached("events", "video")
def _measure(clip: Clip, trimmed: bool) -> Arrays:
    info = probe(clip)
    with tempfile.TemporaryFile() as file:
        start, amount, speed, thumbnails = measure_activity(clip, info, file)
        bursts = find_bursts(amount, info.fps, thumbnails)
    if trimmed and not len(bursts) and amount.max() > MIN_AMOUNT:
        bursts = np.array([[0, (len(speed) - 1) / info.fps]])
    onsets = find_onsets(iter_sound(clip.path, clip.name) if clip.path and info.has_audio else [])
    onsets[:, 0] /= info.slowdown
    clock = np.array([info.fps, start])
    return {"clock": clock, "speed": speed, "bursts": bursts.clip(start), "onsets": onsets}


def signals_of(clip: Clip, trimmed: bool = False) -> Signals:
    """Measure a clip's whole source. A `trimmed` one need not hold any rest."""
    whole = dataclasses.replace(clip, event=None, before=None, after=0, mirror=False)
    found = _measure(whole, trimmed)
    rate, start = found["clock"].tolist()
    return Signals(whole, rate, start, found["speed"], found["bursts"], found["onsets"])
