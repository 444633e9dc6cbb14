"""Scikit-learn transformers from clips to templates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import cv2
import numpy as np

from .._base.cache import Arrays
from .._base.checks import check_number
from .._base.docs import fill_doc
from .._base.errors import InputError
from ..importance import GammaImportance, even_windows, weights_at
from ..motion.camera import stabilize
from ..motion.crop import Box, cut
from ..motion.masks import Differences
from ..motion.record import LAST_STEP, WORKING_SIDE, Motion
from ..observation import Extractor, FrameSource, Needs, Observation
from ..observation.pixels import pictures_of
from ..video.frames import Sampling
from .base import Template
from .formulas import decay, dynamic_image


@fill_doc
@dataclass(repr=False, eq=False)
class MHI(Template):
    """The motion history image (Eq. 1): the more recent the motion, the brighter.

    Time is counted in steps, 40 to a window, and the image is divided by `tau`.

    Parameters
    ----------
    tau : float, default=40
        The value of a pixel that moves in the last frame.
    delta : float, default=1
        What a pixel loses with each step.
    {template}

    References
    ----------
    .. [1] A. F. Bobick and J. W. Davis, "The recognition of human movement using temporal
       templates", IEEE TPAMI 23(3), 2001.

    Examples
    --------
    >>> from sktwmhi import MHI, make_swings
    >>> MHI().fit_transform(make_swings(4, random_state=0).clips).shape
    (4, 96, 96)
    """

    tau: float = LAST_STEP
    delta: float = 1

    def _weights(self, steps: np.ndarray) -> np.ndarray:
        return decay(LAST_STEP - steps, self.tau, self.delta) / self.tau


@fill_doc
@dataclass(repr=False, eq=False)
class TWMHI(Template):
    """The time-weighted motion history image (Eqs. 2 and 3): the more important, the brighter.

    Parameters
    ----------
    importance : importance, function or array-like, optional
        k(t). A function is called with steps, and an array is spread evenly over
        steps 0 to 40; both are scaled to peak at 1. The default is the paper's for tennis,
        ``GammaImportance(12, 3)``.
    {template}

    References
    ----------
    {twmhi_paper}

    Examples
    --------
    >>> from sktwmhi import TWMHI, GammaImportance, make_swings
    >>> clips = make_swings(4, random_state=0).clips
    >>> TWMHI(GammaImportance(alpha=8, theta=3)).fit_transform(clips).shape
    (4, 96, 96)
    """

    importance: Any = None

    _defaults: ClassVar = Template._defaults | {"importance": GammaImportance}

    def _weights(self, steps: np.ndarray) -> np.ndarray:
        return weights_at(GammaImportance() if self.importance is None else self.importance, steps)


@fill_doc
@dataclass(repr=False, eq=False)
class TemplateBank(Template):
    """Several TW-MHIs of each clip, stacked as channels.

    Parameters
    ----------
    importances : sequence of C importances, or int, default=3
        A number stands for that many Gaussian windows, which together cover the motion.
    {template}

    Examples
    --------
    >>> from sktwmhi import TemplateBank, make_swings
    >>> TemplateBank(6).fit_transform(make_swings(4, random_state=0).clips).shape
    (4, 6, 96, 96)
    """

    importances: Sequence[Any] | int = 3

    def _weights(self, steps: np.ndarray) -> np.ndarray:
        importances: Any = self.importances
        if not np.iterable(importances):
            check_number(importances, "importances, unless a sequence,", at_least=1, whole=True)
            importances = even_windows(importances)
        if not len(importances):
            raise InputError("importances is empty; give at least one.")
        return np.array([weights_at(importance, steps) for importance in importances])


@fill_doc
class MotionEnergyImage(Template):
    """The motion energy image: where anything moved, whenever that was.

    Parameters
    ----------
    {template}

    References
    ----------
    .. [1] A. F. Bobick and J. W. Davis, "The recognition of human movement using temporal
       templates", IEEE TPAMI 23(3), 2001.

    Examples
    --------
    >>> from sktwmhi import MotionEnergyImage, make_swings
    >>> MotionEnergyImage().fit_transform(make_swings(4, random_state=0).clips).shape
    (4, 96, 96)
    """


_POOLED = Sampling(max_side=2 * WORKING_SIDE)


def _pooled(source: FrameSource, _: Observation, masks: Any) -> Arrays:
    frames = pictures_of(source, masks, _POOLED, None).frames
    is_steadied = isinstance(masks, Differences) and masks.stabilize
    return {"image": dynamic_image(stabilize(frames)[0] if is_steadied else frames)}


@fill_doc
class DynamicImage(Template):
    """The dynamic image: the trend of each pixel's brightness, with 0.5 for none.

    It pools the grey frames themselves, so the masks only decide the crop.

    Parameters
    ----------
    {template}

    References
    ----------
    .. [1] H. Bilen, B. Fernando, E. Gavves, A. Vedaldi and S. Gould, "Dynamic image networks for
       action recognition", CVPR 2016.

    Examples
    --------
    >>> from sktwmhi import DynamicImage, make_swings
    >>> DynamicImage().fit_transform(make_swings(4, random_state=0).clips).shape
    (4, 96, 96)
    """

    def _needs(self) -> Needs:
        needs = super()._needs()
        return needs.adding(Extractor(_pooled, (needs.masks,), (_POOLED,)))

    def _draw(self, observation: Observation, motion: Motion, box: Box) -> np.ndarray:
        pooled, size = observation.measured[_pooled]["image"], motion.shape[::-1].tolist()
        image = cut(cv2.resize(pooled, size, interpolation=cv2.INTER_AREA), box, self.size)
        return 0.5 + image / (2 * np.abs(image).max() or 1)
