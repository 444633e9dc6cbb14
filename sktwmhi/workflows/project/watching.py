"""A project's videos as a browser can show them."""

import functools
from pathlib import Path

import numpy as np

from ..._base.cache import Arrays
from ...output.page import image_bytes
from ...video import Clip
from ...video.film import Film
from ...video.source import FrameSource

SIDE = 960  # pixels of the film, at most


@functools.lru_cache(64)
def _film(path: Path, fps: float | None, identity: str) -> Film:
    return Film.of(Clip(path, fps=fps))


def film_of(whole: Clip) -> Film:
    """Return the film of a whole video."""
    return _film(whole.path, whole.fps, whole.identity())


def _part(source: FrameSource, number: int) -> Arrays:
    return {"mp4": np.frombuffer(film_of(source.clip).parts(number, 1, SIDE)[0], np.uint8)}


def part_of(whole: Clip, number: int) -> bytes:
    """Return one part of a video's film."""
    if not 0 <= number < film_of(whole).n_parts:
        raise FileNotFoundError(number)
    return FrameSource(whole).stored(_part, number)["mp4"].tobytes()


def picture_of(whole: Clip, time: float, side: int) -> bytes:
    """Return the frame that a player shows at a time, as a JPEG file."""
    film = film_of(whole)
    frame = int(np.searchsorted(film.times * film.slowdown, time - 1e-3))
    return image_bytes(next(film.frames(frame, 1, side)))
