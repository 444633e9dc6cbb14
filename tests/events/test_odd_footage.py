"""Real footage that rules misread. The rest of it is in the tests of the tracker."""

import numpy as np
import pytest

from sktwmhi import Clip, align_clips, find_repetitions, track_athlete
from sktwmhi.events.search import Marked, find_events
from sktwmhi.tracks.skeleton import joints
from sktwmhi.workflows.split import split

pytestmark = pytest.mark.usefixtures("body_model")


@pytest.fixture
def odd(shared):
    return shared / "odd-footage"


@pytest.mark.parametrize(("name", "count"), [("fast-push-ups", 14), ("alternating-arms", 4)])
def test_cycles_are_counted(odd, name, count):
    assert len(find_repetitions(odd / f"{name}.mp4")) == count


def test_two_chapters_have_their_events_in_one_half_of_the_pull_up(odd):
    rises = []
    for found in find_events([Marked(Clip(odd / f"chapter{n}.mp4")) for n in (1, 2)]):
        assert len(found) == 5
        track = track_athlete(found[0].source)
        height = -track.joints[:, joints("shoulder"), 1].mean(axis=1)
        before, after = (np.interp(found.events + s, track.times, height) for s in (-0.1, 0.1))
        rises += list(after > before)
    assert len(set(rises)) == 1


def test_trimmed_kicks_are_timed_before_the_ball_has_gone(odd):
    clips = align_clips(sorted((odd / "trimmed-kicks").iterdir()))
    assert [clip.event for clip in clips] == pytest.approx([1.59] * 5, abs=0.025)


@pytest.mark.filterwarnings("ignore:No filmed person")
def test_a_broadcast_has_no_confident_event_where_nobody_kicks(odd, tmp_path):
    kicks = {"left21": 3.9, "right01": 3.1, "right36": 5.6}  # model-labelled
    together = split([odd / "broadcast"], tmp_path / "out").recordings.values()
    for (name, kick), found in zip(kicks.items(), together, strict=True):
        for one in found, find_repetitions(odd / "broadcast" / f"{name}.mp4"):
            assert np.all(abs(one.events[~one.doubtful] - kick) < 0.3)
