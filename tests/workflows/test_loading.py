import pytest
from clip_folders import put, put_videos

from sktwmhi import BadClipsError
from sktwmhi.events.synthetic import make_practice
from sktwmhi.workflows.loading import load_usable_clips


@pytest.fixture
def table(tmp_path):
    put_videos(tmp_path, "a.mp4", "b.mp4")
    put_videos(tmp_path, "still.mp4", speed=0)
    return put(tmp_path, "t.csv", "file,label,athlete\na,x,p\nstill,x,q\ngone,y,r\nb,y,s\n")


def test_bad_rows_and_bad_footage_come_in_one_list(table):
    with pytest.raises(BadClipsError) as caught:
        load_usable_clips(table)
    missing, still = caught.value.problems
    assert "gone" in missing and "still.mp4: nothing moves" in still
    assert caught.value.parameter == "skip_bad"
    assert caught.value.errors[1].clip.path.name == "still.mp4"


def test_skipping_keeps_labels_and_athletes_in_step(table):
    data = load_usable_clips(table, skip_bad=True, n_jobs=2)
    assert data.names == ["a.mp4", "b.mp4"]
    assert (data.target.tolist(), data.groups.tolist()) == (["x", "y"], ["p", "s"])
    assert len(data.skipped) == 2
    assert len(load_usable_clips(table, repr, skip_bad=True).skipped) == 1


def test_skipping_everything_is_an_error(table):
    with pytest.raises(BadClipsError, match="nothing moves"):
        load_usable_clips(table.with_name("still.mp4"), skip_bad=True)


def test_aligning_gives_the_good_clips_an_event_and_the_window(tmp_path):
    (impact,) = make_practice(tmp_path / "stroke.mp4", n_strokes=1, fps=30, random_state=0)
    put_videos(tmp_path, "still.mp4", speed=0)
    data = load_usable_clips(tmp_path, align=True, before=0.5, after=0.1, skip_bad=True)
    (clip,), (problem,) = data.clips, data.skipped
    assert (clip.event, clip.before, clip.after) == pytest.approx((impact, 0.5, 0.1), abs=0.07)
    assert "still.mp4: nothing moves" in problem
