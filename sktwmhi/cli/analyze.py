"""Find whether, when and where the motion gives the class away, and write a page and a model."""

import argparse
import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ._options import add_clip_options, load_from_options, seconds

if TYPE_CHECKING:
    from ..output.report import Report


def _whole_number(text: str, least: int, most: int) -> int:
    if not (text.isdecimal() and least <= int(text) <= most):
        raise argparse.ArgumentTypeError(f"give a whole number from {least} to {most}.")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("results"),
        metavar="DIR",
        help="the folder for the page, the numbers and the model (default: results)",
    )
    parser.add_argument(
        "--across-athletes",
        action="store_true",
        help="test on athletes left out of training, and save one model "
        "(default: each athlete alone)",
    )
    parser.add_argument(
        "--reaction",
        type=seconds,
        default=0.2,
        metavar="SECONDS",
        help="the time that an opponent needs in order to react (default: 0.2)",
    )
    parser.add_argument(
        "--permutations",
        type=lambda text: _whole_number(text, 19, 99_999),
        default=999,
        metavar="N",
        help="how often the labels are shuffled to test for luck (default: 999)",
    )
    parser.add_argument(
        "--seed",
        type=lambda text: _whole_number(text, 0, 2**32 - 1),
        default=0,
        help="of the folds and the shuffles (default: 0)",
    )
    add_clip_options(parser)


def print_results(report: "Report", out: Path, clip: str) -> None:
    """Print the verdict, each accuracy beside chance, and what to open and run next."""
    from ..output.report import PAGE
    from ..tell.verdict import rivals

    analysis = report.analysis
    print(analysis.verdict, end="\n\n")
    several = len(analysis.findings) > 1
    for finding in analysis.findings if several else []:
        if (tell := finding.tell) is None:
            print(f"  {finding.athlete}: not scored. {finding.reason}")
            continue
        result = "the classes differ" if finding.confirmed else "may be a false alarm"
        result = "confounded" if rivals(tell) else result if tell.found else "nothing found"
        print(
            f"  {finding.athlete}: {tell.accuracy:.1%} (chance {tell.majority:.1%}), "
            f"{finding.n_clips} clips, {result}"
        )
    if tells := analysis.tells:
        detail = f"the mean of {len(tells)} scored athletes"
        if not several:
            low, high = tells[0].interval
            detail = f"95% interval {low:.1%} to {high:.1%}, p = {tells[0].p_value:.3g}"
        print(
            f"Cross-validated accuracy: {analysis.accuracy:.1%} "
            f"(chance {analysis.majority:.1%}), {detail}"
        )
    if n_copies := sum(len(tell.copies) for tell in tells):
        print(f"Left out as copies of other clips: {n_copies}. The page names them.")
    pairs = zip(analysis.findings, report.model_names, strict=True)
    model = max(((f.confirmed, name) for f, name in pairs if name), key=lambda pair: pair[0])[1]
    print(f"\nOpen {out / PAGE}")
    if any(tell.found and not rivals(tell) for tell in tells) or not tells:
        print(f"Label new clips with: sktwmhi predict {shlex.quote(str(out / model))} {clip}")
    else:
        print(f"{out / model} is saved too, but these results give no reason to trust it.")


def _census(labels: Sequence[str]) -> str:
    """Return each class's size, so that a stray folder or label shows before the long work."""
    counts = Counter(labels).most_common()
    return f"{len(labels)} clips: " + ", ".join(f"{label} ({count})" for label, count in counts)


def run(arguments: argparse.Namespace) -> None:
    """Run the command."""
    from ..output.report import Report, check_destination
    from ..tell.athletes import analyze

    check_destination(arguments.out)
    data = load_from_options(arguments, needs_labels=True)
    print(_census(data.target), end="\n\n", flush=True)
    analysis = analyze(
        data,
        arguments.across_athletes,
        reaction=arguments.reaction,
        n_permutations=arguments.permutations,
        random_state=arguments.seed,
        n_jobs=arguments.jobs,
    )
    source = Path(arguments.clips).resolve()
    title = source.name if source.is_dir() else f"{source.parent.name}/{source.name}"
    report = Report(analysis, title, n_jobs=arguments.jobs)
    report.save(arguments.out)
    has_event = any(tell.clock.has_event for tell in analysis.tells)
    print_results(report, arguments.out, "CLIP --event TIME" if has_event else "CLIP")
