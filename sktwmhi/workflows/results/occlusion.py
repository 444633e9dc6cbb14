"""Cutting a repetition short, so that a viewer's browser never holds what came after."""

import itertools
from typing import NamedTuple

import numpy as np

from ...datasets.cells import parse_box
from ...video import Clip
from ...video.film import Film, letterboxed
from ...video.joints import rows_of, whole_track
from ...video.locating import end_thumbnails, open_source, trim
from ...video.writing import encode_preview
from ..project.table import EXACT
from ..project.watching import SIDE, film_of

HOLD = 0.5  # seconds for which the first picture stands, so that the eye can find the athlete
BLACK = 0.2  # seconds of black at the end
PADDED = 2**22  # bytes; a film takes a small part of them


class Format(NamedTuple):
    """What all the films of a round share, so that only their pictures differ."""

    rate: int
    width: int
    height: int


def cut(whole: Clip, crop: str, start: float, stop: float, shared: Format) -> bytes:
    """Return a silent MP4 film at real speed, from one real second to another and no further."""
    film, (rate, width, height) = film_of(whole), shared
    times = stop - np.arange(round((stop - start) * rate), -1, -1) / rate
    if not whole.is_track:  # an editor may have put a cover before the first frame
        with open_source(whole) as source:
            seen = end_thumbnails(source, start, stop)
            times = times.clip(min(trim(whole, source, start, stop, seen)[0], stop))
    numbers = (film.times.searchsorted(times + EXACT, "right") - 1).clip(0)
    first, count = numbers[0], numbers[-1] + 1 - numbers[0]
    if whole.is_track:  # a figure is framed by all of its track, which would show where it goes
        track = rows_of(whole_track(whole), slice(first, first + count))
        film, first = Film.of(Clip(track)), 0
    repeats = np.bincount(numbers - numbers[0])
    repeats[0] += round(HOLD * rate)

    def shown(picture: np.ndarray) -> np.ndarray:
        if crop:
            scale = picture.shape[1] / film.size[0]
            left, top, across, down = (round(scale * value) for value in parse_box(crop))
            picture = picture[top : top + down + 1, left : left + across + 1]
        return letterboxed(picture, width, height)

    side = max(film.size) if crop else min(SIDE, max(width, height))
    pictures = map(itertools.repeat, map(shown, film.frames(first, count, side)), repeats)
    black = [np.zeros((height, width, 3), np.uint8)] * round(BLACK * rate)
    content = encode_preview(itertools.chain(*pictures, black), rate)
    spare = -(len(content) + 8) % PADDED
    return content + (spare + 8).to_bytes(4) + b"free" + bytes(spare)  # a box that players skip
