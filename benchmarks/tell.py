"""How often find_tell is right: about synthetic athletes, and about tells added to real clips.

The seeds were not used while the method was developed. Their offsets skip those that were.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import _nuisances
import numpy as np
import pandas as pd
from _common import regenerate, table, target
from _warps import KINDS, Warp, warped_set
from joblib import Parallel, delayed
from sklearn.utils import Bunch

from sktwmhi import Tell, compare_since, find_tell, make_swings
from sktwmhi.classifier.inputs import read_features
from sktwmhi.datasets.swings import LIMBS

FIRST_SEED = 100_000
COUNTS = {"tell": 40, "none": 25, "drift": 10}
LABELLINGS = 4  # of each athlete without a tell
TRIES = 10  # of each nuisance, with and without a tell
NUISANCES = {
    "bystander": "Someone at the picture's edge lifts an arm",
    "ball": "A ball flies another way, often over the athlete",
    "encoding": "CRF 23 in place of 16",
    "timing": "The event is marked one or two frames late",
    "overlapping": "A stroke is listed three times, two frames apart",
    "people": "Two to six people who look alike",
}
REMAINING = 0, 1 / 3, 2 / 3, 1  # of an earlier tell
COACHED = 10  # athletes
SIZES = 0.06, 0.12  # of a warp, as shares of the body's length
WARPS, SHUFFLES = 2, 2  # of each real set at each kind and size, and of each of those


def each(function: Callable[..., dict], cases: Iterable[tuple]) -> pd.DataFrame:
    return pd.DataFrame(Parallel(-1, verbose=5)(delayed(function)(*case) for case in cases))


def share(column: pd.Series | np.ndarray) -> str:
    return f"{int(column.sum())} of {len(column)}"


def athlete(kind: str, seed: int) -> tuple[Bunch, dict]:
    rng = np.random.default_rng(seed)
    traits = {
        "tell": int(rng.integers(6, 35)) if kind == "tell" else None,
        "limb": LIMBS[seed % len(LIMBS)],
        "strength": rng.uniform(9, 18),
        "timing": rng.uniform(0.3, 1.5),
        "position": rng.uniform(0.01, 0.05),
        "noise": rng.uniform(1, 5),
        "drift": rng.uniform(0.3, 1.5) if kind == "drift" else 0,
        "blocks": kind == "drift",
    }
    return make_swings(60, random_state=seed, **traits), traits


def nearest_limb(swings: Bunch, tell: Tell) -> str:
    """Return the limb nearest to the heat map's peak, in the frame that it is drawn on."""
    point = np.array(np.unravel_index(tell.heatmap.argmax(), tell.heatmap.shape))[::-1]
    clip = swings.clips.index(tell.heatmap_clip)
    along = {
        name: np.linspace(*ends[clip, int(tell.peak)], 20) for name, ends in swings.limbs.items()
    }
    distances = {name: np.linalg.norm(line - point, axis=1).min() for name, line in along.items()}
    name = min(distances, key=distances.get)
    return name if distances[name] < 0.1 * len(tell.heatmap) else "none"


def is_on_time(tell: Tell, planted: int) -> bool:
    return tell.found and tell.peak is not None and abs(tell.peak - planted) <= 3


def run(kind: str, seed: int) -> dict[str, object]:
    swings, traits = athlete(kind, seed)
    tell = find_tell(swings.clips, swings.target, order=range(60) if kind == "drift" else None)
    row = {"kind": kind, "accuracy": tell.accuracy, "found": tell.found}
    row["confounded"] = tell.confounded
    if kind == "tell":
        row["all"] = (
            is_on_time(tell, traits["tell"]) and nearest_limb(swings, tell) == traits["limb"]
        )
    if kind == "none":
        rng = np.random.default_rng(seed)
        again = [
            find_tell(swings.clips, rng.permutation(swings.target)) for _ in range(LABELLINGS - 1)
        ]
        for name in ("accuracy", "significant", "confounded"):
            row[name] = [getattr(one, name) for one in (tell, *again)]
    return row


def athletes() -> list[str]:
    cases = [kind for kind, count in COUNTS.items() for _ in range(count)]
    seeds = [FIRST_SEED + 5000 + i for i in range(len(cases))]
    rows = each(run, zip(cases, seeds, strict=True))
    tell, none, drift = (rows[rows["kind"] == kind] for kind in COUNTS)
    none = none.explode(["accuracy", "significant", "confounded"])
    results = {
        "With a tell: nested accuracy": f"{tell['accuracy'].mean():.1%}",
        "With a tell: found": share(tell["found"]),
        "With a tell: found, within 3 steps and on the right limb": share(tell["all"]),
        "With a tell: wrongly called confounded": share(tell["confounded"]),
        "No tell: given one": share(none["significant"]),
        "No tell: wrongly called confounded": share(none["confounded"]),
        "No tell: nested accuracy": f"{none['accuracy'].mean():.1%}",
        "Drift in blocks, order given: called confounded": share(drift["confounded"]),
    }
    return [table([{"Athletes": what, "Result": result} for what, result in results.items()])]


