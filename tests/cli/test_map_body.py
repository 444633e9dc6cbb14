"""`map` and `place` on films of synthetic tracks."""

import base64
import io

import numpy as np
import pytest
from PIL import Image
from pupils import UP, Studio, pupil, push_up
from scipy.ndimage import binary_erosion

from sktwmhi import clear_cache, load_model
from sktwmhi.body import PARTS, BodyUnavailableError
from sktwmhi.cli import main
from sktwmhi.output.page import data_of as page_data
from sktwmhi.video import write_video

SAG = {"hips": -0.18 * UP}


@pytest.fixture
def studio(monkeypatch):
    clear_cache()
    return Studio(monkeypatch)


def film_class(studio, folder, rooms=(0,), pan=0):
    """Film eight pupils, of whom every second sags, and a ninth attempt that sags at the bottom."""
    for index in range(9):
        faults = (SAG, 0.5) if index == 8 else ((None, SAG)[index % 2], None)
        track = pupil(push_up, *faults, yaw=(70, 260)[index % 3 > 0], pan=25 * pan, seed=index)
        frames = studio.film(track, room=rooms[index % len(rooms)], pan=pan)
        write_video(
            folder / ("class" if index < 8 else "new") / f"pupil{index:02d}.mp4", frames, 30
        )


def run(command, *arguments):
    return main([command, *map(str, arguments)])


def run_map(folder, *options):
    return run("map", folder / "class", "--out", folder / "map", "--groups", 2, *options)


def run_place(folder, *options):
    return run(
        "place", folder / "map", folder / "new/pupil08.mp4", "--out", folder / "a.html", *options
    )


def data_of(page):
    return page_data(page.read_text())


def pictures(uri):
    strip = np.array(Image.open(io.BytesIO(base64.b64decode(uri.split(",")[1]))).convert("L"))
    side = strip.shape[1] // 8
    return strip.reshape(-1, side, 8, side).swapaxes(1, 2).reshape(-1, side, side)


def test_a_handheld_class_is_mapped_and_each_picture_rings_the_part(studio, tmp_path, capsys, page):
    film_class(studio, tmp_path, pan=3)
    assert run_map(tmp_path) == 0
    assert "pupil00.mp4, pupil02.mp4, pupil04.mp4, pupil06.mp4" in capsys.readouterr().out
    assert run_place(tmp_path, "--model", tmp_path / "class/pupil00.mp4") == 0
    assert "hips lower at the bottom of the movement" in capsys.readouterr().out

    attempt = data_of(tmp_path / "a.html")["clips"][-1]
    for name in ("footage", "templates"):  # the figure stays under its marks as it crosses the room
        marks = np.array(attempt["media"]["parts"][name])[:, attempt["difference"]["part"]]
        for picture, mark in zip(pictures(attempt["media"][name]), marks, strict=True):
            x, y = mark * len(picture) // 100
            assert picture[y - 3 : y + 4, x - 3 : x + 4].max() > 180

    page.goto((tmp_path / "a.html").as_uri())
    page.click("#show-difference")
    assert "from the side" in page.inner_text("#player")
    found = attempt["difference"]
    pixels = page.evaluate(
        "Array.from($('own').getContext('2d').getImageData(0, 0, 288, 288).data)"
    )
    ring = np.argwhere((np.reshape(pixels, (288, 288, 4)) == (240, 228, 66, 255)).all(axis=-1))
    np.testing.assert_allclose(ring.mean(axis=0) / 288, (found["down"], found["across"]), atol=0.03)


