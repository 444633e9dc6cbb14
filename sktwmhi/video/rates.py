"""The rate at which a file plays, and that at which it was filmed."""

import math

import av
import numpy as np
from av.container import InputContainer

from .clip import DEFAULT_FPS

CAPTURE_TAG = "com.android.capture.fps"


def is_rate_of(rate: float, times: np.ndarray, tolerance: float = 0.02) -> bool:
    """Tell whether frames at `times`, of shape (T,), come at `rate` on average or most often."""
    steps = np.diff(times)
    if not len(steps):
        return False
    is_average = abs(rate * steps.sum() - len(steps)) <= max(0.9, tolerance * len(steps))
    # Some formats keep whole milliseconds.
    return bool(is_average or abs(np.median(steps) - 1 / rate) <= max(5e-4, tolerance / rate))


def played_rate(times: np.ndarray, stream: av.VideoStream) -> float:
    """Return the average rate of the frames, or a stated one that they bear out, which is exact."""
    stated = [float(rate) for rate in (stream.average_rate, stream.guessed_rate) if rate]
    if len(times) < 2:
        return min(stated, default=DEFAULT_FPS)
    average = float((len(times) - 1) / (times[-1] - times[0]))
    return next((rate for rate in stated if is_rate_of(rate, times)), average)


def capture_rate(
    times: np.ndarray, played: float, container: InputContainer, stream: av.VideoStream
) -> float:
    """Return the rate in a file's tag if it is slow motion or a time lapse, or else `played`."""
    tags = {key.lower(): text for key, text in (stream.metadata | container.metadata).items()}
    try:
        tagged = float(tags.get(CAPTURE_TAG, ""))
    except ValueError:
        return played
    if len(times) < 2 or not 0 < tagged < math.inf:
        return played
    # Ordinary video has the tag too, and falls short of it in poor light, with true timestamps.
    fastest = max(DEFAULT_FPS, played, 1 / float(np.quantile(np.diff(times), 0.1)))
    return tagged if tagged > 1.5 * fastest or tagged < played / 1.5 else played
