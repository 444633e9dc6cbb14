"""Charts of a tell: whether, when, how early, which part, and what else it could be."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from .._base.docs import fill_doc
from .._base.errors import InputError
from ..motion.record import ALL_STEPS, LAST_STEP
from ..tell.description import as_filmed
from ..tell.overlay import COLOURS
from ..tell.result import Tell
from ..tell.verdict import differs_throughout, percent, rivals, speaks_of_reacting
from ._style import BLUE, GREY, ORANGE, axes, drawable, plain

PALE = "#a9b1bd"
PAIRS = "Pairs of unseen clips told apart"
WARNING = "Confounded: this may not come from the motion"
CLUES = {
    "still": "Still picture",
    "place": "Place",
    "clothes": "Clothes",
    "person": "Build or stance",
    "grain": "Compression",
    "timing": "Timing",
    "length": "Clip length",
    "rate": "Frame rate",
    "order": "Filming order",
}


def warn_if_confounded(tell: Tell, ax: Axes) -> None:
    """Title the axes with a warning, which then travels with the figure."""
    if rivals(tell):
        ax.set_title(WARNING, color=ORANGE, size=10)


def _legend_below(ax: Axes) -> None:
    ax.legend(
        loc="upper center",
        bbox_to_anchor=(0.44, 0),
        borderaxespad=3.2,
        ncols=2,
        frameon=False,
        columnspacing=0.8,
        handlelength=1.2,
        handletextpad=0.4,
    )


@fill_doc
def plot_early(tell: Tell, ax: Axes | None = None) -> Axes:
    """Draw the AUC from all motion up to each moment, and the time too late to react in.

    The line is grey until it beats luck for good, and has its 95% interval around it.

    {tell_plot}
    >>> plotting.plot_early(tell).get_legend().get_texts()[-1].get_text()
    'Too late to react'
    """
    ax, clock, curve = axes(ax), tell.clock, tell.early
    x, is_real = clock.axis(curve.steps), curve.p_values <= tell.settings["alpha"]
    ax.fill_between(x, curve.auc_low, curve.auc_high, color=GREY, alpha=0.12, linewidth=0)
    ax.plot(x, curve.auc, ":", color=GREY, label=None if is_real.all() else "Could be luck")
    if is_real.any():
        style: dict[str, Any] = {"color": BLUE, "markersize": 3, "clip_on": False}
        ax.plot(x[is_real], curve.auc[is_real], "o-", label="More than luck", **style)
    ax.axhline(0.5, color=GREY, linestyle="--", linewidth=1, label="Guessing")
    if speaks_of_reacting(tell) and not clock.doubtful:
        late = (tell.settings["reaction"], float(clock.seconds(LAST_STEP)))
        ax.axvspan(*late, color=GREY, alpha=0.2, linewidth=0, label="Too late to react")
    ax.set(xlim=tuple(clock.axis([0, LAST_STEP])), ylim=(0, 1.03), xlabel=clock.label)
    ax.set_ylabel("Pairs told apart (AUC)")
    ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    ax.set_yticks([0, 0.25, 0.5, 0.75, 1])
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.spines[["top", "right"]].set_visible(False)
    warn_if_confounded(tell, ax)
    _legend_below(ax)
    return ax


@fill_doc
def plot_when(tell: Tell, ax: Axes | None = None) -> Axes:
    """Draw :func:`plot_early`, and on it the importance k(t) and the moments that are named.

    {tell_plot}
    >>> plotting.plot_when(tell).get_xlabel()
    'Seconds before the event'
    """
    ax = plot_early(tell, ax)
    if tell.peaks:
        peaks = tell.peaks[:1] if differs_throughout(tell) else tell.peaks
        marks = [tell.clock.mark(peak) for peak in peaks]
        lines = ax.vlines(marks, 0, 1.03, color=ORANGE, label="Moment to watch", gid="peaks")
        lines.set(linestyle=["-", *[":"] * (len(marks) - 1)], clip_on=False)
        if np.ptp(k := tell.importance(ALL_STEPS)):  # it has no unit, so it stays below the line
            x = tell.clock.axis(ALL_STEPS)
            ax.fill_between(x, 0.25 * k, color=ORANGE, alpha=0.4, linewidth=0, label="Importance")
    _legend_below(ax)
    return ax


def _draw_bars(tell: Tell, ax: Axes, bars: list[tuple[str, float, str]]) -> None:
    names, shares, colours = zip(*bars, strict=True)
    ax.barh(range(len(bars)), shares, 0.65, color=colours)
    ax.set_yticks(range(len(bars)), names)
    for row, share in enumerate(shares):
        ax.text(1.02, row, percent(share), va="center")
    ax.set(xlim=(0, 1), ylim=(len(bars) - 0.5, -0.5), xlabel=PAIRS)
    ax.set_xticks([0, 0.5, 1])
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.tick_params(axis="y", length=0)
    ax.spines[["top", "right"]].set_visible(False)


@fill_doc
def plot_whether(tell: Tell, ax: Axes | None = None) -> Axes:
    """Draw the AUC on unseen clips, with its 95% interval, beside that of guessing.

    {tell_plot}
    >>> [label.get_text() for label in plotting.plot_whether(tell).get_yticklabels()]
    ['Motion', 'Guessing']
    """
    ax = axes(ax)
    colour = BLUE if tell.significant else PALE
    bars = [("Motion", tell.auc, colour), ("Guessing", 0.5, PALE)]
    if known := tell.known:
        bars[1:1] = [("Known", known.auc, PALE), ("Both", known.auc_with_motion, colour)]
    _draw_bars(tell, ax, bars)
    ax.plot(tell.auc_interval, [0, 0], "|-", color="black", markersize=8, clip_on=False)
    warn_if_confounded(tell, ax)
    return ax


@fill_doc
def plot_confounds(tell: Tell, ax: Axes | None = None) -> Axes:
    """Draw the AUC from each clue other than the motion. Confounds are orange, with a "!".

    {tell_plot}
    >>> plotting.plot_confounds(tell).get_yticklabels()[1].get_text()
    'Still picture'
    """
    ax = axes(ax)
    bars = [("Motion", tell.auc, BLUE)]
    for clue in tell.confounds:
        if clue.auc is not None:
            mark, colour = ("! ", ORANGE) if clue in rivals(tell) else ("", PALE)
            bars.append((mark + CLUES.get(clue.name, clue.name), clue.auc, colour))
    if tell.elsewhere:
        bars.append(("Others' motion", tell.elsewhere.auc or 0, PALE))
    _draw_bars(tell, ax, bars)
    ax.axvline(0.5, color="black", linestyle="--", linewidth=1)
    return ax


@fill_doc
def plot_cue(tell: Tell, ax: Axes | None = None) -> Axes:
    """Draw the named part's place over time: each class's mean, and a standard deviation around it.

    It is in centimetres if the athlete's height is known, and otherwise in percent of that height.

    {tell_and_ax}

    {returns_axes}

    Raises
    ------
    InputError
        If the tell names no part of the body, or one that was mostly hidden.

    Examples
    --------
    >>> from sktwmhi import find_tell, load_clips, plotting
    >>> data = load_clips("serves")  # doctest: +SKIP
    >>> plotting.plot_cue(find_tell(data.clips, data.target))  # doctest: +SKIP
    """
    cue = as_filmed(tell)
    if cue and cue.hidden:
        raise InputError(f"The {cue.part} was mostly hidden in a class, so its place is unknown.")
    if cue is None or cue.mean is None or cue.spread is None:
        raise InputError("No part of the body is named: that takes a tracked body that differs.")
    ax, x = axes(ax), tell.clock.axis(ALL_STEPS)
    names, is_few = drawable(tell.classes.tolist()), len(tell.classes) <= len(COLOURS)
    unit = 100 * (cue.height or 1)
    for label, (mean, spread) in enumerate(zip(unit * cue.mean, unit * cue.spread, strict=True)):
        if not (is_few or label == cue.label):
            ax.plot(x, mean, color=PALE, linewidth=0.8, zorder=1)
            continue
        colour = COLOURS[label * is_few] / 255
        ax.plot(x, mean, color=colour, label=f" {names[label]}")  # or "_a" would have no legend
        ax.fill_between(x, mean - spread, mean + spread, color=colour, alpha=0.18, linewidth=0)
    if cue.step is not None:
        ax.axvline(tell.clock.mark(cue.step), color=GREY, linestyle=":", linewidth=1)
    part, way = str(cue.part).capitalize(), (cue.axis or "up").split()[0]
    ax.set(xlim=(x[0], x[-1]), xlabel=tell.clock.label)
    ax.set_ylabel(f"{part}: cm {way}" if cue.height else f"{part}: {way}\n(% of body height)")
    ax.spines[["top", "right"]].set_visible(False)
    _legend_below(ax)
    warn_if_confounded(tell, ax)
    return ax


@fill_doc
def plot_predictions(tell: Tell, ax: Axes | None = None) -> Axes:
    """Draw each clip's held-out prediction against its measured outcome.

    {tell_and_ax}

    {returns_axes}

    Examples
    --------
    >>> from sktwmhi import find_tell, make_swings, plotting
    >>> swings = make_swings(12, measured=True, size=64, random_state=0)
    >>> plotting.plot_predictions(find_tell(swings.clips, swings.target)).get_xlabel()
    'Measured outcome'
    """
    if not tell.measured:
        raise InputError("This outcome is a class. plot_confusion shows its predictions.")
    ax, name = axes(ax), plain(tell.settings["outcome"])
    ax.plot(tell.target, tell.predictions, "o", color=BLUE, markersize=4)
    ax.axline((tell.target.mean(),) * 2, slope=1, color=GREY, linestyle="--", linewidth=1)
    ax.set(xlabel=f"Measured {name}", ylabel=f"Predicted {name}")
    ax.spines[["top", "right"]].set_visible(False)
    warn_if_confounded(tell, ax)
    return ax
