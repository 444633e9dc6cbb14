"""From labelled clips to a table and a page that compare methods."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Unpack

import pandas as pd
from joblib import effective_n_jobs

from .._base.errors import InputError
from .._base.files import OutputFolder, unused
from ..comparison import compare as comparing
from ..comparison.methods import QUICK
from ..datasets.answers import observers_of
from ..datasets.tables import write_table
from ..importance import GammaImportance
from ..output.comparison_page import comparison_page
from .loading import AnyPath, ClipOptions, load_usable_clips, title_of


class Compared(NamedTuple):
    """The result of :func:`~sktwmhi.compare`, and its page, which has a CSV file beside it."""

    table: pd.DataFrame
    page: Path


def compare(
    clips: AnyPath,
    out: Path,
    *,
    methods: Sequence[str] = tuple(QUICK),
    across_athletes: bool = False,
    observers: Sequence[tuple[str, float] | Path] = (),
    cv: int = 5,
    random_state: int = 0,
    resume: bool = True,
    alpha: float = 12,
    theta: float = 3,
    vgg_weights: str | None = None,
    c3d_weights: str | None = None,
    vivit_weights: str | None = None,
    device: str = "auto",
    **options: Unpack[ClipOptions],
) -> Compared:
    """Compare methods on a folder or a table. Earlier comparisons in `out` stay."""
    given = (observers_of(one).items() if isinstance(one, Path) else [one] for one in observers)
    people = list(itertools.chain(*given))
    if len(dict(people)) < len(people):
        raise InputError("Two observers have the same name. Give each their own.")
    importance = GammaImportance(alpha, theta)
    importance([0])  # a bad value shows now, not when its method's turn comes
    folder = OutputFolder(out, "comparison", keep_others=True)
    # Only MotionClassifier follows the body, and the others need a fixed camera.
    body: bool | str = "auto" if "motion" in methods else False
    pixels = bool(set(methods) - {"motion"})
    data = load_usable_clips(clips, labelled=True, body=body, needs_pixels=pixels, **options)
    if options.get("n_jobs", -1) != -1 and set(methods) - {"motion", "bovw-lda"}:
        from ..nets.hardware import set_threads

        set_threads(effective_n_jobs(options["n_jobs"]))
    weights = {"vgg": vgg_weights, "c3d": c3d_weights, "vivit": vivit_weights}
    table = comparing.compare(
        data.clips,
        data.target,
        list(dict.fromkeys(methods)),
        groups=data.groups,
        recordings=data.recordings,
        across_athletes=across_athletes,
        cv=cv,
        observers=dict(people),
        importance=importance,
        weights={network: given for network, given in weights.items() if given},
        device=device,
        resume=resume,
        random_state=random_state,
    )
    if body and data.body.note:
        table.attrs["notes"].append(f"motion: {data.body.note}")
    table.attrs["notes"] += [f"Skipped {problem}" for problem in data.skipped]
    name = unused("comparison", lambda name: any(out.glob(f"{name}.*")), "{}-{}")
    with folder.writing() as stage:
        write_table(table.reset_index(), stage / f"{name}.csv")
        (stage / f"{name}.html").write_text(comparison_page(table, title_of(clips)), "utf-8")
    return Compared(table, out / f"{name}.html")
