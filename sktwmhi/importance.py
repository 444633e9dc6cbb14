"""Temporal importance functions k(t), over steps 0 to 40 of a clip's window."""

import reprlib
from os import PathLike
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from sklearn.base import BaseEstimator

from ._base.checks import check_number
from ._base.docs import fill_doc
from ._base.errors import InputError
from .datasets.answers import Answers, marks_of
from .motion.record import LAST_STEP

PAPER_WINDOW = 40 / 120  # seconds


@fill_doc
class GammaImportance(BaseEstimator):
    r"""The gamma-shaped importance of the TW-MHI paper's Eq. 4, scaled to peak at 1.

    .. math:: k(t) \propto t^{\alpha - 1} e^{-t / \theta}

    Calling it with steps of shape (T,) returns weights of shape (T,). The peak is at step
    :math:`(\alpha - 1)\theta`.

    Parameters
    ----------
    alpha : float, default=12
        The shape, at least 1. The paper has 12 for tennis and 8 for baseball.
    theta : float, default=3
        The scale, in steps.

    References
    ----------
    {twmhi_paper}

    Examples
    --------
    >>> from sktwmhi import GammaImportance
    >>> GammaImportance(alpha=12, theta=3)([20, 33, 40]).round(2)
    array([0.31, 1.  , 0.8 ])
    """

    def __init__(self, alpha: float = 12, theta: float = 3) -> None:
        self.alpha = alpha
        self.theta = theta

    @property
    def peak(self) -> float:
        """The step at which k(t) is 1."""
        return (self.alpha - 1) * self.theta

    def __call__(self, steps: ArrayLike) -> np.ndarray:
        """Return the weight of each step."""
        check_number(self.alpha, "alpha", at_least=1)
        check_number(self.theta, "theta", above=0)

        def log_k(t: ArrayLike) -> np.ndarray:
            return special.xlogy(self.alpha - 1, t) - np.divide(t, self.theta)

        return np.exp(log_k(np.asarray(steps, float)) - log_k(self.peak))

    @classmethod
    def from_peak(
        cls,
        step: float | None = None,
        theta: float = 3,
        *,
        before_event: float | None = None,
        window: float = PAPER_WINDOW,
    ) -> Self:
        """Build the gamma that peaks at a given moment.

        Parameters
        ----------
        step : float, optional
            The peak as a step.
        theta : float, default=3
            The scale, in steps.
        before_event : float, optional
            The peak in seconds before the window's end, instead of `step`.
        window : float, default=40/120
            The window's length in seconds, for `before_event`.

        Returns
        -------
        GammaImportance

        Examples
        --------
        >>> from sktwmhi import GammaImportance
        >>> GammaImportance.from_peak(21)
        GammaImportance(alpha=8.0)
        """
        if (step is None) == (before_event is None):
            raise InputError("Give the peak either as step or as before_event.")
        if step is None:
            check_number(window, "window", above=0)
            check_number(before_event, "before_event", at_least=0, at_most=window)
            step = LAST_STEP * (1 - (before_event or 0) / window)
        check_number(step, "step", at_least=0, at_most=LAST_STEP)
        check_number(theta, "theta", above=0)
        return cls(1 + step / theta, theta)

    @classmethod
    def from_votes(
        cls, votes: ArrayLike | Answers, theta: float | None = None, *, window: float | None = None
    ) -> Self:
        """Fit a gamma to the moments at which viewers said that they could tell.

        The gamma peaks at the votes' median and has their variance, or that of one step if they
        agree more closely. Votes crowd against the event, so a likelihood fit would peak too early.

        Parameters
        ----------
        votes : array-like of shape (n_votes,), path or DataFrame
            Steps from 0 to 40; in the paper's window these are frame numbers. Votes that are all
            negative or zero count back from the event, as in the paper's Fig. 5. Of the app's
            table of viewers' answers, the marks of the right answers in tests are taken.
        theta : float, optional
            Fix the scale, as the paper does at 3, and fit only the peak.
        window : float, optional
            For a table, the seconds before the event that the steps span. The default is the
            project's window. An earlier mark counts as step 0.

        Returns
        -------
        GammaImportance

        Examples
        --------
        >>> from sktwmhi import GammaImportance
        >>> GammaImportance.from_votes([-9, -7, -7, -7, -4], theta=3)
        GammaImportance(alpha=12.0)
        """
        if window is not None:
            check_number(window, "window", above=0)
        if isinstance(votes, str | PathLike) or "guess" in getattr(votes, "columns", ()):
            votes = LAST_STEP * marks_of(cast(Answers, votes), window)
        steps = np.asarray(votes, float).ravel()
        if len(steps) and steps.min() < 0 and steps.max() <= 0:
            steps = steps + LAST_STEP
        if not len(steps) or not np.all((steps >= 0) & (steps <= LAST_STEP)):
            raise InputError(
                f"votes must all be steps from 0 to {LAST_STEP}, or all from -{LAST_STEP} to 0, "
                f"got {votes!r}."
            )
        peak = float(np.median(steps))
        if theta is None:  # solves variance = alpha * theta**2 = (peak + theta) * theta
            theta = float(np.sqrt(peak**2 + 4 * max(steps.var(), 1)) - peak) / 2
        return cls.from_peak(peak, theta)


