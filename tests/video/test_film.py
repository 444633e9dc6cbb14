import io
import json

import av
import numpy as np
from films import encode, indices, numbered

from sktwmhi import Clip, read_clip
from sktwmhi.video.film import Film


def frames_of(film, max_side=640):
    parts = [av.open(io.BytesIO(part)) for part in film.parts(0, film.n_parts, max_side)]
    return np.array([f.to_ndarray(format="gray") for part in parts for f in part.decode(video=0)])


def test_a_film_has_each_frame_once_and_holds_the_last(tmp_path):
    stamps = np.cumsum([0, *np.tile([1, 3], 40)])
    film = Film.of(Clip(encode(tmp_path / "a.mp4", numbered(81), fps=40, pts=stamps)))
    shown = np.array(list(film.frames(0, 90, 640)))[..., 1]
    assert indices(shown) == [number % 40 for number in range(81)] + [0] * 9
    assert indices(np.array(list(film.frames(50, 2, 640)))[..., 1]) == [10, 11]
    assert film.clock()["times"] == (stamps / 40).tolist()
    assert len(frames_of(film)) >= 81 + film.rate


def test_every_video_that_is_read_can_be_watched(shared):
    manifest = json.loads((shared / "odd-videos" / "manifest.json").read_text("utf-8"))
    names = [entry["file"] for entry in manifest if entry["expect"] == "same-scene"]
    assert len(names) > 30
    for path in (shared / "odd-videos" / name for name in names):
        film, read = Film.of(Clip(path)), read_clip(path, color=True).frames
        np.testing.assert_array_equal(list(film.frames(0, len(read), 640)), read, path.name)
        assert film.parts(0, 1, 640)[0]
