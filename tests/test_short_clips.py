"""A step is one time before the event, though a clip lacks part of its window. All is synthetic."""

from dataclasses import replace

import numpy as np
import pytest
from blocks import figure, figures
from mock_people import MockNetworks, film, person
from observed import features_of
from stick_films import Studio, swing

from sktwmhi import (
    MHI,
    TWMHI,
    AutoImportanceSearch,
    Clip,
    MotionClassifier,
    Window,
    WindowImportance,
    find_tell,
    make_swings,
    read_clip,
    track_athlete,
)
from sktwmhi.body import JOINTS
from sktwmhi.cli import main
from sktwmhi.video import iter_frames, write_video

FRAMES = figure(np.random.default_rng(0), twitch=[26])


def short(frames, lacking, **settings):
    """Return a clip of 41 frames that end at the event, without the first few."""
    return Clip(frames[lacking:], (40 - lacking) / 40, **{"before": 1, "fps": 40} | settings)


@pytest.mark.parametrize(
    ("clip", "held"),
    [
        (short(FRAMES, 16), (16, 0)),
        (short(FRAMES, 35, found_by="sound"), (35, 0)),
        (Clip(FRAMES[5:31], 0.5, 0.625, 0.375, fps=40, found_by="ball"), (5, 10)),
        (Clip(np.r_[255 - FRAMES, FRAMES[11:]], 1.75, 1, fps=40, found_by="sound"), (12, 0)),
    ],
    ids=["marked", "found", "both ends", "after a cut"],
)
def test_the_nearest_frame_is_held_where_the_source_lacks_the_window(clip, held):
    window = read_clip(clip)
    assert np.array_equal(window.frames, FRAMES[np.arange(41).clip(held[0], 40 - held[1])])
    assert window.times == pytest.approx(np.linspace(0, 1, 41)) and window.cut is None
    assert window.held == pytest.approx(np.divide(held, 40))
    times, frames = zip(*iter_frames(clip), strict=True)
    assert np.array_equal(frames, window.frames)
    assert times == pytest.approx(window.start + window.times)


def test_whole_motions_and_lengths_that_were_chosen_stay_as_they_are():
    chosen = [Clip(FRAMES, 1, before, fps=40) for before in (0.5, 1)]
    whole = [short(FRAMES, n, before=(40 - n) / 40, found_by="end of motion") for n in (0, 20)]
    for clips in (chosen, whole, [Clip(FRAMES), Clip(FRAMES[20:])]):
        window = Window.of(clips)
        assert sorted(len(read_clip(window.apply(clip)).frames) for clip in clips) == [21, 41]


@pytest.mark.parametrize("before", [1, None])
@pytest.mark.parametrize("template", [MHI(tau=20), TWMHI(WindowImportance(28, 2))])
def test_a_template_shows_the_same_times_of_a_short_clip(template, before):
    full, cut = (short(FRAMES, n, before=before) for n in (0, 16))
    fitted, new = template.set_params(crop=None).fit_transform([full, cut])
    assert fitted.any() and new == pytest.approx(fitted, abs=1e-4)
    trimmed = Clip(FRAMES[16:], fps=40)
    for new in template.fit([full]).transform([cut, trimmed]):
        assert new == pytest.approx(fitted, abs=1e-4)


def test_default_windows_are_as_long_as_the_longest_unless_a_model_learned_them_stretched():
    clips = [short(FRAMES, n, before=None) for n in (10, 35)]
    window = Window.of(clips)
    assert [read_clip(window.apply(clip)).times[-1] for clip in clips] == pytest.approx([0.75] * 2)
    assert read_clip(Window(1.0, has_event=True).apply(clips[0])).held == (0, 0)


def test_the_joints_of_a_short_clip_keep_their_times(monkeypatch):
    MockNetworks(monkeypatch)
    frames = film(person(lambda share: 100 + 60 * share))
    full, cut = (Clip(frames[n:], (30 - n) / 30, 1) for n in (0, 12))
    assert track_athlete(cut).times == pytest.approx(track_athlete(full).times)
    whole, part = (features_of(clip, roles=(None,)).body for clip in (full, cut))
    assert np.isnan(part.curves[0, 0, :, 0, 0]).tolist() == [True] * 12 + [False] * 9
    assert part.curves[:, :, 12:] == pytest.approx(whole.curves[:, :, 12:], abs=0.01, rel=0.01)


