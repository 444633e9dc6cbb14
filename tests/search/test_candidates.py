import numpy as np

from sktwmhi import MHI, Clip, make_swings
from sktwmhi.classifier.outcome import Classes, outcome_of
from sktwmhi.search.candidates import Candidate, choose, focused
from sktwmhi.search.coarse import coarse_masks
from sktwmhi.search.probes import Probes, Task
from sktwmhi.validation.dataset import Dataset


def test_two_moments_that_each_tell_half_become_channels():
    swings = make_swings(48, tell=[8, 32], strength=40, position=0, size=64, random_state=0)
    X = [
        Clip(np.concatenate([early.source[:20], swings.clips[i - 1].source[20:]]), fps=120)
        for i, early in enumerate(swings.clips)
    ]
    data = Dataset.of(X, np.char.add(swings.target, np.roll(swings.target, 1)))
    task = Task(outcome_of(data), data.values, data.folds()[0])
    masks = coarse_masks(data.clips, crop="shared")
    one, two, _ = focused(Probes(task, masks, "shared", np.arange(0.0, 41, 8), 1.5))
    assert choose([one, two]) is two and one.skill < 0.6 and two.skill > 0.7
    assert sorted(k.peak for k in two.template.importances) == [5, 8, 11, 29, 32, 35]


def test_a_small_gain_does_not_replace_mhi_however_often_the_folds_repeat():
    labels, every = np.arange(40) % 2, np.arange(40)

    def winner(n_wrong, repeats):
        task = Task(Classes(np.full(2, 0.5)), labels, [(every, every)] * repeats)
        candidates = []
        for name, departures, wrong in (("MHI", 0, 10), ("Other", 1, n_wrong)):
            scores = np.eye(2)[labels ^ (every < wrong)] - 0.5
            candidates.append(Candidate.of(name, MHI(), departures, scores[task.tested], task))
        return choose(candidates).name.split(",")[0]

    assert [winner(8, 1), winner(8, 20), winner(2, 1)] == ["MHI", "MHI", "Other"]
