import numpy as np
import pytest

from sktwmhi import InputError
from sktwmhi.comparison.design import plan_folds
from sktwmhi.validation.dataset import Dataset

N = 24
Y, EACH = np.tile(["a", "b"], N // 2), np.arange(N)
ATHLETES = np.repeat(["Ann", "Bo"], N // 2)


def plan(y=Y, athletes=None, recordings=None, kept=EACH, across=False, seed=0):
    data = Dataset.of(["clip.mp4"] * N, y, groups=athletes, recordings=recordings)
    return plan_folds(data, kept, np.full(N, "") if athletes is None else athletes, across, 5, seed)


def test_each_athlete_is_scored_alone_and_each_clip_once():
    result = plan(athletes=ATHLETES)
    assert result.design == "5 folds for each of 2 athletes, then averaged"
    assert sorted(np.concatenate([fold.test for fold in result.folds])) == list(EACH)
    for fold in result.folds:
        assert set(ATHLETES[fold.train]) == set(ATHLETES[fold.test]) == {fold.athlete}


def test_the_seed_decides_the_folds():
    first, again, other = ([f.test.tolist() for f in plan(seed=s).folds] for s in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize("seed", range(5))
def test_recordings_stay_on_one_side_and_copies_are_left_out(seed):
    recordings = EACH // 4
    result = plan(recordings=recordings, kept=EACH[:-1], seed=seed)
    assert result.notes == ["Left out as copies of other clips: 1."]
    for fold in result.folds:
        assert not set(recordings[fold.train]) & set(recordings[fold.test])
        assert sorted([*fold.train, *fold.test]) == list(range(23))
        assert len(set(fold.groups)) == len(set(recordings[fold.train]))


def test_across_athletes_a_copy_filed_under_another_is_not_trained_on():
    first, second = plan(athletes=ATHLETES, kept=EACH[:-1], across=True).folds
    assert (first.test.tolist(), first.train.tolist()) == (list(range(12)), list(range(12, 23)))
    assert (first.athlete, second.athlete) == ("Ann", "Bo") and 23 not in second.test


def test_a_single_recording_is_split_and_said_to_be_one():
    result = plan(recordings=np.zeros(N))
    assert len(result.folds) == 5
    assert "one recording" in result.notes[0]


def test_labels_that_each_have_their_own_recording_are_refused():
    with pytest.raises(InputError, match="one recording"):
        plan(recordings=Y)


def test_an_athlete_who_cannot_be_scored_is_left_out_by_name():
    result = plan(athletes=np.array(["Ann"] * 22 + ["Bo"] * 2))
    assert {fold.athlete for fold in result.folds} == {"Ann"}
    assert result.notes[0].startswith("Left out Bo: ")


def test_impossible_designs_are_refused():
    with pytest.raises(InputError, match="two named athletes"):
        plan(across=True)
    with pytest.raises(InputError, match="two classes"):
        plan(y=np.full(N, "a"))
    with pytest.raises(InputError, match="across athletes"):
        plan(athletes=EACH // 2)
