import numpy as np
import pytest

from sktwmhi import BadClipsError, load_clips
from sktwmhi.datasets.cells import is_slip
from sktwmhi.video import write_video


@pytest.mark.parametrize("typed", ["cros", "crosss", "corss", "crods", "ross", "xcross", "rcoss"])
def test_one_slip_of_the_finger(typed):
    assert is_slip(typed, "cross") and is_slip(f"low_{typed} 2", "low_cross 2")


@pytest.mark.parametrize(
    "pair",
    ["class1 class2", "serve_a serve_b", "lob job", "push pull", "serve serve2", "2024 2025"],
)
def test_names_that_are_meant_to_differ(pair):
    assert not is_slip(*pair.split()) and not is_slip(*pair.split()[::-1])


def table(folder, labels):
    write_video(folder / "day.mp4", np.zeros((90, 32, 32), np.uint8), 10)
    rows = [f"../day.mp4,{time},{label}" for time, label in enumerate(labels.split(), 1)]
    (folder / "Downloads").mkdir()
    (path := folder / "Downloads" / "t.csv").write_text("\n".join(["file,time,label", *rows]))
    return path


def test_a_mistyped_label_is_a_bad_row_and_not_a_class(tmp_path):
    path = table(tmp_path, "Cross cross corss line lob")
    with pytest.raises(BadClipsError, match=r"row 4: .*'corss'. Correct it to 'cross'"):
        load_clips(path)
    assert set(load_clips(path, skip_bad=True).target) == {"cross", "line", "lob"}


def test_alike_labels_that_are_both_in_use_stay(tmp_path):
    data = load_clips(table(tmp_path, "slice slice slide slide"))
    assert set(data.target) == {"slice", "slide"}
    assert data.clips[0].path == tmp_path / "day.mp4"  # with no detour through Downloads


def test_a_home_folder_and_a_star_are_filled_in(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    for name in ("a10", "a2", "b"):
        write_video(tmp_path / "[day]" / f"{name}.mp4", np.zeros((9, 32, 32), np.uint8), 10)
    assert load_clips("~/[day]/a*.mp4").names == ["a2.mp4", "a10.mp4"]
    with pytest.raises(BadClipsError, match=r"c\*.mp4: no such file"):
        load_clips("~/[day]/c*.mp4")
