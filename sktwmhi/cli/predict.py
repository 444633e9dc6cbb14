"""Label new clips with a saved model."""

import argparse
import contextlib
import dataclasses
import gc
import io
import json
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._base.errors import BadClipsError, ClipError, InputError
from ._options import add_clip_options, load_from_options

if TYPE_CHECKING:
    from sklearn.utils import Bunch

    from ..classifier.estimator import MotionClassifier
    from ..video import Clip, Window

LONG = 4  # times the length of the model's clips


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "model", metavar="MODEL", type=Path, help="a model file, or the folder that `analyze` wrote"
    )
    parser.add_argument(
        "--format", choices=("text", "csv", "json"), default="text", help="(default: text)"
    )
    parser.add_argument(
        "--no-mirror", action="store_true", help="don't mirror, though the model's clips were"
    )
    add_clip_options(parser, several=True)
    parser.epilog = "Unless given, the window, --roi, --fps and --mirror are those of the model."


def _load(path: Path) -> "MotionClassifier":
    gc.disable()  # importing scikit-learn is most of this command's time, and makes no garbage
    try:
        from ..classifier.estimator import MotionClassifier
        from ..datasets.folders import is_video
        from ..output.model_file import load_model
    finally:
        gc.enable()

    if is_video(path):
        raise InputError(
            f"{path}: this is a video, not a sktwmhi model. The model comes first: "
            "sktwmhi predict MODEL CLIP."
        )
    model = load_model(path)
    if not isinstance(model, MotionClassifier):
        raise InputError(f"{path}: this is a map of forms, which `sktwmhi place` takes.")
    return model


def _inherited(window: "Window", arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the model's crop, rate and mirroring, where no option or column replaces them."""
    settings = {
        name: getattr(window, name) for name in ("roi", "fps", "mirror") if getattr(window, name)
    }
    if not window.from_files:
        settings.pop("fps", None)  # an array's rate says nothing about a file's
    if arguments.no_mirror:
        settings.pop("mirror", None)
    if not settings:
        return {}
    # The rate decides what an event's time means, so it must be known before the real loading.
    with contextlib.redirect_stderr(io.StringIO()):
        given = load_from_options(
            arguments, keep_unlabelled=True, screen=False, align=False, after=0
        )
    return {k: v for k, v in settings.items() if not any(getattr(c, k) for c in given.clips)}


def _in_window(clip: "Clip", window: "Window", arguments: argparse.Namespace) -> "Clip":
    """Return the clip with the window that it is judged on."""
    if clip.event is None and window.has_event:
        try:
            # Even with --before, the end of an untrimmed clip is not its event.
            return window.apply(dataclasses.replace(clip, before=None))
        except ClipError as error:
            raise ClipError(
                f"{str(error).rstrip('.')} with --event or a table, or use --align."
            ) from error
    # A table's lengths are kept only if the model's own varied, as whole repetitions do.
    if window.before is not None and window.fixed:
        clip = dataclasses.replace(clip, before=None)
    if clip.event is not None and arguments.after is None:
        clip = dataclasses.replace(clip, after=window.after)
    if clip.event is not None and clip.before is None and window.before is None:
        raise ClipError(
            f"{clip.name}: the model learned from whole clips, so it has no window to take before "
            "an event. Make the table with `split --whole`, or give the length of the motion with "
            "--before."
        )
    return window.apply(clip)


def _check_kind(data: "Bunch", window: "Window") -> None:
    """Refuse a table from `split` whose events are other moments than the model's were."""
    whole = True if window.before is None else window.whole
    if None in (whole, data.whole) or whole == data.whole:
        return
    kinds = ("end at the impact or the fastest moment", "are whole motions")
    raise InputError(
        f"{data.table}: its windows {kinds[data.whole]}, and the model's {kinds[not data.whole]}. "
        f"Run `split` {'without' if data.whole else 'with'} --whole."
    )


def _warn_if_long(clip: "Clip", duration: float, window: "Window") -> None:
    """Warn of a recording that a model of whole clips would take for a single attempt."""
    usual = window.duration
    if usual and clip.event is None and window.before is None and duration > LONG * usual:
        warnings.warn(
            f"{clip.name} lasts {duration:.0f} s, and the model's clips about {usual:.1f} s. If it "
            "holds several attempts, `sktwmhi split --whole` makes a table to give instead.",
            stacklevel=1,
        )


def _print(rows: list[dict[str, Any]], kind: str) -> None:
    if kind == "json":
        print(json.dumps(rows, indent=1))
    elif kind == "csv":
        import pandas as pd

        from ..datasets.tables import write_table

        table = pd.DataFrame(rows).drop(columns=["probabilities", "calibrated"])
        write_table(table.dropna(axis=1, how="all").round(4), sys.stdout)
    else:
        times = [row["event_seconds"] for row in rows]
        names = [
            row["file"] + ("" if time is None else f" at {time:.2f} s")
            for row, time in zip(rows, times, strict=True)
        ]
        labels = [str(row["label"]) for row in rows]
        widths = [max(map(len, column)) for column in (names, labels)]
        for name, label, row in zip(names, labels, rows, strict=True):
            print(f"{name:{widths[0]}}  {label:{widths[1]}}  {row['probability']:.2f}")


def run(arguments: argparse.Namespace) -> None:
    """Run the command."""
    from .._base.parallel import try_clips
    from ..video import probe

    if arguments.no_mirror and arguments.mirror is not None:
        raise InputError("Give --mirror or --no-mirror, not both.")
    model = _load(arguments.model).set_params(n_jobs=None)
    window, classes = model.window_, model.classes_.tolist()
    if arguments.before is not None:
        window = model.window_ = dataclasses.replace(window, before=arguments.before, fixed=True)
    if arguments.after is not None:
        window = model.window_ = dataclasses.replace(window, after=arguments.after)
    inherited = _inherited(window, arguments)
    data = load_from_options(arguments, keep_unlabelled=True, screen=False, **inherited)
    _check_kind(data, window)

    def judge(clip: "Clip") -> dict[str, Any]:
        probabilities = model.predict_proba([_in_window(clip, window, arguments)])[0]
        info = probe(clip)
        _warn_if_long(clip, info.duration, window)
        slowdown = info.slowdown if clip.fps else 1
        return {
            "file": str(clip.source),
            "event_seconds": None if clip.event is None else clip.event * slowdown,
            "label": classes[probabilities.argmax()],
            "probability": float(probabilities.max()),
            "probabilities": dict(zip(map(str, classes), probabilities.tolist(), strict=True)),
            "calibrated": model.calibrated_,
        }

    results = try_clips(judge, data.clips, arguments.jobs, "Judging clips")
    rows = [result for result in results if isinstance(result, dict)]
    problems = [str(result) for result in results if isinstance(result, ClipError)]
    if problems and not (arguments.skip_bad and rows):
        raise BadClipsError(problems)
    for problem in problems:
        print(f"Skipped {problem}", file=sys.stderr)
    if model.caution_:
        warnings.warn(model.caution_, stacklevel=1)
    if not model.calibrated_:
        warnings.warn(
            "the model had too few clips to calibrate its probabilities, so they only rank the "
            "classes.",
            stacklevel=1,
        )
    _print(rows, arguments.format)
