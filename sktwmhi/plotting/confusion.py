"""The confusion matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties, findfont, get_font
from numpy.typing import ArrayLike
from sklearn.metrics import ConfusionMatrixDisplay

from ._style import axes, plain


def drawable(classes: Sequence[Any]) -> list[str]:
    """Return a distinct text for each class. One that the font cannot draw is given its number."""
    font = get_font(findfont(FontProperties()))
    names = [
        plain(name) if all(font.get_char_index(ord(c)) for c in str(name)) else f"class {number}"
        for number, name in enumerate(classes, 1)
    ]
    return [
        f"{name} ({number})" if names.count(name) > 1 else name
        for number, name in enumerate(names, 1)
    ]


def plot_confusion(
    matrix: ArrayLike, classes: Sequence[Any], normalize: bool = True, ax: Axes | None = None
) -> Axes:
    """Draw a confusion matrix, with the true classes as rows.

    Parameters
    ----------
    matrix : array-like of shape (n_classes, n_classes)
        Counts of clips.
    classes : sequence of length n_classes
    normalize : bool, default=True
        Write each cell as a share of its row instead of a count.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> from sktwmhi.plotting import plot_confusion
    >>> plot_confusion([[8, 2], [1, 9]], ["cross", "straight"]).get_ylabel()
    'Really'
    """
    ax, counts, n = axes(ax), np.asarray(matrix), len(classes)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-12)
    names, size = drawable(classes), 10 if n <= 8 or not normalize else 6
    display = ConfusionMatrixDisplay(shares if normalize else counts, display_labels=names).plot(
        ax=ax,
        cmap="Blues",
        colorbar=False,
        values_format=".2f" if normalize else "g",
        # The scale starts at zero, and stays pale enough for black figures.
        im_kw={"vmin": 0, "vmax": 1.6},
        text_kw={"color": "black", "size": size},
    )
    display.im_.set_data(shares)  # or a small class would look pale however well it is judged
    for text in display.text_[counts == 0]:
        text.set_visible(n <= 8)
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(n), names, **(slant if sum(map(len, names)) > 24 else {}))
    ax.tick_params(labelsize=size)
    ax.set(xlabel="Judged as", ylabel="Really")
    return ax
