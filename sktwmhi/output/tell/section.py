"""The figures and facts that the report's page shows for one tell."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ... import plotting
from ..._base.parallel import map_clips
from ...motion.record import ALL_STEPS, LAST_STEP
from ...plotting.tell_pictures import heat_overlay
from ...tell import verdict
from ...tell.clues import MATERIAL
from ...tell.confounds import Confound
from ...tell.description import origin_of
from ...tell.methods import methods, references
from ...tell.overlay import COLOURS, overlay_of
from ...tell.pictures import film_of, is_lying, n_averaged, observation_of
from ...tell.result import Tell
from ...tell.sheet import clip_rows, portrait_of
from ...video.clip import BY_END
from ...video.joints import is_flat
from ..page import data_uri, figure_uri, image_uri
from .figures import has_figure

MOST_FILMED = 4  # with more classes, only the two most alike are filmed
STRIKING = 0.2  # a reader wonders about a bar this far above guessing
WIDTH = 4.0  # inches; 10 pt text is then 12 px high on a phone
CURVE_SIDES = (0.22, 0.96)  # where a curve's time axis starts and ends, for the slider's cursor
FOUND_HOW = {None: "as given", BY_END: "the end of the motion"}


def _chart(tell: Tell, name: str, height: float, sides: tuple[float, float], below: float) -> str:
    """Return a chart as SVG. Its margins are set, since finding them would mean drawing twice."""
    above = 0.3 if verdict.rivals(tell) and name != "confounds" else 0.08
    total = below + height + above
    figure = Figure(figsize=(WIDTH, total))
    ax = figure.add_axes((sides[0], below / total, sides[1] - sides[0], height / total))
    getattr(plotting, f"plot_{name}")(tell, ax)
    return figure_uri(figure)


def filmed_classes(tell: Tell) -> list[int]:
    """Return the classes that the slider shows: all of a few, or the pair most often mixed up."""
    if len(tell.classes) <= MOST_FILMED:
        return list(range(len(tell.classes)))
    mixed = np.triu(tell.confusion + tell.confusion.T + 1, 1)
    if tell.found and tell.cue:  # the class that the sentence is about is one of the two
        mixed *= np.logical_or.outer(*[np.arange(len(mixed)) == tell.cue.label] * 2)
    return [int(label) for label in np.unravel_index(mixed.argmax(), mixed.shape)]


def _player(tell: Tell, n_jobs: int | None) -> dict[str, Any]:
    start = LAST_STEP // 2 if tell.peak is None else round(tell.peak)

    labels = filmed_classes(tell)

    def typical(label: int) -> dict[str, Any]:
        film = film_of(tell, tell.typical[label])
        return {
            "frames": [data_uri("jpeg", jpeg) for jpeg in film.jpegs],
            "frame_at": film.frame_at,
            "label": str(tell.classes[label]),
            "name": tell.names[tell.typical[label]],
            "colour": "#{:02x}{:02x}{:02x}".format(*COLOURS[labels.index(label)]),
        }

    films = map_clips(typical, labels, n_jobs, "Filming")
    overlay = [image_uri(picture, 70) for picture in overlay_of(tell, labels)]
    return {
        "films": films,
        "overlay": {"frames": overlay, "frame_at": list(range(len(overlay)))},
        "start": start,
        "times": [tell.clock.say(step) for step in range(LAST_STEP + 1)],
        "sides": CURVE_SIDES,
    }


def _sheet(tell: Tell) -> list[dict[str, Any]]:
    """Return every clip's facts and picture, the least sure of the doubtful events first."""
    rows = clip_rows(tell)
    for index, row in enumerate(rows):
        row["picture"] = image_uri(portrait_of(tell, index), 65)
        row["how"] = FOUND_HOW.get(row["found_by"], "found by the {}").format(row["found_by"])
    return sorted(rows, key=lambda row: row["confidence"] if row["doubtful"] else 1)


def _unsettled(tell: Tell) -> list[Confound]:
    """Return the clues whose bars look like a confound's, though they may be luck."""
    high = 0.5 + max(STRIKING, MATERIAL * (tell.auc - 0.5))
    tested = [clue for clue in tell.confounds if clue.p_value is not None and not clue.confounds]
    return [clue for clue in tested if (clue.auc or 0) >= high]


def facts_of(tell: Tell) -> dict[str, Any]:
    """Return what both the page and ``results.json`` say of how a tell was analysed."""
    return {
        "n_mirrored": sum(clip.mirror for clip in tell.clips),
        "n_cropped": sum(clip.roi is not None for clip in tell.clips),
        "n_averaged": n_averaged(tell),
        "methods": methods(tell),
        "references": references(tell),
    }


def section_of(tell: Tell, templates: np.ndarray, n_jobs: int | None) -> dict[str, Any]:
    """Return what the page's template needs, given the uint8 mean templates (C, 2, H, W)."""
    n_bars = 1 + bool(tell.elsewhere) + sum(clue.auc is not None for clue in tell.confounds)
    layouts = {
        "whether": (0.65 * (1 + bool(tell.known)), (0.2, 0.87), 0.5),
        "confounds": (0.27 * n_bars, (0.31, 0.87), 0.5),
        "when": (1.9, CURVE_SIDES, 1.2),
        "cue": (1.9, CURVE_SIDES, 0.82 + 0.22 * (len(filmed_classes(tell)) > 2)),
        "predictions": (2.6, CURVE_SIDES, 0.5),
    }
    charts = {
        name: _chart(tell, name, *layouts[name]) for name in layouts if has_figure(tell, name)
    }
    has_heatmap = tell.found and has_figure(tell, "heatmap")
    return {
        "lying": bool(tell.classifier.body_) and is_lying(tell),
        "flat": bool(tell.classifier.body_) and is_flat(observation_of(tell, 0).athletes[0]),
        "weighted": bool(np.ptp(tell.importance(ALL_STEPS))),
        "origin": tell.cue and origin_of(tell.cue),
        "sheet": _sheet(tell),
        "unsettled": _unsettled(tell),
        "charts": charts,
        "player": _player(tell, n_jobs),
        "heatmap": image_uri(heat_overlay(tell), 88) if has_heatmap else None,
        "templates": [[image_uri(picture, 85) for picture in pair] for pair in templates],
        **facts_of(tell),
    }
