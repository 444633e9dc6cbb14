"""The sharp sounds in a recording: when each begins, and how loud it is in three bands."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from scipy import signal

from ..video.frames import SOUND_RATE

BANDS = ((120, 800), (800, 2500), (2500, 7000))  # Hz: a kick, a racket, a club
MIN_RISE = 8.0  # dB from the time before a sound to its first moments
ATTACK, QUIET, MIN_SPACING = 12, 40, 20  # milliseconds: those moments, that time, between sounds
_HOP = SOUND_RATE // 1000
_FILTERS = [signal.butter(2, band, "bandpass", fs=SOUND_RATE, output="sos") for band in BANDS]


def _onsets(times: np.ndarray, sound: np.ndarray) -> Iterator[list[float]]:
    """Yield the onsets of a block of sound, except within `QUIET` of its ends."""
    sound = np.nan_to_num(sound[: len(sound) // _HOP * _HOP]).reshape(-1, _HOP)
    bands = (signal.sosfilt(sos, sound.ravel()).reshape(sound.shape) for sos in _FILTERS)
    power = np.array([np.mean(band**2, axis=1) for band in bands]) + 1e-8
    total, at = np.cumsum(power, axis=1), np.arange(QUIET, len(sound) - QUIET)
    attack, last, quiet = ((total[:, at + n] - total[:, at]) / n for n in (ATTACK, -ATTACK, -QUIET))
    # The last few moments count too, or a sound just after another would be missed.
    rise = 10 * np.log10(attack / np.minimum(quiet, 3 * last))
    for peak in signal.find_peaks(rise.max(axis=0), height=MIN_RISE, distance=MIN_SPACING)[0]:
        # The rise peaks as soon as the sound is within reach; it begins where it gets loud.
        ahead = power[rise[:, peak].argmax(), at[peak] : at[peak] + 2 * ATTACK]
        start = at[peak] + np.argmax(ahead > ahead.max() / 4)
        yield [times[start * _HOP], *(10 * np.log10(power[:, start : start + ATTACK].mean(axis=1)))]


def find_onsets(pieces: Iterable[tuple[float, np.ndarray]]) -> np.ndarray:
    """Return a row for each sharp sound: its time in seconds, then its level in dB in each band."""
    pieces, block, rows = iter(pieces), np.empty((2, 0)), list[list[float]]()
    # A few seconds are held at a time. Blocks overlap by the ends, in which no peak can be seen.
    while timed := [(t + np.arange(len(x)) / SOUND_RATE, x) for t, x in islice(pieces, 200)]:
        block = np.hstack([block[:, -2 * (QUIET + 1) * _HOP :], *timed])
        rows += _onsets(*block) if block.shape[1] > _HOP else ()
    return np.reshape(rows, (-1, 1 + len(BANDS)))
