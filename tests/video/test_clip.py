import os
import time

import numpy as np
import pandas as pd
import pytest

from sktwmhi import Clip, ClipError, InputError, check_clips
from sktwmhi._base import cache
from sktwmhi._base.caller import Caller
from sktwmhi._base.errors import Cancelled
from sktwmhi.video import identity, write_video

FILM = np.zeros((4, 8, 8), np.uint8)


@pytest.mark.parametrize(
    "settings",
    [
        {"event": -1},
        {"event": np.nan},
        {"before": 0},
        {"after": 1},
        {"fps": "30"},
        {"roi": (0, 0, 5)},
    ],
)
def test_a_bad_setting_is_named(settings):
    with pytest.raises(ClipError, match=f"a.mp4.*{next(iter(settings))}"):
        Clip("a.mp4", **settings)


def test_identity_follows_the_content_and_the_window(tmp_path):
    path = tmp_path / "a.mp4"
    path.write_text("one")
    first = Clip(path).identity()
    assert first == Clip(str(path)).identity() != Clip(path, mirror=True).identity()
    path.write_text("other")
    assert Clip(path).identity() != first
    assert Clip(FILM).identity() == Clip(FILM.copy()).identity() != Clip(FILM + 1).identity()


@pytest.mark.parametrize("size", [10, 300_000, 9_000_000])
@pytest.mark.parametrize("is_folder", [False, True])
def test_identity_ignores_attributes_but_notices_a_like_replacement(size, is_folder, tmp_path):
    (path := tmp_path / "1.png").write_bytes(bytes(size))
    clip, before = Clip(tmp_path if is_folder else path), path.stat()
    first = clip.identity()
    time.sleep(0.02)  # for the file system's clock to tick
    path.chmod(0o600)  # which moves the change time alone, as an extended attribute does
    assert clip.identity() == first
    time.sleep(0.02)
    path.write_bytes(bytes(size // 2) + b"x" * (size // 10) + bytes(size * 4 // 10))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (path.stat().st_size, path.stat().st_ino) == (before.st_size, before.st_ino)
    assert clip.identity() != first


def test_every_form_of_x_becomes_clips():
    for X in (["a.mp4", FILM], np.stack([FILM, FILM]), np.array([["a.mp4"], ["b.mp4"]])):
        assert [type(clip) for clip in check_clips(X)] == [Clip, Clip]


@pytest.mark.parametrize("X", ["a.mp4", FILM, [], {"a.mp4"}, [3], [FILM[0]]])
def test_what_is_no_sequence_of_clips_is_refused(X):
    with pytest.raises(InputError):
        check_clips(X)


@pytest.mark.parametrize("follow", ["middle", "12", (1,), (1, 2, 3), (-1, 2), (1, np.nan), 3, True])
def test_a_bad_follow_is_refused_by_name(follow):
    with pytest.raises(ClipError, match=r"a\.mp4: follow must be 'left'"):
        Clip("a.mp4", follow=follow)


def test_follow_is_part_of_what_a_clip_is():
    assert repr(Clip("a.mp4", follow=np.array([3, 4]))) == "Clip('a.mp4', follow=(3.0, 4.0))"
    frames = np.zeros((2, 4, 4))
    assert len({Clip(frames, follow=f).identity() for f in (None, "left", "far", (3, 4))}) == 4


@pytest.mark.parametrize(
    "field", [{"confidence": 1.5}, {"confidence": "1"}, {"phases": (1, 2)}, {"phases": (2, 1, 3)}]
)
def test_a_bad_confidence_or_phases_is_refused(field):
    with pytest.raises(ClipError, match=f"a.mp4: {next(iter(field))} must be"):
        Clip("a.mp4", **field)


def test_what_a_file_manager_leaves_among_pictures_is_no_change(tmp_path):
    (tmp_path / "1.png").write_bytes(b"a")
    first = Clip(tmp_path).identity()
    for name in (".DS_Store", "._1.png", "Thumbs.db"):
        (tmp_path / name).write_bytes(b"b")
    assert Clip(tmp_path).identity() == first


def test_a_frame_of_clips_and_other_columns_says_which_to_select():
    with pytest.raises(InputError, match="column 'clip' holds clips"):
        check_clips(pd.DataFrame({"clip": [Clip(FILM)] * 2, "age": 20}))


def test_a_frames_after_column_is_not_dropped(tmp_path):
    write_video(path := tmp_path / "a.mp4", np.zeros((60, 16, 16), np.uint8), 30)
    with pytest.raises(InputError, match="'after' would not be read"):
        check_clips(pd.DataFrame({"file": [path], "event_seconds": 1, "after": 0.2}))


def test_folders_that_differ_in_one_pixel_are_told_apart(tmp_path):
    def known_by(name, brightness):
        (folder := tmp_path / name).mkdir()
        for index in range(70):
            picture = np.zeros((480, 640), np.uint8)
            picture[330, 100] = brightness * (index == 35)
            (folder / f"{index}.pgm").write_bytes(b"P5 640 480 255\n" + picture.tobytes())
        return Clip(folder).identity()

    assert known_by("a", 0) == known_by("copy", 0) != known_by("b", 255)


@pytest.mark.parametrize("place", [70_000, 20 * 2**20 + 70_000, -70_000])
def test_one_byte_that_is_edited_anywhere_in_a_long_file_is_noticed(tmp_path, place):
    (path := tmp_path / "long.mp4").write_bytes(content := bytearray(40 * 2**20))
    first, content[place] = Clip(path).identity(), 1
    (turned := tmp_path / "turned.mp4").write_bytes(content)
    assert Clip(turned).identity() != first


def test_a_long_file_is_read_once_by_all_processes(tmp_path, monkeypatch):
    (path := tmp_path / "long.mp4").write_bytes(bytes(identity.LARGE + 1))
    first = Clip(path).identity()
    cache._memory.clear()
    monkeypatch.delattr(identity, "BLOCK")
    assert Clip(path).identity() == first
    with cache.forgetting():  # as a network's weights are, for each live answer
        assert Clip(path).identity() == first


def test_a_huge_file_is_not_read_again_when_its_folder_is_renamed(tmp_path, monkeypatch):
    monkeypatch.setattr(identity, "HUGE", 0)
    (folder := tmp_path / "season").mkdir()
    (folder / "match.mp4").write_bytes(b"frames")
    first = Clip(folder / "match.mp4").identity()
    monkeypatch.delattr(identity, "BLOCK")
    assert Clip(folder.rename(tmp_path / "spring") / "match.mp4").identity() == first


def test_reading_a_huge_file_through_shows_its_progress_and_can_be_cancelled(tmp_path, monkeypatch):
    class Impatient(Caller):
        def track(self, items, title, total):
            self.stage = title, total
            self.cancelled.set()
            return items

    monkeypatch.setattr(identity, "HUGE", identity.BLOCK)
    (path := tmp_path / "long.mp4").write_bytes(bytes(2 * identity.BLOCK + 1))
    with Impatient().serving() as user, pytest.raises(Cancelled):
        Clip(path).identity()
    assert user.stage == ("Reading the file", 3)


def test_weights_that_are_trained_again_in_their_folder_have_another_digest(tmp_path):
    (weights := tmp_path / "model.safetensors").write_bytes(b"one")
    first = identity.content_digest(tmp_path)
    weights.write_bytes(b"another")
    assert identity.content_digest(tmp_path) != first
