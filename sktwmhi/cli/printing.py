"""Each workflow's result as its command prints it, in a function of the command's name."""

from __future__ import annotations

import io
import json
import shlex
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path

    from ..tell.result import Tell
    from ..workflows.analyze import Analyzed
    from ..workflows.compare import Compared
    from ..workflows.map import Mapped
    from ..workflows.place import Placed
    from ..workflows.practice.judging import Answer
    from ..workflows.predict import Predicted
    from ..workflows.split import Split
    from ..workflows.track import Tracked


def print_app(folder: Path) -> None:
    """Say where the work is, once the app has stopped."""
    print(f"Your work is in {folder}. Go on with: sktwmhi app {shlex.quote(str(folder))}")


def _print_ranking(tell: Tell) -> None:
    """Print the score that the verdict rests on, and each class's recall."""
    low, high = tell.auc_interval
    print(
        f"Cross-validated AUC: {tell.auc:.2f} (chance 0.50), 95% interval {low:.2f} to {high:.2f}, "
        f"p = {tell.p_value:.3g}"
    )
    if not tell.measured:
        counts = zip(tell.classes, tell.confusion.diagonal(), tell.confusion.sum(1), strict=True)
        print("Judged rightly:", ", ".join(f"{c} {right} of {n}" for c, right, n in counts))


def print_analyze(result: Analyzed, clip: str = "") -> None:
    """Print the verdict, each accuracy beside chance, and what to open and run next."""
    from ..tell.verdict import rivals

    analysis, tells = result.analysis, result.analysis.tells
    print(analysis.verdict, end="\n\n")
    several = len(analysis.findings) > 1
    for finding in analysis.findings:
        who = f"{finding.athlete}: " * several
        if finding.tell and finding.confirmed:
            for words in filter(None, (finding.tell.description, finding.tell.rule_of_thumb)):
                print(f"{who}{words}", end="\n\n")
        if finding.change:
            print(f"{who}{finding.change.verdict}", end="\n\n")
    for finding in analysis.findings if several else []:
        if (tell := finding.tell) is None:
            print(f"  {finding.athlete}: not scored. {finding.reason}")
            continue
        outcome = "a difference was found" if finding.confirmed else "may be a false alarm"
        outcome = "confounded" if rivals(tell) else outcome if tell.found else "nothing found"
        print(
            f"  {finding.athlete}: {tell.accuracy:.1%} (chance {tell.majority:.1%}), AUC "
            f"{tell.auc:.2f}, {finding.n_clips} clips, {outcome}"
        )
    if tells:
        low, high = tells[0].interval
        detail = f"95% interval {low:.1%} to {high:.1%}"
        if not several:
            _print_ranking(tells[0])
        score = "concordance" if tells[0].measured else "accuracy"
        if tells[0].measured and not several:
            print(f"Cross-validated R²: {tells[0].r2:.2f}; mean error {tells[0].mean_error:.3g}")
        print(
            f"Cross-validated {score}: {analysis.accuracy:.1%} (chance {analysis.majority:.1%}),",
            f"the mean of {len(tells)} scored athletes" if several else detail,
        )
    print(f"\nOpen {result.page}")
    clip = clip or "CLIP" + " --event TIME" * any(tell.clock.has_event for tell in tells)
    if any(tell.found and not rivals(tell) for tell in tells) or not tells:
        print(f"Label new clips with: sktwmhi predict {shlex.quote(str(result.model))} {clip}")
    else:
        print(f"{result.model} is saved too, but these results give no reason to trust it.")


def print_demo(result: Analyzed) -> None:
    """Print the analysis, and how to make one's own."""
    print_analyze(result, shlex.quote(str(result.data.clips[0].path)))
    table = result.data.table
    print(f"For your own clips, write a table like {table} and run: sktwmhi analyze TABLE")


def print_predict(result: Predicted, format: str = "text") -> None:
    """Print a row for each clip."""
    rows = result.predictions
    if format == "json":
        print(json.dumps(list(map(asdict, rows)), indent=1))
    elif format == "csv":
        import pandas as pd

        from ..datasets.tables import write_table

        table = pd.DataFrame(rows)
        table["note"] = table["unlike"].map({True: rows[0].UNLIKE})
        table = table.drop(columns=["probabilities", "calibrated", "unlike"], errors="ignore")
        if isinstance(sys.stdout, io.TextIOWrapper):  # Windows gives a pipe its own code page
            sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
        write_table(table.dropna(axis=1, how="all").round(4), sys.stdout)
    else:
        times = ["" if r.event_seconds is None else f" at {r.event_seconds:.2f} s" for r in rows]
        names = [row.file + time for row, time in zip(rows, times, strict=True)]
        answers, doubts = zip(*(row.in_words() for row in rows), strict=True)
        widths = max(map(len, names)), max(map(len, answers))
        for name, answer, doubt in zip(names, answers, doubts, strict=True):
            print(f"{name:{widths[0]}}  {answer:{widths[1]}}  {doubt}".rstrip())


def print_live(answers: Iterable[Answer], format: str = "text") -> None:
    """Print a line for each repetition, as soon as it is answered."""
    for answer in answers:
        print(json.dumps(asdict(answer)) if format == "json" else answer, flush=True)


def print_compare(result: Compared) -> None:
    """Print the table and its verdict."""
    from ..comparison.scoreboard import verdict
    from ..output.comparison_page import readable

    table = result.table
    print(f"{table.attrs['n_clips']} clips; {table.attrs['design']}.")
    print(f"{readable(table).to_string(index=False)}\n\n{verdict(table)}\nOpen {result.page}")


def print_split(result: Split) -> None:
    """Print what was found, and what to do next."""
    print(*result.notes, sep="\n")
    print(f"Check and label them with: sktwmhi app {shlex.quote(str(result.table.parent))}")
    print(f"Or type the labels into {result.table}, and give it to `sktwmhi analyze`.")


def print_map(result: Mapped) -> None:
    """Print each group's members."""
    print(result.class_map.summary)
    if caution := result.class_map.scene_caution:
        print(caution)
    for name, members in result.members:
        print(f"{name}: {', '.join(members)}")
    print(f"Page: {result.page}\nMap: {result.map}")
    print(
        f"Name, correct and advise the groups with: sktwmhi app {shlex.quote(str(result.project))}"
    )


def print_place(result: Placed) -> None:
    """Print the attempt's group, its advice, and what it is like and unlike."""
    attempt = result.attempt
    print(attempt.verdict + (attempt.advice and f"\nAdvice: {attempt.advice}"))
    print("Most alike:", ", ".join(attempt.neighbors))
    if attempt.difference:
        print(attempt.difference["text"])
    print(f"Page: {result.page}")


def print_track(result: Tracked) -> None:
    """Print where the tables are, and how to go on with them."""
    first, *others = result.tables
    print(f"Wrote {len(result.tables)} tables to {first.parent}" if others else f"Wrote {first}")
    if result.labels:
        print(f"Use them in place of the clips: sktwmhi analyze {shlex.quote(str(result.labels))}")