class WindowImportance(BaseEstimator):
    """A Gaussian window in time, which shows one moment of the motion.

    Calling it with steps of shape (T,) returns weights of shape (T,).

    Parameters
    ----------
    peak : float, default=20
        The step at which the weight is 1.
    width : float, default=1.5
        The standard deviation, in steps.

    Examples
    --------
    >>> from sktwmhi import WindowImportance
    >>> WindowImportance(peak=10, width=2)([8, 10, 20]).round(2)
    array([0.61, 1.  , 0.  ])
    """

    def __init__(self, peak: float = 20, width: float = 1.5) -> None:
        self.peak = peak
        self.width = width

    def __call__(self, steps: ArrayLike) -> np.ndarray:
        """Return the weight of each step."""
        check_number(self.peak, "peak", at_least=0, at_most=LAST_STEP)
        check_number(self.width, "width", above=0)
        return np.exp(-0.5 * ((np.asarray(steps, float) - self.peak) / self.width) ** 2)


def even_windows(count: int) -> list[WindowImportance]:
    """Return overlapping windows that together cover steps 0 to 40."""
    span = LAST_STEP / count
    return [WindowImportance(span * (i + 0.5), span / 2) for i in range(count)]


class InterpolatedImportance(BaseEstimator):
    """Straight lines through given weights, scaled to peak at 1 and level beyond the ends.

    Calling it with steps of shape (T,) returns weights of shape (T,).

    Parameters
    ----------
    steps : array-like of shape (n,), default=(0, 40)
        Increasing steps.
    weights : array-like of shape (n,), default=(1, 1)
        The weight at each. None may be negative, and one must be positive.

    Examples
    --------
    >>> from sktwmhi import InterpolatedImportance
    >>> InterpolatedImportance([10, 20], [0, 4])([0, 15, 40])
    array([0. , 0.5, 1. ])
    """

    def __init__(self, steps: ArrayLike = (0, LAST_STEP), weights: ArrayLike = (1, 1)) -> None:
        self.steps = steps
        self.weights = weights

    def __call__(self, steps: ArrayLike) -> np.ndarray:
        """Return the weight of each step."""
        knots, weights = np.asarray(self.steps, float), _check_weights(self.weights)
        if knots.shape != weights.shape or not np.all(np.diff(knots) > 0):
            raise InputError(
                f"steps must increase and match the {len(weights)} weights, got {self.steps!r}."
            )
        return np.interp(np.asarray(steps, float), knots, weights / weights.max())


def _check_weights(values: Any) -> np.ndarray:
    try:
        weights = np.asarray(values, float)
    except (TypeError, ValueError):
        weights = np.zeros(0)
    if weights.ndim != 1 or not weights.any() or not np.all(np.isfinite(weights) & (weights >= 0)):
        raise InputError(
            "An importance must be a function of the steps or a row of weights, finite, not "
            f"negative and not all zero; got {reprlib.repr(values)}."
        )
    return weights


def weights_at(importance: Any, steps: np.ndarray) -> np.ndarray:
    """Return k(t) at `steps`, for an importance, a plain function, or weights spread over 0 to 40.

    A plain function is scaled so that its largest value in the window is 1.
    """
    if isinstance(importance, GammaImportance | WindowImportance | InterpolatedImportance):
        return importance(steps)
    if callable(importance):
        grid = np.r_[steps, np.linspace(0, LAST_STEP, 10 * LAST_STEP + 1)]
        try:
            values: Any = np.broadcast_to(importance(grid), grid.shape)
        except (TypeError, ValueError):  # written for one step, with `if` or the math module
            values = np.array([importance(step) for step in grid.tolist()])
        weights = _check_weights(values)
        return weights[: len(steps)] / weights.max()
    weights = _check_weights(importance)
    return InterpolatedImportance(np.linspace(0, LAST_STEP, len(weights)), weights)(steps)
