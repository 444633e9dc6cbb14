"""The TW-MHI paper's pipeline from file paths, with its search inside leave-one-person-out."""

import time

from _common import hardware, real_clips, regenerate, table, target
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut, cross_validate
from sklearn.pipeline import make_pipeline

from sktwmhi import TWMHI, GammaImportance, VGGClassifier, load_clips

GRID = {"twmhi__importance__alpha": [8, 10, 12], "twmhi__importance__theta": [2, 3]}


def gestures() -> list[str]:
    data = load_clips(real_clips("gestures") / "labels.csv")
    paths = [str(clip.path) for clip in data.clips]
    pipeline = make_pipeline(TWMHI(GammaImportance(12, 3)), VGGClassifier())
    start = time.perf_counter()
    result = cross_validate(
        GridSearchCV(pipeline, GRID, cv=LeaveOneGroupOut(), error_score="raise"),
        paths,
        data.target,
        groups=data.groups,
        cv=LeaveOneGroupOut(),
        params={"groups": data.groups},
        return_estimator=True,
        return_indices=True,
        error_score="raise",
    )
    seconds, accuracy = time.perf_counter() - start, result["test_score"].mean()
    rows = [
        {
            "Person left out": data.groups[test[0]],
            "Chosen α": search.best_params_["twmhi__importance__alpha"],
            "Chosen θ": search.best_params_["twmhi__importance__theta"],
            "Accuracy": f"{score:.1%}",
        }
        for search, score, test in zip(
            result["estimator"], result["test_score"], result["indices"]["test"], strict=True
        )
    ]
    target("The accuracy", accuracy, at_least=0.9)
    return [
        table(rows),
        f"The mean is **{accuracy:.1%}**. It took {seconds:.0f} s on {hardware()}.",
    ]


if __name__ == "__main__":
    regenerate(__file__, "twmhi-paper.md", {"gestures": gestures})
