import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from joint_files import ARM, make_track, write_classes, write_track

from sktwmhi import (
    MHI,
    Clip,
    ClipError,
    InputError,
    Track,
    Window,
    check_clips,
    load_clips,
    read_clip,
)
from sktwmhi._base.cache import cache_folder
from sktwmhi.observation import ATHLETE, BodyUse, observe, training_clips
from sktwmhi.video import frame_times, probe, write_video
from sktwmhi.video.film import Film
from sktwmhi.video.joints import INKS, PAPER


def athlete(clip):
    return observe(clip, ATHLETE).athletes[0]


def test_a_window_is_cut_without_drawing_or_the_disk(tmp_path, monkeypatch):
    monkeypatch.setenv("SKTWMHI_CACHE", str(tmp_path / "cache"))
    monkeypatch.delattr("sktwmhi.video.joints.draw_figure")
    track = make_track(flat=True)
    seen = observe(Clip(write_track(tmp_path / "a.csv", track), 0.79, before=0.5), ATHLETE)
    assert seen.athletes[0].joints == pytest.approx(track.joints[8:24], abs=1e-3)
    assert seen.athletes[0].times == pytest.approx(np.arange(16) / 30)
    assert (seen.timing.start, seen.timing.fps) == (pytest.approx(8 / 30), 30)
    assert not cache_folder().exists()


@pytest.mark.parametrize("window", [(0.4, 0.6, 0), (0.9, 0.3, 0), (0.5, 0.2, 0.3), (None, 0.5, 0)])
def test_a_track_has_the_frames_of_a_video_at_its_rate(window):
    video = read_clip(Clip(np.zeros((31, 8, 8), np.uint8), *window))
    drawn, track = read_clip(clip := Clip(make_track(), *window)), athlete(clip)
    for own in (drawn, track):
        assert own.times == pytest.approx(video.times)
        assert own.start == pytest.approx(video.start)
    assert drawn.held == pytest.approx(video.held)


@pytest.mark.parametrize("start", [-0.5, 100.0])
def test_an_event_is_on_the_tracks_own_clock(start):
    track = replace(make_track(), start=start)
    assert athlete(Clip(track, start + 0.5, 0.4)).joints == pytest.approx(track.joints[3:16])
    assert athlete(track).joints == pytest.approx(track.joints)


def test_no_sample_after_the_window_is_used_where_rows_are_left_out():
    whole, rows = make_track(), np.r_[:15, 25:31]
    track = Track(whole.times[rows], whole.joints[rows], names=whole.names, up=whole.up)
    seen = observe(Clip(track, 0.8, 0.6), ATHLETE)
    assert seen.athletes[0].joints[-1] == pytest.approx(whole.joints[14])
    assert seen.timing.times[-1] == pytest.approx(0.6, abs=0.06)
    assert seen.timing.held[1] == pytest.approx(0.3, abs=0.06)


def test_a_changed_file_is_read_again(tmp_path):
    athlete(path := write_track(tmp_path / "a.csv", make_track("arm")))
    write_track(path, other := make_track("leg"))
    assert athlete(path).joints == pytest.approx(other.joints, abs=1e-2)


def test_bad_windows_and_options_name_the_file(tmp_path):
    path = write_track(tmp_path / "a.csv", track := make_track())
    with pytest.raises(ClipError, match=r"a\.csv.*past the end of the track"):
        athlete(Clip(path, 3))
    with pytest.raises(ClipError, match=r"a\.csv.*roi.*for videos"):
        athlete(Clip(path, roi=(0, 0, 9, 9)))
    with pytest.raises(ClipError, match=r"b\.trc: no such file"):
        athlete(tmp_path / "b.trc")
    lost = np.where(track.times[:, None, None] < 0.7, np.nan, track.joints)
    with pytest.raises(ClipError, match="lost in 21 of 31"):
        athlete(replace(track, joints=lost, confidence=None))
    with pytest.raises(InputError, match="single Track"):
        check_clips(track)


@pytest.mark.parametrize("flat", [True, False])
@pytest.mark.parametrize("mirror", [True, False])
def test_the_figure_is_drawn_where_the_observation_says(flat, mirror):
    clip = Clip(make_track(flat=flat, yaw=20), mirror=mirror)
    frame, (track,) = read_clip(clip, color=True).frames[-1], observe(clip, ATHLETE).pictured
    for side, ink in zip(("right", "left") if mirror else ("left", "right"), INKS, strict=False):
        x, y = track.joints[-1, track.skeleton.joints(f"{side} knee")[0]].round().astype(int)
        assert frame[y, x].tolist() == pytest.approx(ink, abs=25)
    head, foot = track.joints[-1, track.skeleton.joints("nose", "left ankle"), 1]
    assert foot - head > 0.6 * len(frame)
    assert (frame[[0, -1]] == PAPER).all()


def test_unknown_joints_are_dots_and_a_track_plays_as_a_film():
    track = make_track(spelling="unknown", flat=True)
    assert (read_clip(track).frames[0] < 128).sum() > 10 * len(track.names)
    assert (probe(track).fps, len(frame_times(track))) == (30, 31)
    assert b"ftyp" in Film.of(Clip(track)).parts(0, 1, 240)[0][:16]


def test_a_joint_whose_neighbours_are_missing_is_still_drawn():
    track = make_track(kept=ARM)
    track = replace(track, joints=track.joints * [[1], [np.nan], [1]], confidence=None)
    frame, (shown,) = read_clip(track).frames[0], observe(track, ATHLETE).pictured
    assert (frame[tuple(shown.joints[0, ::2, ::-1].round().astype(int).T)] < 200).all()


