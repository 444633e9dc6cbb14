"""The form-similarity paper's experiment, and FormMap's groups and corrections."""

from functools import cache

import numpy as np
from _common import real_clips, regenerate, table, target
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics.cluster import contingency_matrix
from sklearn.utils import Bunch

from sktwmhi import FormMap, load_clips, make_hip_circles
from sktwmhi.features.summary import summary_needs, summary_of
from sktwmhi.forms.experiment import compare_form_features
from sktwmhi.observation import map_observed, with_athletes
from sktwmhi.validation.scenes import distinct_scenes
from sktwmhi.workflows.loading import load_usable_clips

SEED = 2015  # no default was chosen on clips of this seed
DRAWS, SUBSETS = 5, 20
Rows = list[dict[str, object]]


@cache
def utd() -> Bunch:
    return load_clips(real_clips("utd-mhad"))


@cache
def circles() -> Bunch:
    return make_hip_circles(random_state=SEED)


def spread(values: list[float], sign: str = "") -> str:
    return f"{np.mean(values):{sign}.2f} ({min(values):{sign}.2f} to {max(values):{sign}.2f})"


def only(values: np.ndarray, indices: np.ndarray) -> np.ndarray:
    labels = np.full(len(values), None)
    labels[indices] = values[indices]
    return labels


