"""What was measured in one window of a source, and how to say what is to be measured."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from .._base.cache import Arrays, fetch, key_of
from ..body.choice import Roles
from ..motion.figures import Figure
from ..motion.masks import Differences
from ..tracks.track import Track
from ..video.clip import Clip
from ..video.frames import Sampling, Timing
from ..video.reading import window_of_track


class Extractor(NamedTuple):
    """A measurement that takes frames: ``measure(source, observation, *settings)`` gives arrays.

    `source` is a `FrameSource` that holds the `samplings`, and streams any other. `observation`
    has the motion and the people already.
    """

    measure: Callable[..., Arrays]
    settings: tuple[Any, ...] = ()
    samplings: tuple[Sampling, ...] = ()


class Needs(NamedTuple):
    """What is to be measured. Nothing else is."""

    masks: Differences | Figure | None = None  #: how D(x, y, t) is found
    headings: bool = False  #: whether the way that each moving edge went is wanted too
    roles: Roles = ()  #: the `follow` of each athlete to track
    extractors: tuple[Extractor, ...] = ()
    crop: bool = True  #: whether the box around the main mover is wanted
    draws: bool = True  #: whether a track whose joints are used is drawn, for all the rest

    def adding(self, *extractors: Extractor) -> "Needs":
        """Return the same needs with more extractors."""
        return self._replace(extractors=(*self.extractors, *extractors))


ATHLETE = Needs(roles=(None,))  #: whoever a clip follows, or else does the action


@dataclass(frozen=True, eq=False)
class Observation:
    """What was measured in a clip's window. A part that was not asked for is empty.

    Attributes
    ----------
    clip : Clip
    identity : str
        A text that changes with the window's frames, the kind of masks and the athletes.
    frames : Timing or None
        Which frames the window holds. A stretch that is only streamed has none.
    pixels : dict of arrays
        The moving pixels, or what is wrong with them. A mask's ``motion`` reads them.
    people : dict
        The `Track` of everyone who was followed, under an id that lasts through the source.
    athlete_ids : tuple of int
        Who fills each of the roles that were asked for.
    measured : dict
        Each extractor's arrays, under its ``measure``.
    """

    clip: Clip
    identity: str
    frames: Timing | None = None
    pixels: Arrays = field(default_factory=dict)
    people: Mapping[int, Track] = field(default_factory=dict)
    athlete_ids: tuple[int, ...] = ()
    measured: Mapping[Callable[..., Arrays], Arrays] = field(default_factory=dict)

    @property
    def timing(self) -> Timing:
        """The `frames` of a window that has them."""
        assert self.frames is not None
        return self.frames

    @property
    def athletes(self) -> list[Track]:
        """The track of each athlete. There is none where pixels alone are used."""
        return [self.people[id_] for id_ in self.athlete_ids]

    @property
    def pictured(self) -> list[Track]:
        """The `athletes` with their `joints` in pixels of the clip's frames, drawn or filmed."""
        if not self.clip.is_track:
            return self.athletes
        return [window_of_track(self.clip, as_drawn=True)[0]] * len(self.athlete_ids)

    def __getitem__(self, extractor: Extractor) -> Arrays:
        return self.measured[extractor.measure]

    def derive(self, function: Callable[..., Arrays], *settings: Any) -> Arrays:
        """Return ``function(self, *settings)``, which is stored beside the measurements."""
        compute = partial(function, self, *settings)
        return fetch(key_of(function, self, *settings), compute, self.clip.is_footage)