def test_what_is_said_of_a_difference_is_what_is_shown(studio, tmp_path, page):
    film_class(studio, tmp_path)
    assert run_map(tmp_path) == run_place(tmp_path, "--group", 1) == 0
    page.goto((tmp_path / "a.html").as_uri())
    page.click("#show-difference")
    said, typical = (
        page.inner_text("#difference"),
        page.inner_text("#typical-caption").split(",")[0],
    )
    assert "hips higher" in said
    assert run_place(tmp_path, "--model", tmp_path / "class" / typical) == 0
    assert data_of(tmp_path / "a.html")["clips"][-1]["difference"]["text"].endswith(
        said.split(": ")[1]
    )

    script = "Array.from($('overlay').getContext('2d').getImageData(0, 0, 288, 288).data)"
    pixels = np.reshape(page.evaluate(script), (288, 288, 4))[..., :3]
    colours = (240, 228, 66), (213, 94, 0), (0, 114, 178)
    ring, own, other = ((pixels == colour).all(axis=-1) for colour in colours)
    # The part is a thick dot on each figure, and the two lie within the ring, one above the other.
    centre, depths = np.argwhere(ring).mean(axis=0), []
    for figure in (own, other):
        thick = np.argwhere(binary_erosion(figure, iterations=4))
        depths.append(thick[np.linalg.norm(thick - centre, axis=1) < 36, 0].mean())
    assert depths[0] < depths[1] - 8

    # In the film of both, too, the feet stay on the floor and the hips sink.
    media = data_of(tmp_path / "a.html")["clips"][-1]["media"]
    down = np.array(media["parts"]["templates"])[..., 1]
    assert np.ptp(down[:, list(PARTS).index("hips")]) > 5 > np.ptp(down.max(axis=1))


def test_anonymous_pages_of_bodies_hold_no_footage_or_names(studio, tmp_path, page):
    film_class(studio, tmp_path)
    assert run_map(tmp_path, "--anonymous") == run_place(tmp_path) == 0
    for path in (tmp_path / "map/map.html", tmp_path / "a.html"):
        assert "pupil0" not in path.read_text()
        assert not any(clip.get("media", {}).get("footage") for clip in data_of(path)["clips"])
        page.goto(path.as_uri())
        page.click("#show-difference")


@pytest.mark.parametrize("rooms", [(0,), (0, 1)])
def test_groups_that_follow_the_scene_are_called_out(studio, tmp_path, capsys, rooms):
    film_class(studio, tmp_path, rooms)
    for command, path in ((run_map, "map/map.html"), (run_place, "a.html")):
        assert command(tmp_path) == 0
        for text in ("".join(capsys.readouterr()), (tmp_path / path).read_text()):
            assert ("The groups follow the scene" in text) == (len(rooms) > 1)


def test_a_missing_body_model_is_said_everywhere(studio, tmp_path, capsys, monkeypatch):
    def missing():
        raise BodyUnavailableError("The body model is not available.")

    film_class(studio, tmp_path)
    monkeypatch.setattr("sktwmhi.observation.use.model_files", missing)
    for command, path in ((run_map, "map/map.html"), (run_place, "a.html")):
        assert command(tmp_path) == 0
        assert "only pixels were used" in capsys.readouterr().err
        assert "only pixels were used" in (tmp_path / path).read_text()
    assert "only pixels were used" in load_model(tmp_path / "map/map.sktwmhi").body_.note

    assert run_map(tmp_path, "--no-body") == 0
    assert "Warning" not in capsys.readouterr().err
    assert not load_model(tmp_path / "map/map.sktwmhi").body_


def test_two_people_are_drawn_side_by_side(studio, tmp_path, capsys):
    studio.roles = ("left", "right")
    for index in range(4):
        tracks = [
            pupil(push_up, SAG if index % 2 else None, yaw=90, pan=p, seed=index) for p in (0, 60)
        ]
        write_video(tmp_path / f"class/pupil{index:02d}.mp4", studio.film(*tracks), 30)
    assert run_map(tmp_path) == 0
    assert "equally likely" in capsys.readouterr().err
    assert "equally likely" in (tmp_path / "map/map.html").read_text()
    media = data_of(tmp_path / "map/map.html")["clips"][0]["media"]
    picture = pictures(media["templates"])[0]
    for x, y in np.array(media["parts"]["templates"][0]) * len(picture) // 100:
        assert picture[y - 2 : y + 3, x - 2 : x + 3].max() > 100
