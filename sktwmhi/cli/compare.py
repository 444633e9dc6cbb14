"""Score several methods on the same folds of your clips, and test their differences."""

import argparse
import itertools
from fractions import Fraction
from pathlib import Path

from .._base.errors import InputError
from ..comparison.methods import METHODS, NETWORKS, QUICK, SLOW
from ._options import add_clip_options, load_from_options


def observer(text: str) -> tuple[str, float]:
    """Read NAME=SCORE, where the score is 14/20, 70% or 0.7."""
    name, _, score = (part.strip() for part in text.rpartition("="))
    try:
        share = float(Fraction(score.removesuffix("%")) / (100 if score.endswith("%") else 1))
    except (ValueError, ZeroDivisionError):
        share = -1
    if not name or not 0 <= share <= 1:
        raise argparse.ArgumentTypeError(f"write NAME=14/20, NAME=70% or NAME=0.7, not {text!r}.")
    return name, share


def method_names(text: str) -> list[str]:
    """Read method names with commas between them. ``quick`` stands for the default set."""
    names = [name.strip().lower() for name in text.split(",") if name.strip()]
    if unknown := [name for name in names if name not in (*METHODS, "quick")]:
        raise argparse.ArgumentTypeError(
            f"there is no method {unknown[0]!r}; choose from quick, {', '.join(METHODS)}."
        )
    return [each for name in names for each in (QUICK if name == "quick" else [name])]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add_clip_options(parser)
    parser.add_argument(
        "--out", default="comparison", metavar="DIR", help="where to write (default: comparison)"
    )
    parser.add_argument(
        "--methods",
        type=method_names,
        action="extend",
        metavar="NAME,NAME",
        help=f"the default, also called quick, is {', '.join(QUICK)}; "
        f"the slow ones, which print an estimate first, are {', '.join(SLOW)}",
    )
    parser.add_argument(
        "--across-athletes",
        action="store_true",
        help="leave one athlete out, instead of scoring each alone",
    )
    parser.add_argument(
        "--observer",
        type=observer,
        action="append",
        default=[],
        metavar="NAME=SCORE",
        help="a person's accuracy to show beside the methods, as in Coach=14/20; may be repeated",
    )
    parser.add_argument("--folds", type=int, default=5, help="for each athlete (default: 5)")
    parser.add_argument("--seed", type=int, default=0, help="of the folds (default: 0)")
    parser.add_argument("--fresh", action="store_true", help="neither use nor keep finished folds")
    group = parser.add_argument_group("methods")
    group.add_argument(
        "--alpha", type=float, default=12, help="of the heuristic k(t) (default: 12)"
    )
    group.add_argument("--theta", type=float, default=3, help="of the heuristic k(t) (default: 3)")
    for network, forms in zip(
        NETWORKS,
        (
            "a file, or random (default: ImageNet, downloaded once)",
            "a file of Sports-1M weights, or random",
            "a Hugging Face name, a folder, or random (default: google/vivit-b-16x2-kinetics400)",
        ),
        strict=True,
    ):
        group.add_argument(f"--{network}-weights", metavar="WEIGHTS", help=forms)
    group.add_argument("--device", default="auto", help="cpu, cuda or mps (default: a GPU if any)")


def run(arguments: argparse.Namespace) -> None:
    """Run the command."""
    from joblib import effective_n_jobs

    from .._base.files import write_text
    from ..comparison.compare import compare
    from ..comparison.scoreboard import verdict
    from ..datasets.tables import write_table
    from ..importance import GammaImportance
    from ..output.comparison_page import comparison_page, readable

    observers = dict(arguments.observer)
    if len(observers) < len(arguments.observer):
        raise InputError("Two observers have the same name. Give each their own.")
    importance = GammaImportance(arguments.alpha, arguments.theta)
    importance([0])  # a bad value shows now, not when its method's turn comes
    data = load_from_options(arguments, needs_labels=True)
    out = Path(arguments.out)
    out.mkdir(parents=True, exist_ok=True)
    if arguments.jobs != -1 and set(arguments.methods or QUICK) - {"motion", "bovw-lda"}:
        import torch

        torch.set_num_threads(effective_n_jobs(arguments.jobs))
    weights = {network: getattr(arguments, f"{network}_weights") for network in NETWORKS}
    table = compare(
        data.clips,
        data.target,
        arguments.methods and list(dict.fromkeys(arguments.methods)),
        groups=data.groups,
        recordings=data.recordings,
        across_athletes=arguments.across_athletes,
        cv=arguments.folds,
        observers=observers,
        importance=importance,
        weights={network: given for network, given in weights.items() if given},
        device=arguments.device,
        resume=not arguments.fresh,
        random_state=arguments.seed,
    )
    table.attrs["notes"] += [f"Skipped {problem}" for problem in data.skipped]
    print(f"{table.attrs['n_clips']} clips; {table.attrs['design']}.")
    print(readable(table).to_string(index=False), verdict(table), sep="\n\n")
    page = _unused_name(out)
    write_table(table.reset_index(), page.with_suffix(".csv"))
    source = Path(arguments.clips).resolve()
    title = source.name if source.is_dir() else f"{source.parent.name}/{source.name}"
    write_text(page, comparison_page(table, title))
    print(f"Open {page}")


def _unused_name(folder: Path) -> Path:
    """Return a page's path that replaces no earlier page, and no table that may hold edits."""
    names = (f"comparison-{n}" if n > 1 else "comparison" for n in itertools.count(1))
    return next(folder / f"{name}.html" for name in names if not any(folder.glob(f"{name}.*")))
