"""A class of pupils, and a tab for its map."""

import pytest
from school import SCRIPT, run_map

from sktwmhi import make_hip_circles, make_swings, read_clip
from sktwmhi.video import write_video


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    """Make a folder with a class of 16, a new attempt, a stranger, advice and a first map."""
    folder = tmp_path_factory.mktemp("school")
    data = make_hip_circles(17, n_frames=(50, 60), size=128, random_state=2)
    for index, (frames, label) in enumerate(zip(data.clips, data.target, strict=True)):
        place = "class" if index < 16 else "new"
        write_video(folder / place / f"pupil{index:02d} {label}.mp4", frames, 30)
    swing = read_clip(make_swings(2, random_state=0).clips[0])
    write_video(folder / "stranger.mp4", swing.frames, 30)
    (folder / "advice.csv").write_text(f"group,instruction\n1,Chin in\n2,{SCRIPT}\n")
    assert run_map(folder, folder / "first", "--groups", 2, "--advice", folder / "advice.csv") == 0
    return folder


@pytest.fixture
def page(page):
    page.emulate_media(reduced_motion="reduce")  # the page then starts paused, which is quicker
    return page
