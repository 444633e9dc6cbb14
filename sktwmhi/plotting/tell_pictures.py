"""Figures that show the athlete: the heat map, typical clips and the mean templates."""

import cv2
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize

from .._base.checks import check_number
from .._base.docs import fill_doc
from .._base.errors import InputError
from ..motion.record import LAST_STEP
from ..tell.pictures import FILM_SIDE, film_of, heat_picture, mean_templates
from ..tell.result import Tell
from ._style import axes, colour_bar, drawable
from .tell import warn_if_confounded

HEAT = ListedColormap(colormaps["inferno"](np.linspace(0.4, 0.95, 256)))


def heat_overlay(tell: Tell) -> np.ndarray:
    """Return the heat map over a greyed frame, as uint8 RGB, with a ring at its hottest place."""
    if (layers := heat_picture(tell)) is None:
        raise InputError("There is no heat map, since no moment shows evidence of a difference.")
    size = [round(side * FILM_SIDE / max(layers[1].shape)) or 1 for side in layers[1].shape[::-1]]
    frame, heat = (cv2.resize(layer, size) for layer in layers)
    grey = 0.75 * cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)[..., None]
    cover = np.clip(1.5 * (heat - 0.1), 0, 0.7)[..., None]
    colours = HEAT(heat, bytes=True)[..., :3]
    picture = ((1 - cover) * grey + cover * colours).astype(np.uint8)
    hottest = cv2.minMaxLoc(heat)[3]
    for colour, width in (((0, 0, 0), 4), ((255, 255, 255), 2)):
        cv2.circle(picture, hottest, FILM_SIDE // 11, colour, width, cv2.LINE_AA)
    return picture


def _as_picture(tell: Tell, ax: Axes) -> Axes:
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    warn_if_confounded(tell, ax)
    return ax


@fill_doc
def plot_heatmap(tell: Tell, ax: Axes | None = None) -> Axes:
    """Draw where the classes differ, over a typical clip's frame at the peak.

    {tell_and_ax}

    {returns_axes}

    Raises
    ------
    InputError
        If the tell has no peak.

    Examples
    --------
    >>> from sktwmhi import find_tell, make_swings, plotting
    >>> swings = make_swings(20, strength=40, random_state=0)
    >>> tell = find_tell(swings.clips, swings.target, n_permutations=99)
    >>> len(plotting.plot_heatmap(tell).images)
    1
    """
    picture = heat_overlay(tell)
    ax = axes(ax)
    ax.imshow(picture)
    ax.set(xticks=[], yticks=[], xlabel=tell.clock.say(tell.peaks[0]))
    scale = ScalarMappable(Normalize(0, 1), HEAT)
    colour_bar(ax, scale, "Relative difference")
    return _as_picture(tell, ax)


@fill_doc
def plot_typical(tell: Tell, ax: Axes | None = None, *, step: float | None = None) -> Axes:
    """Draw a typical clip of each class, side by side at one moment.

    {tell_and_ax}
    step : float, optional
        From 0 to 40. The default is the peak or, without one, the middle of the window.

    {returns_axes}

    {example_tell}
    >>> [label.get_text() for label in plotting.plot_typical(tell).get_xticklabels()]
    ['cross', 'straight']
    """
    if step is None:
        step = LAST_STEP / 2 if tell.peak is None else tell.peak
    check_number(step, "step", at_least=0, at_most=LAST_STEP)
    ax, left, middles = axes(ax), 0.0, []
    for index in tell.typical:
        picture = film_of(tell, index).picture(step)
        width = picture.shape[1] / picture.shape[0]
        ax.imshow(picture, extent=(left, left + width, 0, 1))
        middles.append(left + width / 2)
        left += width + 0.03
    ax.set_xticks(middles, drawable(tell.classes.tolist()))
    ax.set(xlim=(0, left - 0.03), yticks=[], xlabel=tell.clock.say(step))
    return _as_picture(tell, ax)


@fill_doc
def plot_templates(tell: Tell, ax: Axes | None = None, *, n_jobs: int | None = None) -> Axes:
    """Draw each class's mean MHI beside its mean TW-MHI, one class to a row.

    {tell_and_ax}
    {n_jobs}

    {returns_axes}

    {example_tell}
    >>> [label.get_text() for label in plotting.plot_templates(tell).get_xticklabels()]
    ['MHI', 'TW-MHI']
    """
    ax, means = axes(ax), mean_templates(tell, n_jobs)
    framed = np.pad(means, ((0, 0), (0, 0), (1, 1), (1, 1)), constant_values=1)
    sheet = np.block([list(pair) for pair in framed])
    image = ax.imshow(
        sheet, cmap="gray", vmin=0, vmax=1, extent=(-0.5, 1.5, len(means) - 0.5, -0.5)
    )
    colour_bar(ax, image, "Mean time weight")
    ax.set_xticks([0, 1], ["MHI", "TW-MHI"])
    ax.set_yticks(range(len(means)), drawable(tell.classes.tolist()))
    return _as_picture(tell, ax)