def with_nuisance(name: str, has_tell: bool, seed: int) -> dict[str, object]:
    """Without a tell the nuisance goes with the class. With one, only a bystander's does."""
    (swings, traits), rng = (
        athlete("tell" if has_tell else "none", seed),
        np.random.default_rng([seed, 1]),
    )
    X, y, by_class = swings.clips, swings.target, not has_tell or name == "bystander"
    with TemporaryDirectory() as folder:
        if name == "people":
            X, y = _nuisances.people(seed, by_class, rng, **traits)
        elif name == "overlapping":
            times = rng.choice([1, 3], len(y)) if has_tell else 3 * (np.arange(len(y)) < 30)
            X, y = _nuisances.overlapping(X, times), y.repeat(times)
        else:
            on = y == "cross" if by_class else rng.random(len(y)) < 0.5
            X = getattr(_nuisances, name)(X, on, rng, Path(folder))
        tell = find_tell(X, y)
    causes = [clue.name for clue in tell.confounds if clue.confounds]
    print(
        name,
        has_tell,
        seed,
        tell.found,
        f"{tell.accuracy:.2f}",
        traits["tell"],
        tell.peaks,
        causes,
        flush=True,
    )
    return {"name": name, "has_tell": has_tell, "found": tell.found}


def nuisances() -> list[str]:
    cases = [(name, has) for _ in range(TRIES) for name in NUISANCES for has in (False, True)]
    seeds = FIRST_SEED + 8000 + np.arange(len(cases))
    rows = each(
        with_nuisance, ((*case, seed) for case, seed in zip(cases, seeds.tolist(), strict=True))
    )
    found, results = rows.groupby(["name", "has_tell"])["found"], []
    for name, what in NUISANCES.items():
        false, true = (found.get_group((name, has)) for has in (False, True))
        target(f"the share of false tells with {name}", false.mean(), at_most=0.05)
        target(f"the share of true tells found with {name}", true.mean(), at_least=0.9)
        results.append(
            {"Nuisance": what, "False tells": share(false), "True tells found": share(true)}
        )
    return [table(results)]


def coached(seed: int) -> dict[str, object]:
    """Find a tell in 30 clips, and test it in 30 others in which a share of it remains."""
    traits = athlete("tell", seed)[1]
    strength = np.random.default_rng([seed, 1]).uniform(15, 45)
    earlier, *later = (
        make_swings(60, random_state=seed, **traits | {"strength": strength * part})
        for part in (1, *REMAINING)
    )
    tell = find_tell(earlier.clips[:30], earlier.target[:30])
    # The new day's events are all marked up to four frames off.
    shown = (np.arange(41) + np.random.default_rng([seed, 2]).integers(-4, 5)).clip(0, 40)
    marked = (
        [replace(clip, source=clip.source[shown]) for clip in one.clips[30:]] for one in later
    )
    changes = [compare_since(tell, clips, earlier.target[30:]) for clips in marked]
    return dict(zip(REMAINING, changes, strict=True))


def since() -> list[str]:
    rows, results = each(coached, ((FIRST_SEED + 7100 + i,) for i in range(COACHED))), []
    for part, changes in rows.items():
        measured = [change for change in changes if change.interval]
        low, high = pd.DataFrame([change.interval for change in measured]).T.values
        results.append(
            {
                "Remains": f"{part:.0%}",
                "Median estimate": f"{np.median([one.remaining for one in measured]):.0%}",
                "Median interval": f"{np.median(low):.0%} to {np.median(high):.0%}",
                "Interval holds it": share((low <= part) & (part <= high)),
                "Called shrunk": share(high < 1),
            }
        )
    return [table(results)]


def _lacking(part: str, paths: list[Path], labels: np.ndarray) -> bool:
    """Tell whether the tell is found without the flicks, or without the pixels."""

    def read(*given: object) -> list:
        features = read_features(*given)
        if part == "pixels":
            return [one._replace(pixels=None) for one in features]
        return [one._replace(body=one.body._replace(flicks=None)) for one in features]

    with mock.patch("sktwmhi.tell.find.read_features", read):
        return find_tell(paths, labels).found


def with_warp(name: str, kind: str, size: float, seed: int, folder: Path) -> dict[str, object]:
    warp = Warp.of(kind, size, seed)
    paths, labels = warped_set(name, warp, seed, folder)
    tell, rng = find_tell(paths, labels), np.random.default_rng([seed, 1])
    print(name, warp, tell.found, f"{tell.accuracy:.2f}", tell.peaks, tell.description, flush=True)
    return {
        "name": name,
        "kind": kind,
        "size": size,
        "found": tell.found,
        "all": is_on_time(tell, warp.step) and tell.body_part == warp.joint,
        "no flicks": _lacking("flicks", paths, labels),
        "no pixels": _lacking("pixels", paths, labels),
        "shuffled": [find_tell(paths, rng.permutation(labels)).found for _ in range(SHUFFLES)],
    }


def warps() -> list[str]:
    sets = product(("tennis", "penalties"), KINDS, SIZES, range(WARPS))
    with TemporaryDirectory() as folder:
        cases = enumerate(sets, FIRST_SEED + 10_000)
        rows = each(with_warp, ((*one[:3], seed, Path(folder)) for seed, one in cases))
    target("the share of warps found and placed", rows["all"].mean(), at_least=0.9)
    target("the share of shuffles given a tell", rows["shuffled"].explode().mean(), at_most=0.05)
    results = [
        {
            "Clips": f"`{name}`",
            "Warp": f"{kind} of {size:.0%}",
            "Found": share(own["found"]),
            "Within 3 steps, joint named": share(own["all"]),
            "Found without flicks": share(own["no flicks"]),
            "Found without pixels": share(own["no pixels"]),
            "Shuffled: given a tell": share(own["shuffled"].explode()),
        }
        for (name, kind, size), own in rows.groupby(["name", "kind", "size"], sort=False)
    ]
    return [table(results)]


if __name__ == "__main__":
    tables = (athletes, nuisances, since, warps)
    regenerate(__file__, {measure.__name__: measure for measure in tables})
