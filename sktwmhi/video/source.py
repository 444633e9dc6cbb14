"""What extractors read: one window's frames, decoded at most once, and what is stored of them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from .._base.cache import Arrays, as_arrays, fetch, from_arrays, key_of
from .._base.caller import stop_if_cancelled
from .._base.errors import ClipError
from .._base.parallel import prefetched
from .clip import BY_END, Clip
from .frames import Frames, Sampling, Timed, Timing, stacked
from .locating import Lengthened
from .probing import VideoInfo, frame_times, probe
from .quantiser import quantiser
from .reading import Decoded, decode, stream
from .sound import iter_sound


class FrameSource:
    """A clip's frames. Nothing is decoded until a measurement is missing from the store.

    Parameters
    ----------
    clip : Clip
    held : iterable of Sampling
        All that will be asked for. One pass over the window makes them all, and they are kept.
        Any other sampling takes a pass of its own, which holds no frame if it is streamed.

    Attributes
    ----------
    entries : dict
        The store's entries that have been used, by key, which another machine's store can take.
    """

    def __init__(self, clip: Clip, held: Iterable[Sampling] = ()) -> None:
        self.clip, self.held = clip, set(held)
        self.entries: dict[str, Arrays] = {}
        self._decoded: Decoded | None = None
        self._info: VideoInfo | None = None
        self._identity: tuple[Any, ...] = ()

    @property
    def identity(self) -> tuple[Any, ...]:
        """What its entries in the store are known by, for which a new file is read through."""
        if not self._identity:
            clip = self.clip
            # Each of these decides how a window is read where it passes a cut or the source's end.
            kind = clip.found_by and (clip.found_by == BY_END,), isinstance(clip, Lengthened)
            self._identity = replace(clip, mirror=False, follow=None).identity(), kind
        return self._identity

    def part(self, clip: Clip) -> "FrameSource":
        """Return the frames of another stretch of the source. Its entries count as this one's."""
        if clip is self.clip:
            return self
        other = type(self)(clip)
        other.entries = self.entries
        return other

    def stored(
        self, measure: Callable[..., Arrays], *settings: Any, as_filmed: bool = False
    ) -> Arrays:
        """Return ``measure(self, *settings)``, from the store if it has that.

        What is measured `as_filmed` serves the mirror image too. Only footage reaches the disk.
        """
        key = key_of(measure, self.identity, self.clip.mirror and not as_filmed, *settings)
        self.entries[key] = fetch(key, lambda: measure(self, *settings), self.clip.is_footage)
        return self.entries[key]

    @property
    def info(self) -> VideoInfo:
        """What the whole source is like."""
        self._info = self._info or probe(self.clip)
        return self._info

    @property
    def timing(self) -> Timing:
        """Which frames the window holds."""
        found = self.stored(FrameSource._timing, as_filmed=True)
        start, fps, cut, held, size, slowdown = from_arrays(found)
        return Timing(start, found["times"], fps, cut, tuple(held), tuple(size), slowdown)

    def _timing(self) -> Arrays:
        start, times, *facts = self._decode().timing
        return {"times": times} | as_arrays([start, *facts])

    def _decode(self, *samplings: Sampling) -> Decoded:
        if not self.held.issuperset(samplings):
            return decode(self.clip, samplings)
        self._decoded = self._decoded or decode(self.clip, self.held)
        return self._decoded

    def read(self, sampling: Sampling, max_rate: float | None = None) -> Frames:
        """Return the frames as :func:`read_clip` does."""
        timing, pictures, scales = self._decode(sampling)
        return stacked(list(pictures[sampling]), timing, scales[sampling], max_rate)

    def stream(self, sampling: Sampling) -> Iterator[Timed]:
        """Yield the time and the picture of one frame after another."""
        if sampling in self.held:
            frames: Iterable[Timed] = self._decode(sampling).pictures[sampling]
        else:
            frames = prefetched(stream(self.clip, sampling))
        for timed in frames:
            stop_if_cancelled()
            yield timed

    def sound(self) -> Iterable[tuple[float, np.ndarray]]:
        """Return the whole source's sound in pieces: a player's time, and mono samples."""
        clip = self.clip
        return iter_sound(clip.path, clip.name) if clip.path and self.info.has_audio else ()

    def frame_times(self) -> np.ndarray:
        """Return the time of every frame of the whole source, which is not decoded for that."""
        return frame_times(self.clip)

    def quantiser(self) -> float:
        """Return how coarsely the source was compressed, or 0 if it doesn't say."""
        if not self.clip.is_footage:
            return 0.0
        return from_arrays(self.part(Clip(self.clip.source)).stored(FrameSource._quantiser))

    def _quantiser(self) -> Arrays:
        return as_arrays(quantiser(self.clip))


def refuse_cut(clip: Clip, timing: Timing) -> None:
    """Refuse a window of two shots, whose pixels say nothing of one motion."""
    if timing.cut is not None:
        raise ClipError(
            f"{clip.name}: the whole picture changes at {timing.cut:.2f} s, as at a cut. "
            "Trim the clip to one shot, or give it a window on one side of that time."
        )
