"""The base of the estimators whose input is a sequence of clips."""

from collections.abc import Callable
from typing import Any, ClassVar, Self, TypeVar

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
    _defaults: ClassVar[dict[str, Callable[[], Any]]] = {}  #: what a parameter's None stands for

    def set_params(self, **params: Any) -> Self:
        """Set parameters. Those of a default part can be set too, as in ``mask__threshold=20``."""
        for name, default in self._defaults.items():
            is_reached = any(key.startswith(f"{name}__") for key in params)
            if is_reached and params.get(name, getattr(self, name)) is None:
                params[name] = default()
        return super().set_params(**params)

    def _map(self, function: Callable[[Clip], R], X: Any, title: str) -> list[R]:
        """Return `function` of each new clip, seen as the training clips were."""
        check_is_fitted(self, "window_")
        items, n_jobs = clip_items(X, self.window_), getattr(self, "n_jobs", None)
        return map_clips(lambda x: function(self.window_.apply(x)), items, n_jobs, title)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags
