"""Threads and shared decoding save time, and change nothing else."""

import threading

import av
import cv2
import numpy as np
import pytest
from films import encode, indices, numbered

from sktwmhi import Clip, ClipError, read_clip
from sktwmhi._base.parallel import map_clips
from sktwmhi.video import decoding, iter_frames, probe
from sktwmhi.video.locating import decoding_once


def outcome(clip, n_threads, monkeypatch):
    monkeypatch.setattr(decoding, "free_cores", lambda: n_threads)
    try:
        return read_clip(clip).frames.shape
    except ClipError as error:
        return str(error).partition(" near ")[0]


@pytest.fixture
def passes(monkeypatch):
    """Note the file of each run of decoding."""
    found, between = [], decoding.VideoFile._between

    def counted(self, *times):
        found.append(self._clip.path)
        return between(self, *times)

    monkeypatch.setattr(decoding.VideoFile, "_between", counted)
    return found


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_threads_notice_the_same_damage_as_one(tmp_path, monkeypatch, codec):
    rng, quiet = np.random.default_rng(0), {"x265-params": "log-level=none"}
    scene = cv2.blur(rng.integers(0, 255, (192, 400), np.uint8), (5, 5))
    frames = np.array([scene[:, 2 * t : 2 * t + 256] for t in range(40)])
    path = encode(tmp_path / "whole.mp4", frames, codec=codec, options=quiet)
    with av.open(path) as container:
        packets = [(packet.pos, packet.size) for packet in container.demux() if packet.size > 16]
    verdicts = set()
    for number, (position, size) in enumerate(rng.permutation(packets[1:])[:24]):
        data = bytearray(path.read_bytes())
        at = position + rng.integers(size - 8) * (number % 3 > 0)
        data[at : at + 8] = rng.bytes(8)
        (damaged := tmp_path / f"{number}.mp4").write_bytes(data)
        clip = Clip(damaged, event=0.8, before=0.7)
        alone = outcome(clip, 1, monkeypatch)
        assert outcome(clip, 4, monkeypatch) == alone
        verdicts.add(type(alone))
    assert verdicts == {str, tuple}


def test_readers_of_one_window_share_its_decoding(tmp_path, passes):
    clip = Clip(encode(tmp_path / "a.mp4", numbered(40)), event=1.01, before=0.5)
    expected = read_clip(clip)
    passes.clear()
    with decoding_once(clip):
        assert not passes
        assert probe(clip).width == 64
        assert np.array_equal(read_clip(clip).frames, expected.frames)
        assert indices(np.array([frame for _, frame in iter_frames(clip)])) == [*range(16, 31)]
        assert len(passes) == 1
        assert indices(read_clip(Clip(clip.source, event=0.2, before=0.1)).frames) == [3, 4, 5, 6]
    read_clip(clip)
    assert len(passes) == 3


def test_shared_windows_of_two_clips_are_decoded_at_the_same_time(tmp_path, monkeypatch):
    both, between = threading.Barrier(2, timeout=20), decoding.VideoFile._between

    def meet(self, *times):
        both.wait()
        return between(self, *times)

    def read(clip):
        with decoding_once(clip):
            return len(read_clip(clip).frames)

    monkeypatch.setattr(decoding.VideoFile, "_between", meet)
    clips = [Clip(encode(tmp_path / f"{n}.mp4", numbered(n))) for n in (10, 12)]
    assert map_clips(read, clips, 2, "Reading") == [10, 12]


def test_a_large_window_is_not_kept(tmp_path, passes, monkeypatch):
    monkeypatch.setattr(decoding, "KEPT_BYTES", 64 * 48 * 10)
    with decoding_once(clip := Clip(encode(tmp_path / "a.mp4", numbered(40)))):
        assert np.array_equal(read_clip(clip).frames, read_clip(clip).frames)
    assert len(passes) == 2
