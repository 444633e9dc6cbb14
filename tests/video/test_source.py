from unittest import mock

import numpy as np
import pytest

from sktwmhi import Clip
from sktwmhi.video import write_video
from sktwmhi.video.frames import Sampling
from sktwmhi.video.quantiser import quantiser
from sktwmhi.video.source import FrameSource


@pytest.mark.parametrize("n_lacking", range(6))
def test_streamed_frames_are_the_held_ones_where_the_source_starts_late(n_lacking):
    film = np.random.default_rng(0).integers(100, 110, (60, 16, 16), np.uint8)
    clip, sampling = Clip(film, 50 / 120, (50 + n_lacking) / 120, fps=120), Sampling(stride=4)
    held, streamed = (
        [(time, frame.tobytes()) for time, frame in FrameSource(clip, kept).stream(sampling)]
        for kept in ([sampling], [])
    )
    assert streamed == held


def test_windows_of_a_file_share_one_reading_of_its_quantiser(tmp_path):
    film = np.random.default_rng(0).integers(0, 255, (60, 32, 32), np.uint8)
    write_video(path := tmp_path / "film.mp4", film, 30)
    with mock.patch("sktwmhi.video.source.quantiser", wraps=quantiser) as read:
        found = {FrameSource(Clip(path, event, 0.5)).quantiser() for event in (1, 1.5)}
    assert read.call_count == 1
    assert found == {quantiser(Clip(path))} != {0}
