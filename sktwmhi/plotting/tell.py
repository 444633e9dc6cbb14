"""Figures of a tell: whether, when, how early, where, and whether it could be something else."""

import cv2
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from .._base.checks import check_number
from .._base.docs import fill_doc
from .._base.errors import InputError
from ..motion.record import LAST_STEP
from ..tell.confounds import Confound
from ..tell.measurements import Curve
from ..tell.pictures import FILM_SIDE, film_of, heat_picture, mean_templates
from ..tell.result import Tell
from ..tell.verdict import differs_throughout, percent, rivals
from ._style import BLUE, GREY, ORANGE, axes
from .confusion import drawable

PALE = "#a9b1bd"
WARNING = "Confounded: this may not come from the motion"
CLUES = {
    "still": "Still picture",
    "place": "Place",
    "length": "Clip length",
    "rate": "Frame rate",
    "order": "Filming order",
    "recording": "Recording",
}


def warn_if_confounded(tell: Tell, ax: Axes) -> None:
    """Title the axes with a warning, which then travels with the figure."""
    if rivals(tell):
        ax.set_title(WARNING, color=ORANGE, size=10)


def _draw_curve(tell: Tell, curve: Curve, ax: Axes) -> None:
    clock, colour = tell.clock, BLUE if tell.significant else GREY
    x = clock.axis(curve.steps)
    ax.fill_between(x, curve.low, curve.high, color=colour, alpha=0.15, linewidth=0)
    ax.plot(x, curve.accuracy, color=colour, label="Judged rightly")
    if tell.significant:
        is_real = curve.p_values <= tell.settings["alpha"]
        ax.plot(x[is_real], curve.accuracy[is_real], "o", color=colour, markersize=4, clip_on=False)
    ax.axhline(tell.majority, color=GREY, linestyle="--", linewidth=1, label="Guessing")
    ax.set(xlim=tuple(clock.axis([0, LAST_STEP])), ylim=(0, 1.03), xlabel=clock.label)
    ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    ax.set_yticks([0, 0.25, 0.5, 0.75, 1])
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.spines[["top", "right"]].set_visible(False)
    warn_if_confounded(tell, ax)


def _legend_below(ax: Axes) -> None:
    ax.legend(
        loc="upper center",
        bbox_to_anchor=(0.44, 0),
        borderaxespad=3.2,
        ncols=3,
        frameon=False,
        columnspacing=0.8,
        handlelength=1.2,
        handletextpad=0.4,
    )


@fill_doc
def plot_when(tell: Tell, ax: Axes | None = None) -> Axes:
    """Draw the accuracy from each moment alone, with its 95% interval, and the importance k(t).

    Dots mark the moments whose evidence beats luck. Without any, there is no peak and no k(t).

    {tell_plot}
    >>> plotting.plot_when(tell).get_xlabel()
    'Seconds before the event'
    """
    ax = axes(ax)
    _draw_curve(tell, tell.when, ax)
    if tell.peaks:
        steps = np.arange(LAST_STEP + 1)
        height = 0.25 * tell.importance(steps)  # it has no unit, so it stays below the accuracy
        ax.fill_between(
            tell.clock.axis(steps), height, color=ORANGE, alpha=0.4, linewidth=0, label="Importance"
        )
        peaks = tell.peaks[:1] if differs_throughout(tell) else tell.peaks
        ax.vlines(tell.clock.axis(peaks), 0, 1.03, color=ORANGE, clip_on=False, gid="peaks")
    _legend_below(ax)
    return ax


@fill_doc
def plot_early(tell: Tell, ax: Axes | None = None) -> Axes:
    """Draw the accuracy from all motion up to each moment, and the time too late to react in.

    {tell_plot}
    >>> plotting.plot_early(tell).get_legend().get_texts()[-1].get_text()
    'Too late to react'
    """
    ax = axes(ax)
    _draw_curve(tell, tell.early, ax)
    if tell.clock.even and not tell.clock.doubtful:
        late = (tell.settings["reaction"], float(tell.clock.seconds(LAST_STEP)))
        ax.axvspan(*late, color=GREY, alpha=0.15, linewidth=0, label="Too late to react")
    _legend_below(ax)
    return ax


def _draw_bars(ax: Axes, bars: list[tuple[str, float, str]]) -> None:
    names, shares, colours = zip(*bars, strict=True)
    ax.barh(range(len(bars)), shares, 0.65, color=colours)
    ax.set_yticks(range(len(bars)), names)
    for row, share in enumerate(shares):
        ax.text(1.02, row, percent(share), va="center")
    ax.set(xlim=(0, 1), ylim=(len(bars) - 0.5, -0.5), xlabel="Unseen clips judged rightly")
    ax.set_xticks([0, 0.5, 1])
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.tick_params(axis="y", length=0)
    ax.spines[["top", "right"]].set_visible(False)


@fill_doc
def plot_whether(tell: Tell, ax: Axes | None = None) -> Axes:
    """Draw the accuracy on unseen clips, with its 95% interval, beside that of guessing.

    {tell_plot}
    >>> [label.get_text() for label in plotting.plot_whether(tell).get_yticklabels()]
    ['Motion', 'Guessing']
    """
    ax = axes(ax)
    colour = BLUE if tell.significant else PALE
    _draw_bars(ax, [("Motion", tell.accuracy, colour), ("Guessing", tell.majority, PALE)])
    ax.plot(tell.interval, [0, 0], "|-", color="black", markersize=8, clip_on=False)
    warn_if_confounded(tell, ax)
    return ax


def has_bar(tell: Tell, clue: Confound) -> bool:
    """Tell whether a clue has an accuracy worth showing. An unknown order has none."""
    return clue.accuracy is not None and (clue.name != "order" or tell.settings["order_known"])


@fill_doc
def plot_confounds(tell: Tell, ax: Axes | None = None) -> Axes:
    """Draw the accuracy from each clue other than the motion. Confounds are orange, with a "!".

    {tell_plot}
    >>> plotting.plot_confounds(tell).get_yticklabels()[1].get_text()
    'Still picture'
    """
    ax = axes(ax)
    bars = [("Motion", tell.accuracy, BLUE)]
    for clue in tell.confounds:
        if has_bar(tell, clue):
            mark, colour = ("! ", ORANGE) if clue in rivals(tell) else ("", PALE)
            bars.append((mark + CLUES.get(clue.name, clue.name), clue.accuracy or 0, colour))
    _draw_bars(ax, bars)
    ax.axvline(tell.majority, color="black", linestyle="--", linewidth=1)
    return ax


def heat_overlay(tell: Tell) -> np.ndarray:
    """Return the heat map over a greyed frame, as uint8 RGB, with a ring at its hottest place."""
    if (layers := heat_picture(tell)) is None:
        raise InputError("There is no heat map, since no moment shows evidence of a difference.")
    size = [round(side * FILM_SIDE / max(layers[1].shape)) or 1 for side in layers[1].shape[::-1]]
    frame, heat = (cv2.resize(layer, size) for layer in layers)
    grey = 0.75 * cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)[..., None]
    cover = np.clip(1.5 * (heat - 0.1), 0, 0.7)[..., None]
    colours = colormaps["inferno"](0.4 + 0.55 * heat, bytes=True)[..., :3]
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
    ax.imshow(sheet, cmap="gray", vmin=0, vmax=1, extent=(-0.5, 1.5, len(means) - 0.5, -0.5))
    ax.set_xticks([0, 1], ["MHI", "TW-MHI"])
    ax.set_yticks(range(len(means)), drawable(tell.classes.tolist()))
    return _as_picture(tell, ax)