def test_a_model_and_the_search_find_one_moment_in_clips_of_any_length():
    swings = make_swings(36, tell=26, strength=45, size=64, random_state=0)
    lacking, labels = np.random.default_rng(0).integers(0, 18, 36), swings.target
    clips = [short(c.source, n, before=None) for c, n in zip(swings.clips, lacking, strict=True)]
    assert MotionClassifier().fit(clips[:24], labels[:24]).score(clips[24:], labels[24:]) == 1
    search = AutoImportanceSearch(step=2).fit(clips, labels)
    assert search.peaks_[search.scores_ > 0.9].mean() == pytest.approx(26, abs=2)


def cut_by_class(clips, labels, how):
    """Return the clips, with those of the first class lacking more frames than the others."""
    rng, is_first = np.random.default_rng(0), labels == labels[0]
    lacking = {
        "all alike": 14 * is_first,
        "all": rng.integers(4, 16, len(clips)) * is_first,
        "most": rng.integers(8, 16, len(clips)) * (rng.random(len(clips)) < 0.15 + 0.6 * is_first),
    }[how]
    return [short(clip.source, n) for clip, n in zip(clips, lacking, strict=True)]


@pytest.mark.parametrize("how", ["all alike", "all", "most"])
@pytest.mark.parametrize("step", [None, 30])
def test_what_one_class_lacks_is_no_tell_and_moves_none(step, how):
    swings = make_swings(40, tell=step, strength=30, size=64, random_state=0)
    with pytest.warns(
        UserWarning, match=r"shorter than the window: \d+ of 40(.|\n)*lacks the first"
    ):
        tell = find_tell(
            cut_by_class(swings.clips, swings.target, how), swings.target, n_permutations=199
        )
    assert tell.clock.leads_up and tell.clock.duration == pytest.approx(1)
    assert tell.elsewhere is None and tell.significant == (tell.p_value <= 0.05) == bool(step)
    if step:
        assert tell.peaks == [pytest.approx(step, abs=3)] and abs(tell.earliest - step) <= 2


@pytest.mark.filterwarnings("ignore:Clips shorter")
@pytest.mark.parametrize("size", [0, 0.1])
def test_nor_is_it_on_a_body_that_turns_in_the_part_that_is_lacking(size, monkeypatch):
    studio, labels = Studio(monkeypatch), np.tile(["a", "b"], 12)
    rng, clips = np.random.default_rng(int(10 * size)), []  # other frames, or the cache answers
    for label in labels:
        track, lacking = swing(rng, fps=40), 14 * (label == "a")
        lift = (label == "b") * size * np.exp(-0.5 * ((np.arange(41) - 30) / 2) ** 2)
        track.world[:, JOINTS.index("left knee"), 1] -= lift
        level = (track.world[..., 0] + 1j * track.world[..., 2]) * np.exp(0.5j * track.times)[
            :, None
        ]
        track.world[..., 0], track.world[..., 2] = level.real, level.imag
        filmed = studio.film(rng, track)
        clips.append(short(filmed.source, lacking))
        seen, held = studio.track(filmed), np.arange(41).clip(lacking)
        studio.people[id(clips[-1].source)] = [
            replace(seen, joints=seen.joints[held], world=seen.world[held])
        ]
    tell = find_tell(clips, labels, n_permutations=199)
    assert tell.significant == bool(size)
    if size:
        assert tell.peaks == [pytest.approx(30, abs=3)] and 24 <= tell.earliest <= 30


def test_the_page_and_the_prediction_name_the_short_clips(tmp_path, capsys):
    clips, labels = figures(8)
    rows = ["file,label,event_frame"]
    for number, (frames, label) in enumerate(zip(clips, labels, strict=True)):
        lacking = {2: 10, 5: 20}.get(number, 0)
        write_video(tmp_path / f"{number}.mp4", frames[lacking:], 40)
        rows.append(f"{number}.mp4,{label},{40 - lacking}")
    (table := tmp_path / "labels.csv").write_text("\n".join(rows))
    out = tmp_path / "out"
    assert main(["analyze", str(table), "--before", "1", "--out", str(out)]) == 0
    page = next(out.glob("*.html")).read_text()
    assert page.count("Clips shorter than the window: 2 of 8") == 1
    assert "2.mp4 lacks the first 0.25 s" in page and "5.mp4 lacks the first 0.50 s" in page
    capsys.readouterr()
    assert main(["predict", str(out), str(table)]) == 0
    assert "5.mp4 lacks the first 0.50 s" in capsys.readouterr().err
