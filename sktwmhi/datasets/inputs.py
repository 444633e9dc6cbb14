"""The forms that an estimator's ``X`` may take."""

import os
from typing import Any

import numpy as np

from .._base.errors import InputError
from ..tracks.track import Track
from ..video import Clip, Window, as_clip


def check_clips(X: Any) -> list[Clip]:
    """Turn any accepted form of ``X`` into a list of clips. Every estimator starts with this.

    Parameters
    ----------
    X : sequence of length n
        Paths of videos or joint files, :class:`Clip` and :class:`Track` objects, and arrays of
        shape (T, H, W) or (T, H, W, 3), of any lengths and sizes;
        or one stacked array of shape (n, T, H, W) or (n, T, H, W, 3); or a
        DataFrame with a row for each clip, and columns such as ``file`` and ``event_seconds``
        that are read as in :func:`load_clips`.

    Returns
    -------
    list of Clip, of length n

    Examples
    --------
    >>> from sktwmhi import check_clips
    >>> check_clips(["a.mp4", "b.mp4"])
    [Clip('a.mp4'), Clip('b.mp4')]
    """
    return [as_clip(item) for item in clip_items(X)]


def clip_items(X: Any, window: Window | None = None, keep_untimed: bool = False) -> list[Any]:
    """Return the paths, arrays and `Clip` objects that ``X`` holds, as they were given.

    A table's rows become clips, with the crop, rate and mirroring of a fitted `window`.
    `keep_untimed` is as for :func:`load_clips`.
    """
    if getattr(X, "ndim", 1) == 2 and hasattr(X, "iloc") and X.shape[1] > 1:
        from .loading import clips_of_frame  # pandas is slow to import

        return clips_of_frame(X, window, keep_untimed)
    if isinstance(X, str | os.PathLike | Clip | Track):
        single = "Track" if isinstance(X, Track) else repr(X)
        raise InputError(
            f"Expected a sequence of clips, got the single {single}. Put one clip in a list, "
            "or read a folder or a table with load_clips."
        )
    if isinstance(X, dict | set) or not np.iterable(X):
        raise InputError(f"Expected a sequence of clips, got {type(X).__name__}.")
    if getattr(X, "ndim", 1) > 1:
        X = np.asarray(X)
        if X.ndim == 2 and X.shape[1] == 1 and X.dtype.kind in "OU":
            X = X[:, 0]  # one column of paths, as a ColumnTransformer passes it
        elif X.ndim < 4 or (X.ndim == 4 and X.shape[3] == 3):
            raise InputError(
                "Expected a stack of clips of shape (n, T, H, W) or (n, T, H, W, 3), "
                f"got shape {X.shape}. Put one clip in a list."
            )
    clips = list(X)
    if not clips:
        raise InputError("Expected at least one clip, got none.")
    return clips
