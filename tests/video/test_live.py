import functools
import http.server
import threading

import numpy as np
import pytest
from films import encode, indices, numbered

from sktwmhi import ClipError
from sktwmhi.video import live
from sktwmhi.video.live import is_live, keeping_up, live_frames


class Camera:
    """Takes the place of OpenCV's capture. It films `count` frames, on a clock of its own."""

    def __init__(self, monkeypatch, *counts):
        self.counts, self.time, self.left, self.n_open = list(counts), 0.0, 0, 0
        self.is_done = threading.Event()
        monkeypatch.setattr(live, "_open", self.open)
        monkeypatch.setattr(live, "clock", self)
        monkeypatch.setattr(live, "RETRY", 0)

    def monotonic(self):
        return self.time

    def open(self, source):
        self.left = self.counts.pop(0) if self.counts else 0
        self.time, self.n_open = self.time + 1, self.n_open + 1
        return self

    def isOpened(self):
        return self.left > 0

    def read(self):
        if not self.left:
            self.is_done.set()
            return False, None
        self.left, self.time = self.left - 1, self.time + 1 / 30
        return True, np.full((4, 4, 3), (1, 2, 3), np.uint8)

    def release(self):
        self.n_open -= 1


def test_a_backlog_is_thinned_out_and_its_oldest_frames_are_dropped():
    kept = [index for _, index in keeping_up([(index / 30, index) for index in range(91)])]
    assert kept == [*range(60, 86, 3), 86, 87, 88, 89, 90]


def test_a_slow_reader_skips_to_the_last_second(monkeypatch):
    camera = Camera(monkeypatch, 300)
    next(frames := live_frames(0))
    camera.is_done.wait(60)
    times, pictures = zip(*frames, strict=True)
    assert times[0] > 8.9 and times[-1] == pytest.approx(10) and len(times) < 16
    assert pictures[0][0, 0].tolist() == [3, 2, 1]


def test_an_unplugged_camera_is_waited_for(monkeypatch, capsys):
    camera = Camera(monkeypatch, 3, 0, 0, 3)
    assert [time for time, _ in live_frames(0)][-1] == pytest.approx(3.2)
    assert capsys.readouterr().err.count("camera 0 gives no picture") == 2
    assert camera.n_open == 0


def test_the_camera_is_let_go_when_the_reader_stops(monkeypatch):
    camera = Camera(monkeypatch, 10**9)
    next(frames := live_frames(0))
    frames.close()
    assert camera.n_open == 0


def test_a_refused_source_is_named_without_its_password(monkeypatch):
    Camera(monkeypatch)
    with pytest.raises(ClipError, match=r"camera 1: it cannot be opened\. Check that it is plug"):
        next(live_frames(1))
    with pytest.raises(ClipError, match=r"^rtsp://court\.invalid: it cannot be opened"):
        next(live_frames("rtsp://ann:secret@court.invalid/live?key=secret"))
    assert not any(map(is_live, ["practice.mp4", "file:///practice.mp4", True]))


def test_a_finished_video_at_an_address_loses_no_frame(tmp_path):
    encode(tmp_path / "a.mp4", numbered(30), muxer={"movflags": "faststart"})
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            found = list(live_frames(f"http://127.0.0.1:{server.server_port}/a.mp4"))
        finally:
            server.shutdown()
    np.testing.assert_allclose([time for time, _ in found], np.arange(30) / 30, atol=1e-3)
    assert indices(np.array([frame[..., 1] for _, frame in found])) == list(range(30))
