"""A tell's size against the athlete's own body. The people are synthetic."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from stick_films import Studio, swing
from tells import clear_tell

from sktwmhi import Cue, InputError, Report, compare_since, find_tell, plotting
from sktwmhi.tell.cue import courses_of, measured_cue, points_of
from sktwmhi.tell.since import Earlier, measure_again
from sktwmhi.tracks.skeleton import BLAZEPOSE, joints
from sktwmhi.validation.dataset import Dataset

LABELS, KNEE = np.tile(["a", "b"], 10), joints("left knee")[0]
STATURE = 1.236 / 0.78  # of the stick people, whose trunk, thigh and shin make 1.236


@pytest.fixture
def film(monkeypatch, request):
    # Other tracks need other frames, since the cache knows a clip by its frames.
    studio, rng = Studio(monkeypatch), np.random.default_rng(list(request.node.name.encode()))

    def film(share, height=None, size=1, seen=1):
        """Return clips in which "a" lifts the left knee by a share of the height."""
        clips = []
        for label in LABELS:
            track, legs = swing(rng), joints("hip", "knee")
            still = track.world[:, legs].mean(axis=0)
            track.world[:, legs] = still + rng.normal(0, 0.003, (len(track.times), *still.shape))
            if label == "a":
                bump = np.exp(-0.5 * ((40 * track.times - 14) / 5) ** 2)
                track.world[:, KNEE, 1] -= share * STATURE * bump
                track.confidence[:, KNEE] = seen
                if seen < 1:  # a lesser difference that is in sight must not take the knee's place
                    track.world[:, joints("right knee"), 1] -= 0.03
            track.world[:] *= size
            clips.append(replace(studio.film(rng, track, pan=6), height=height))
        return clips

    return film


def saved(tell, folder):
    page = Report(tell).save(folder, "svg").read_text()
    return " ".join(page.split()), json.loads((folder / "results.json").read_text())["cue"]


@pytest.mark.parametrize("size", [1, 0.8])
def test_without_a_height_the_size_is_a_share_in_any_unit(film, size, tmp_path):
    tell = find_tell(film(0.08, size=size), LABELS, n_permutations=99)
    cue, at = tell.cue, round(tell.cue.step)
    before, planted, after = 0.08 * np.exp(-0.5 * ((at - 14) / 5 + np.r_[-1, 0, 1]) ** 2)
    assert cue.share == pytest.approx(planted - cue.brief * (before + after) / 2, abs=0.005)
    assert (cue.size, cue.error, cue.interval) == (None, None, None)
    assert cue.mean[0, at] - cue.mean[1, at] == pytest.approx(planted, abs=0.005)
    page, stored = saved(tell, tmp_path)
    assert "% of body height" in page and not re.search(r"\d cm\b", page)
    assert stored["size"] is None and stored["share"] == cue.share


def test_centimetres_are_those_of_the_given_height(film, tmp_path):
    tell = find_tell(film(0.08, height=1.25), LABELS, n_permutations=99)
    cue = tell.cue
    assert cue.size == pytest.approx(1.25 * cue.share)
    assert cue.interval[0] < cue.size - 2 * cue.error < cue.size < cue.interval[1]
    assert float(re.search(r"about (\S+) cm higher", tell.description)[1]) == pytest.approx(
        100 * cue.size, abs=0.5
    )
    ax = plotting.plot_cue(tell)
    gap = ax.lines[0].get_ydata() - ax.lines[1].get_ydata()
    assert ax.get_ylabel() == "Left knee: cm up" and gap.max() == pytest.approx(10, abs=1)
    assert "a height of 1.25 m." in saved(tell, tmp_path)[0]
    change = compare_since(tell, film(0.04, height=1.5), LABELS)  # the child has grown
    assert change.remaining == pytest.approx(0.5, abs=0.15)
    assert change.centimetres == pytest.approx((100 * cue.size, 150 * change.shares[1]))


def test_a_joint_that_one_class_hides_has_no_size(film, tmp_path):
    tell = find_tell(film(0.08, height=1.8, seen=0.29), LABELS, n_permutations=99)
    assert tell.body_part == "left knee" and "no size is given" in tell.description
    page, stored = saved(tell, tmp_path)
    assert [stored[key] for key in ("size", "share", "mean")] == [None] * 3
    assert "chart cue" not in page and not (tmp_path / "figures" / "cue.svg").exists()
    with pytest.raises(InputError, match="hidden"):
        plotting.plot_cue(tell)


def test_hips_have_no_size_if_the_ankles_that_they_are_measured_from_are_hidden():
    rng, labels, hips = (
        np.random.default_rng(0),
        np.arange(20) % 2,
        np.array([*points_of(BLAZEPOSE)]) == "hips",
    )
    tracks = [swing(rng) for _ in labels]
    for track in tracks[::2]:
        track.world[:, joints("ankle"), 1] += 0.1

    def part():
        cue = measured_cue(
            np.array(list(map(courses_of, tracks))), labels, 0 * labels, 20, hips, BLAZEPOSE
        )
        return cue and cue.part

    assert part() == "hips"
    for track in tracks:
        track.confidence[:, joints("ankle")] = 0.2
    assert part() != "hips"


def test_the_sentence_says_what_the_hips_are_measured_from():
    cue = Cue(0, "hips", axis="up", step=20, share=0.05, share_interval=(0.03, 0.07))
    words = "measured from the ankles, are higher than .*, by about 5% of body height .* 3 to 7%"
    assert re.search(words, replace(clear_tell(), cue=cue).description)


def test_an_earlier_size_is_measured_again_only_where_it_is_seen(film):
    tell = find_tell(film(0.08), LABELS, n_permutations=99)
    change = compare_since(tell, film(0.04, size=0.8), LABELS)
    assert change.remaining == pytest.approx(0.5, abs=0.1) and change.centimetres is None
    assert "% of body height" in change.verdict
    hidden = compare_since(tell, film(0.04, seen=0.29), LABELS)
    assert hidden.remaining is None and "out of sight" in hidden.verdict


@pytest.mark.parametrize("in_standard_metres", [False, True])
def test_the_earlier_sizes_own_interval_counts_in_full(film, in_standard_metres):
    tell = find_tell(film(0.08), LABELS, n_permutations=99)
    results = tell.to_dict()
    cue, share = results["cue"], tell.cue.share
    # As from four recordings, for which Student's t is 4.3.
    cue |= {"share_error": 0.1 * share, "share_interval": (0.57 * share, 1.43 * share)}
    if in_standard_metres:  # as results were stored before they had shares
        for key, old in (
            ("share", "size"),
            ("share_error", "error"),
            ("share_interval", "interval"),
        ):
            cue[old] = np.multiply(cue.pop(key), STATURE).tolist()
        cue["posture"] = np.multiply(cue["posture"], STATURE).tolist()
        del cue["height"], cue["hidden"]
    data = Dataset.of(film(0.08, height=1.25), LABELS, None, False)
    change = measure_again(Earlier(results, tell.classifier), data, None)
    assert change.remaining == pytest.approx(1, abs=0.1)
    assert np.divide(change.interval, change.remaining) == pytest.approx([1 / 1.43, 1 / 0.57], 0.05)
    assert change.centimetres[0] == pytest.approx(125 * share, rel=0.02)
