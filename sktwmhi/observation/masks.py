"""The kinds of mask D(x, y, t) that an estimator can be given."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils import Tags

from .._base.checks import check_choice, check_number
from .._base.errors import InputError
from .._base.parallel import map_clips
from ..body.tracking import tracked_samplings
from ..datasets.inputs import check_clips
from ..motion.faults import MovingCameraError, refuse_fault
from ..motion.figures import Figure
from ..motion.masks import Differences
from ..motion.record import Motion
from ..video.clip import Clip
from ..video.frames import Sampling
from ..video.source import FrameSource, refuse_cut
from .estimator import ClipEstimator
from .gate import check_huge, observe
from .observation import Needs, Observation
from .ownership import divide
from .pixels import pictures_of

CAMERA_NOTED = 0.1  # the camera's travel, as a share of the shorter side


def whole_motion(observation: Observation) -> Motion:
    """Return all that moves, or raise the error that says why the pixels can't be used."""
    name = observation.clip.name
    refuse_fault(name, observation.pixels, observation.timing.slowdown)
    motion = Motion(**observation.pixels)
    if motion.camera > CAMERA_NOTED:
        text = f"{name}: the whole picture moves by {float(motion.camera):.0%} of its size."
        if observation.athletes:  # the body is the better guide
            raise MovingCameraError(text)
        warnings.warn(f"{text} That was undone, but a fixed camera is more reliable.", stacklevel=1)
    return motion


class Masker(TransformerMixin, ClipEstimator):
    """What all kinds of mask share. They learn nothing, so `fit` only checks parameters."""

    def _recipe(self) -> Differences | Figure:
        """Check the parameters, and return how the masks are found."""
        raise NotImplementedError

    def _needs(self) -> Needs:
        return Needs(self._recipe())

    def _motion(self, observation: Observation) -> Motion:
        motion = whole_motion(observation)
        return divide(observation, motion)[0] if observation.athletes else motion

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Check the parameters, and return the masker."""
        self._recipe()
        return self

    def transform(self, X: Any) -> list[np.ndarray]:
        """Return a list with the masks, bool of shape (T, H, W), of each of a sequence of clips."""
        recipe = self._recipe()

        def masks(clip: Clip) -> np.ndarray:
            source = FrameSource(clip)
            if clip.is_track:
                return whole_motion(observe(clip, Needs(recipe))).masks
            check_huge(clip)
            is_drawn = isinstance(recipe, Figure)
            source.held.update(tracked_samplings(source) if is_drawn else [Sampling()])
            refuse_cut(clip, source.timing)
            video = pictures_of(source, recipe, Sampling(), None)
            found = np.zeros(video.frames.shape, bool)
            for t, change in enumerate(recipe.changes(video.frames, video.times)[0]):
                found[t].put(change.pixel, True)
            return found

        return map_clips(masks, check_clips(X), None, "Finding motion")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


def _differences(threshold: float | str, interval: float | None, stabilize: bool) -> Differences:
    if threshold != "auto":
        check_number(threshold, 'threshold, unless "auto",', at_least=0, at_most=254)
    check_choice(stabilize, "stabilize", (True, False))
    return Differences(threshold, interval, stabilize)


@dataclass(repr=False, eq=False)
class FrameDifference(Masker):
    """D(x, y, t) as motion: the pixels that differ from a slightly earlier frame.

    The first frame has nothing before it, so its mask is empty.

    Parameters
    ----------
    threshold : float or "auto", default="auto"
        A pixel moves if it changes by more grey levels than this. ``"auto"`` is 14, or down to 6
        in a dim picture, and averages the noise out of a noisy one.
    interval : float, default=1/30
        Seconds between the frames compared. A fixed time gives the same masks at any frame rate.
        0 compares neighbouring frames.
    stabilize : bool, default=True
        First undo camera shake, exposure steps and flicker.

    References
    ----------
    A. F. Bobick and J. W. Davis, "The recognition of human movement using temporal templates",
    IEEE TPAMI 23(3), 2001. The camera's motion is found by the inverse compositional method of
    S. Baker and I. Matthews, "Lucas-Kanade 20 years on: a unifying framework", IJCV 56(3), 2004.

    Examples
    --------
    >>> from sktwmhi import FrameDifference, make_swings
    >>> FrameDifference().transform(make_swings(2, random_state=0).clips)[0].shape
    (41, 128, 128)
    """

    threshold: float | str = "auto"
    interval: float = 1 / 30
    stabilize: bool = True

    def _recipe(self) -> Differences:
        check_number(self.interval, "interval", at_least=0)
        return _differences(self.threshold, self.interval, self.stabilize)


@dataclass(repr=False, eq=False)
class BackgroundSubtraction(Masker):
    """D(x, y, t) as presence: the pixels that differ from the clip's median picture.

    A part of the body that rests for over half of the clip becomes background.

    Parameters
    ----------
    threshold : float or "auto", default="auto"
        A pixel is present if it differs by more grey levels than this. ``"auto"`` is 14, or down
        to 6 in a dim picture, and averages the noise out of a noisy one.
    stabilize : bool, default=True
        First undo camera shake, exposure steps and flicker.

    Examples
    --------
    >>> from sktwmhi import MHI, BackgroundSubtraction, make_swings
    >>> MHI(mask=BackgroundSubtraction()).fit_transform(make_swings(2, random_state=0).clips).shape
    (2, 96, 96)
    """

    threshold: float | str = "auto"
    stabilize: bool = True

    def _recipe(self) -> Differences:
        return _differences(self.threshold, None, self.stabilize)


@dataclass(repr=False, eq=False)
class BodyMask(Masker):
    """D(x, y, t) as the athlete's body alone, wherever the camera points and whoever else is there.

    The athlete is found by :func:`track_athlete`. A mask is a square of 128 pixels and about
    2.2 m that follows the hips, so a template's `crop` has no effect. There is one for each
    tracked frame. Gaps of up to 0.3 s are bridged, and the masks of a longer one are empty.

    Parameters
    ----------
    view : {"camera", "front", "side"}, default="camera"
        ``"camera"`` is the silhouette as filmed. ``"front"`` and ``"side"`` are a stick figure of
        one size, turned in each frame so that the pelvis faces the viewer or the picture's right.
        These two don't depend on the side from which a clip was filmed.

    Examples
    --------
    >>> from sktwmhi import BodyMask, TemplateBank
    >>> bank = TemplateBank(6, mask=BodyMask(view="front"))
    >>> bank.fit_transform(["serve.mp4", "smash.mp4"]).shape  # doctest: +SKIP
    (2, 6, 96, 96)
    """

    view: str = "camera"

    def _recipe(self) -> Figure:
        check_choice(self.view, "view", ("camera", "front", "side"))
        return Figure(self.view)

    def _motion(self, observation: Observation) -> Motion:
        return whole_motion(observation)


def check_mask(mask: Any) -> Masker:
    """Return an estimator's `mask` parameter as a checked masker."""
    if mask is None:
        return FrameDifference()
    if not isinstance(mask, Masker):
        raise InputError(
            "mask must be a FrameDifference, a BackgroundSubtraction, a BodyMask or None, "
            f"got {mask!r}."
        )
    return mask.fit()


def needs_of(mask: Masker | None) -> Needs:
    """Return what must be measured for an estimator's `mask`."""
    return check_mask(mask)._needs()


def motion_of(observation: Observation, mask: Masker | None) -> Motion:
    """Return the motion that a mask keeps. Where athletes are tracked, that is around them."""
    return check_mask(mask)._motion(observation)
