"""What the benchmarks share: where the real clips are, and how results reach the docs."""

import argparse
import os
import platform
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from math import inf
from pathlib import Path

import pandas as pd

from sktwmhi._base.files import write_text

ROOT = Path(__file__).resolve().parents[1]


def real_clips(name: str) -> Path:
    """Return the folder of a real data set, or stop if it is absent."""
    folder = Path(os.environ.get("SKTWMHI_SHARED") or ROOT.parent / "shared") / "clips" / name
    if not folder.is_dir():
        sys.exit(f"{folder} is absent; set SKTWMHI_SHARED to the folder that holds clips/{name}.")
    return folder


def hardware() -> str:
    """Describe this machine in a few words."""
    return f"{os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}"


def table(rows: list[dict[str, object]]) -> str:
    """Return rows as a Markdown table, with their values as written."""
    return pd.DataFrame(rows).fillna("").to_markdown(index=False, disable_numparse=True)


def target(what: str, value: float, *, at_least: float = -inf, at_most: float = inf) -> None:
    """Say on the terminal whether a figure meets the developers' target. The docs never show it."""
    bound = f"at least {at_least:.3g}" if at_most == inf else f"at most {at_most:.3g}"
    outcome = "Met" if at_least <= value <= at_most else "MISSED"
    print(f"{outcome}: {what} is {value:.3g}, and the target is {bound}.", flush=True)


def regenerate(script: str, tables: Mapping[str, Callable[[], Sequence[str]]]) -> None:
    """Measure the tables named on the command line, or all, and write each into its page of docs/.

    A table's function returns Markdown paragraphs. They replace what stands between
    ``<!-- benchmarks/SCRIPT.py NAME -->`` and the next ``<!-- end -->``.
    """
    parser = argparse.ArgumentParser(description="Measure tables and write them into the docs.")
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(tables)}; by default all")
    places = {}
    for name in parser.parse_args().names or tables:
        if name not in tables:
            parser.error(f"there is no table {name!r}; choose from {', '.join(tables)}")
        marker = f"<!-- benchmarks/{Path(script).name} {name} -->"
        place = re.compile(rf"(?<={re.escape(marker)})(?:(?!<!--).)*(?=<!-- end -->)", re.S)
        pages = [page for page in ROOT.glob("docs/*.md") if place.search(page.read_text("utf-8"))]
        if len(pages) != 1:
            parser.error(f"exactly one page must have {marker}, and an <!-- end --> after it")
        places[name] = place, pages[0]
    for name, (place, path) in places.items():
        print(result := "\n\n".join(tables[name]()), end="\n\n", flush=True)
        before, after = place.split(path.read_text("utf-8"))
        write_text(path, f"{before}\n\n{result}\n\n{after}")