def named(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Give each found group the name of a different true class, so that the most clips agree."""
    names = np.unique(truth)[linear_sum_assignment(-contingency_matrix(found, truth))[1]]
    return names[np.unique(found, return_inverse=True)[1]]


def experiment(real: Bunch, drawn: Bunch) -> Rows:
    on_real = compare_form_features(real.clips, real.target, real.groups).accuracy
    on_drawn = compare_form_features(drawn.clips, drawn.target).accuracy
    return [
        {
            "Method": name,
            "utd-mhad, leaving one person out": f"{on_real[name]:.1%}",
            "Synthetic hip circles, 5 folds": f"{on_drawn[name]:.1%}",
        }
        for name in on_real
    ]


def unaided(
    name: str, data: Bunch, n_groups: int | None, **others: np.ndarray
) -> dict[str, object]:
    found = FormMap(n_groups).fit_predict(data.clips)
    return {
        "Clips": name,
        "Groups": f"{len(set(found))}, {'given' if n_groups else 'chosen'}",
        "Index against the classes": f"{ari(data.target, found):.2f}",
        "Against": "; ".join(f"{k} {round(ari(v, found), 2) + 0:.2f}" for k, v in others.items()),
    }


def taught(
    lesson: str,
    data: Bunch,
    truth: np.ndarray,
    before: np.ndarray,
    touched: list[np.ndarray],
    n_groups: int | None,
    previous: np.ndarray | None = None,
    least_gain: float = 0,
) -> dict[str, object]:
    """Score the groups before and after each set of corrections, on the same untouched clips."""
    old, new = [], []
    for indices in touched:
        after = FormMap(n_groups).fit_predict(data.clips, only(truth, indices), previous)
        rest = np.setdiff1d(np.arange(len(truth)), indices)
        old.append(ari(truth[rest], before[rest]))
        new.append(ari(truth[rest], after[rest]))
    if least_gain:
        target(f"The gain ({lesson})", np.mean(new) - np.mean(old), at_least=least_gain)
    return {
        "Corrections": lesson,
        "Before": f"{round(np.mean(old), 2) + 0:.2f}",
        "After": f"{np.mean(new):.2f}",
        "Gain": spread(list(np.subtract(new, old)), "+"),
    }


def real_corrections(real: Bunch) -> Rows:
    random, truth, tenth = np.random.default_rng(SEED), real.target, len(real.clips) // 10
    told, chosen = (FormMap(n_groups).fit_predict(real.clips) for n_groups in (27, None))
    told = named(told, truth)
    orders = [random.permutation(len(truth)) for _ in range(DRAWS)]
    any_clips = [order[:tenth] for order in orders]
    mistakes = [o[np.argsort((told == truth)[o], kind="stable")][:tenth] for o in orders]
    return [
        taught(
            "utd-mhad, 27 groups: a random 10% labelled",
            real,
            truth,
            told,
            any_clips,
            27,
            least_gain=0.1,
        ),
        taught(
            "utd-mhad, 27 groups: 10% moved, mistakes first", real, truth, told, mistakes, 27, told
        ),
        taught(
            "utd-mhad, number not given: a random 10% labelled",
            real,
            truth,
            chosen,
            any_clips,
            None,
        ),
    ]


def drawn_corrections(drawn: Bunch) -> Rows:
    random = np.random.default_rng(SEED)
    outcome = np.where(drawn.success, "success", "failure")

    def pick(kinds: np.ndarray, count: int, among: np.ndarray | bool = True) -> list[np.ndarray]:
        pools = [np.flatnonzero((kinds == kind) & among) for kind in np.unique(kinds)]
        return [
            np.concatenate([random.permutation(p)[:count] for p in pools]) for _ in range(DRAWS)
        ]

    found = FormMap().fit_predict(drawn.clips)
    rows = [
        taught(f"Synthetic: {name}, 4 labels of each", drawn, truth, found, pick(truth, 4), None)
        for name, truth in (("success or failure", outcome), ("suspension or warp", drawn.form))
    ]
    for lesson, old, truth in (
        ("groups by form turned to outcome", drawn.form, outcome),
        ("groups by outcome turned to form", outcome, drawn.form),
    ):
        previous = named(old, truth)
        moves = pick(truth, 3, previous != truth)
        rows.append(
            taught(f"Synthetic: {lesson}, 6 moves", drawn, truth, previous, moves, 2, previous)
        )
    return rows


def groups() -> Rows:
    real, drawn = utd(), circles()
    causes = {"form": drawn.form, "outcome": drawn.success, "build": drawn.build}
    rows = [unaided("utd-mhad", real, k, person=real.groups) for k in (27, None)]
    return rows + [unaided("Synthetic hip circles", drawn, k, **causes) for k in (None, 2)]


def mapped(data: Bunch, scenes: np.ndarray, n_groups: int | None) -> tuple[float, dict]:
    """Return a map's index and its cells. A chosen number of groups is unsteady, so is redrawn."""
    random, clips, n = np.random.default_rng(SEED), np.array(data.clips), len(data.clips)
    draws = [np.sort(random.permutation(n)[: n * 9 // 10]) for _ in range(SUBSETS)]
    maps = [
        (own, FormMap(n_groups, body=bool(data.body)).fit(clips[own]))
        for own in ([np.arange(n)] if n_groups else draws)
    ]

    classes, places = ([ari(y[own], m.labels_) for own, m in maps] for y in (data.target, scenes))

    def shown(each: list[float]) -> str:
        spread = "" if n_groups else f" ({min(each):.2f} to {max(each):.2f})"
        return f"{round(np.mean(each), 2) + 0:.2f}{spread}"

    sizes = [len(forms.groups_) for _, forms in maps]
    follows = sum(forms.follows_scene_ for _, forms in maps)
    return float(np.mean(classes)), {
        "Groups": f"{n_groups}, given" if n_groups else f"{min(sizes)} to {max(sizes)}, chosen",
        "Index against the classes": shown(classes),
        "Against the scene": shown(places),
        "`follows_scene_`": str(bool(follows)) if n_groups else f"{follows} of {SUBSETS}",
    }


def filmed() -> Rows:
    """Map colour footage by the body and by pixels, each without the clips that it refuses."""
    rows: Rows = []
    for name, counts in (("tennis", [7]), ("push-ups", [2, None]), ("gestures", [3])):
        for body in (True, False):
            data = load_usable_clips(real_clips(name), body=body, skip_bad=True)
            needs = with_athletes(data.body, summary_needs(None))
            seen = map_observed(summary_of, data.clips, needs, -1, "Reading scenes")
            scenes = distinct_scenes(seen) if name == "push-ups" else data.groups
            scenes = data.recordings if name == "tennis" else scenes
            title = {"Clips": f"{name}, {len(data.clips)}", "From": "body" if body else "pixels"}
            for n_groups in counts:
                index, cells = mapped(data, scenes, n_groups)
                if name == "tennis" and body:
                    target("The index against the tennis strokes", index, at_least=0.7)
                rows.append(title | cells)
    return rows


TABLES = {
    "experiment": lambda: [table(experiment(utd(), circles()))],
    "groups": lambda: [table(groups())],
    "real": lambda: [table(filmed())],
    "corrections": lambda: [table(real_corrections(utd()) + drawn_corrections(circles()))],
}

if __name__ == "__main__":
    regenerate(__file__, TABLES)
