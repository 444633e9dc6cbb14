"""Figures of forms: the map, and the paper's confusion matrices."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.utils.validation import check_is_fitted

from ..forms.estimator import FormMap
from ..forms.experiment import FormComparison
from ._style import axes, plain
from .confusion import plot_confusion

# Seven colours of Okabe and Ito's and four markers give 28 different pairs.
GROUP_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#1c2430")
_MARKERS = "osDP"


def plot_form_map(
    form_map: FormMap, labels: Sequence[Any] | None = None, ax: Axes | None = None
) -> Axes:
    """Draw a fitted map, with a ring around each group's most typical clip.

    Parameters
    ----------
    form_map : FormMap
    labels : sequence of length n, optional
        What to colour the clips by. The default is their groups.
    ax : Axes, optional
        A 3-D map needs 3-D axes, and makes them by default.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from sktwmhi import FormMap, make_hip_circles
    >>> from sktwmhi.plotting import plot_form_map
    >>> data = make_hip_circles(8, n_frames=40, random_state=0)
    >>> len(plot_form_map(FormMap(2).fit(data.clips)).get_legend().texts)
    2
    """
    check_is_fitted(form_map)
    points = np.pad(form_map.embedding_, ((0, 0), (0, int(form_map.embedding_.shape[1] == 1))))
    if ax is None and points.shape[1] == 3:
        import matplotlib.pyplot as plt

        ax = plt.figure(layout="constrained").add_subplot(projection="3d")
    ax = axes(ax)
    shown = np.asarray(form_map.labels_ if labels is None else labels)
    names = np.unique(shown)
    dots = [
        ax.scatter(
            *points[shown == name].T,
            color=GROUP_COLORS[index % len(GROUP_COLORS)],
            marker=_MARKERS[index % len(_MARKERS)],
        )
        for index, name in enumerate(names)
    ]
    rings: dict[str, Any] = {"s": 170, "facecolors": "none", "edgecolors": "black"}
    ax.scatter(*points[form_map.typical_].T, **rings)
    ax.legend(dots, list(map(plain, names)), fontsize="small", ncols=1 + len(names) // 15)
    ax.set(**{f"{axis}ticks": [] for axis in "xyz"[: points.shape[1]]})
    ax.set_aspect("equal", adjustable="datalim")
    return ax


def plot_form_comparison(comparison: FormComparison, figure: Figure | None = None) -> Figure:
    """Draw each method's row-normalised confusion matrix, as the paper's Figure 4 does.

    Parameters
    ----------
    comparison : FormComparison
        From :func:`~sktwmhi.compare_form_features`.
    figure : Figure, optional

    Returns
    -------
    Figure

    Examples
    --------
    >>> import numpy as np
    >>> from sktwmhi import FormComparison
    >>> from sktwmhi.plotting import plot_form_comparison
    >>> result = FormComparison(np.array(["a", "b"]), {"MHI": np.array([[3, 1], [0, 4]])})
    >>> plot_form_comparison(result).axes[0].get_title()
    'MHI: 88%'
    """
    n_rows, n_columns = (1, 1) if len(comparison.matrices) == 1 else (2, 3)
    if figure is None:
        import matplotlib.pyplot as plt

        side = max(4, 0.3 * len(comparison.classes))
        figure = plt.figure(figsize=(side * n_columns, side * n_rows), layout="constrained")
    # The paper's four fill a square, and the rest stand beside them.
    for cell, (name, matrix) in zip((1, 2, 4, 5, 3, 6), comparison.matrices.items(), strict=False):
        ax = figure.add_subplot(n_rows, n_columns, cell)
        plot_confusion(matrix, comparison.classes.tolist(), ax=ax)
        ax.set_title(f"{plain(name)}: {comparison.accuracy[name]:.0%}")
    return figure
