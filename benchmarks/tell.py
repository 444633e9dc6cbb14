"""How often find_tell is right: about synthetic athletes, and about tells added to real clips.

The seeds were not used while the method was developed. Their offsets skip those that were.
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import _nuisances
import numpy as np
import pandas as pd
from _common import regenerate, table, target
from _warps import SIZES, warped_set
from joblib import Parallel, delayed
from sklearn.utils import Bunch

from sktwmhi import Tell, find_tell, make_swings
from sktwmhi.datasets.swings import LIMBS

FIRST_SEED = 100_000
COUNTS = {"tell": 40, "none": 50, "drift": 20}
LABELLINGS = 4  # of each athlete without a tell
TRIES = 20  # of each nuisance, with and without a tell
NUISANCES = {
    "bystander": "Someone at the picture's edge lifts an arm",
    "ball": "A ball flies another way, often over the athlete",
    "encoding": "CRF 23 in place of 16",
    "timing": "The event is marked one or two frames late",
    "overlapping": "A stroke is listed three times, two frames apart",
    "people": "Two to six people who look alike",
}
WARPS, SHUFFLES = 3, 5  # of each real set at each size, and of each of those


def each(function: Callable[..., dict], cases: Iterable[tuple]) -> pd.DataFrame:
    return pd.DataFrame(Parallel(-1, verbose=5)(delayed(function)(*case) for case in cases))


def share(column: pd.Series) -> str:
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
    tell = find_tell(swings.clips, swings.target)
    row = {"kind": kind, "accuracy": tell.accuracy, "found": tell.found}
    row["confounded"] = tell.confounded
    if kind == "tell":
        row["all"] = (
            is_on_time(tell, traits["tell"]) and nearest_limb(swings, tell) == traits["limb"]
        )
    if kind == "drift":
        row["told"] = find_tell(swings.clips, swings.target, order=range(60)).confounded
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
    seeds = [FIRST_SEED + i + 500 * (kind == "tell") for i, kind in enumerate(cases)]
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
        "Drift in blocks, order given: called confounded": share(drift["told"]),
        "Drift in blocks, order not given: called confounded": share(drift["confounded"]),
        "Drift in blocks, order not given: given a tell": share(drift["found"]),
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
    seeds = FIRST_SEED + 3000 + np.arange(len(cases))
    seeds += [1000 * (case == ("people", False)) for case in cases]
    rows = each(
        with_nuisance, ((*case, seed) for case, seed in zip(cases, seeds.tolist(), strict=True))
    )
    found, results = rows.groupby(["name", "has_tell"])["found"], []
    for name, what in NUISANCES.items():
        false, true = (found.get_group((name, has)) for has in (False, True))
        target(f"the share of false tells with {name}", false.mean(), at_most=0.1)
        target(f"the share of true tells found with {name}", true.mean(), at_least=0.9)
        results.append(
            {"Nuisance": what, "False tells": share(false), "True tells found": share(true)}
        )
    return [table(results)]


def with_warp(name: str, size: float, seed: int, folder: Path) -> dict[str, object]:
    paths, labels, warp = warped_set(name, size, seed, folder)
    tell, rng = find_tell(paths, labels), np.random.default_rng([seed, 1])
    print(name, size, warp, tell.found, tell.peaks, tell.description, flush=True)
    return {
        "name": name,
        "size": size,
        "found": tell.found,
        "all": is_on_time(tell, warp.step) and tell.body_part == warp.joint,
        "shuffled": [find_tell(paths, rng.permutation(labels)).found for _ in range(SHUFFLES)],
    }


def warps() -> list[str]:
    sets = [
        (name, size) for name in ("tennis", "penalties") for size in SIZES for _ in range(WARPS)
    ]
    with TemporaryDirectory() as folder:
        rows = each(
            with_warp, ((*one, s, Path(folder)) for s, one in enumerate(sets, FIRST_SEED + 2000))
        )
    target("the share of warps found and placed", rows["all"].mean(), at_least=0.9)
    target("the share of shuffles given a tell", rows["shuffled"].explode().mean(), at_most=0.05)
    results = [
        {
            "Clips": f"`{name}`",
            "Warp, of the body's length": f"{size:.0%}",
            "Found": share(own["found"]),
            "Within 3 steps, joint named": share(own["all"]),
            "Shuffled: given a tell": share(own["shuffled"].explode()),
        }
        for (name, size), own in rows.groupby(["name", "size"], sort=False)
    ]
    return [table(results)]


if __name__ == "__main__":
    regenerate(
        __file__, "tell-method.md", {"athletes": athletes, "nuisances": nuisances, "warps": warps}
    )