def test_the_body_is_used_without_a_model_or_a_warning(monkeypatch, recwarn):
    monkeypatch.delattr("sktwmhi.observation.use.model_files")
    clips = [Clip(make_track())]
    assert [BodyUse.of(clips, body) for body in ("auto", False)] == [BodyUse((None,)), BodyUse()]
    assert not recwarn


def test_a_set_gets_the_joints_that_it_shares_in_one_order():
    one, other = make_track(), make_track(kept=("knee", "hip", "wrist", "elbow"), spelling="short")
    first, _, last = map(athlete, clips := training_clips([one, one, other]))
    assert first.names == last.names == Window.of(clips).joints
    assert len(first.names) == 8
    assert first.joints == pytest.approx(last.joints)


def test_unknown_joints_match_whatever_their_style_or_subject():
    track = make_track(kept=ARM)
    own = replace(track, names=("Ann:RUPA", "LSmallToe", "racket tip"))
    other = replace(track, names=("RacketTip", "left_small_toe", "Bo:RUPA"))
    matched = athlete(Window.of([Clip(own)]).apply(other))
    assert matched.joints == pytest.approx(track.joints[:, ::-1])


def test_a_stray_skeleton_is_refused_with_the_joints_that_it_lacks(tmp_path):
    stray, usual = write_track(tmp_path / "arm.csv", make_track(kept=ARM)), make_track()
    clips = training_clips([usual, stray, usual])
    assert athlete(clips[0]).names == usual.names
    for read in (lambda: athlete(clips[1]), lambda: Window.of(clips).apply(stray)):
        with pytest.raises(ClipError, match=r"arm\.csv: it lacks 10 of the 13 .*left knee"):
            read()


def test_kinds_of_clip_are_not_mixed():
    video, flat, solid = np.zeros((9, 8, 8)), make_track(flat=True), make_track()
    for one, other in ((video, flat), (flat, video), (flat, solid), (solid, flat)):
        with pytest.raises(InputError, match="cannot be compared"):
            training_clips([one, other])
        with pytest.raises(ClipError, match="the model learned from"):
            Window.of([Clip(one)]).apply(other)


def test_class_folders_of_joint_files_are_loaded_and_a_damaged_one_is_named(tmp_path):
    data = load_clips(write_classes(tmp_path, 4))
    assert data.target.tolist() == ["arm", "arm", "leg", "leg"]
    assert load_clips(tmp_path / "arm").names == ["0.csv", "2.csv"]
    assert load_clips(tmp_path / "arm" / "0.csv").clips[0].is_track
    (tmp_path / "arm" / "0.csv").write_text("")
    with pytest.raises(ClipError, match=r"0\.csv"):
        load_clips(tmp_path)


def test_joint_files_beside_videos_are_not_clips_unless_a_table_names_them(tmp_path):
    write_classes(tmp_path, 2)
    write_video(tmp_path / "arm" / "0.mp4", np.zeros((9, 32, 32), np.uint8), fps=30)
    assert load_clips(tmp_path).names == ["0.mp4"]
    (tmp_path / "labels.csv").write_text("file,label\n0.csv,a\n1,b\n")
    assert load_clips(tmp_path).names == ["0.csv", "1.csv"]


def test_a_missing_rate_comes_from_a_parameter_or_a_column(tmp_path):
    write_classes(tmp_path, 2, timed=False)
    with pytest.raises(ClipError, match="fps"):
        load_clips(tmp_path)
    assert athlete(load_clips(tmp_path, fps=10, event=2, before=1).clips[0]).start == 1
    files = [str(tmp_path / name) for name in ("arm/0.csv", "leg/1.csv")]
    table = pd.DataFrame({"file": files, "fps": [10, 60], "event_frame": 30})
    assert [clip.event for clip in check_clips(table)] == [3, 0.5]


def test_the_real_pitches_have_whole_windows(shared):
    data = load_clips(shared / "tracks" / "pitches" / "labels.csv")
    assert len(data.clips) == 706
    lengths = [len(athlete(clip).times) for clip in data.clips]
    assert (lengths.count(15), lengths.count(14)) == (704, 2)  # two files leave out a row


def test_class_folders_may_hold_a_folder_of_json_for_each_clip(tmp_path):
    def write(name, pose):
        for frame in range(4):
            (folder := tmp_path / name).mkdir(parents=True, exist_ok=True)
            people = [{"pose_keypoints_2d": np.c_[pose + frame, np.ones(25)].ravel().tolist()}]
            (folder / f"a_{frame:012}_keypoints.json").write_text(json.dumps({"people": people}))

    poses = np.random.default_rng(0).uniform(50, 400, (3, 25, 2))
    write("cross/1", poses[0])
    write("line/2", poses[1])
    data = load_clips(tmp_path, fps=30)
    assert data.target.tolist() == ["cross", "line"]
    assert load_clips(tmp_path / "line" / "2", fps=30).names == ["2"]
    write("line/2", poses[2])
    assert athlete(data.clips[1]).joints[0] == pytest.approx(poses[2], abs=1e-3)


def test_every_real_format_is_drawn(shared):
    for path in (shared / "tracks" / "formats").iterdir():
        clip = Clip(path, fps=None if path.suffix in (".trc", ".c3d") else 30)
        assert (read_clip(clip, max_rate=2).frames < 200).any(axis=(1, 2)).mean() > 0.5
        assert 0.02 < (MHI().fit_transform([clip]) > 0).mean() < 0.5
