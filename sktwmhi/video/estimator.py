"""The base of the estimators whose input is a sequence of clips."""

from collections.abc import Callable
from typing import Any, TypeVar

from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._base.parallel import map_clips
from .clip import Clip, clip_items
from .window import Window

R = TypeVar("R")


class ClipEstimator(BaseEstimator):
    """An estimator whose `fit` sets `window_`, and which reads new clips through it."""

    window_: Window

    def _map(self, function: Callable[[Clip], R], X: Any, title: str) -> list[R]:
        """Return `function` of each new clip, seen as the training clips were."""
        check_is_fitted(self, "window_")
        n_jobs = getattr(self, "n_jobs", None)
        return map_clips(lambda x: function(self.window_.apply(x)), clip_items(X), n_jobs, title)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags
