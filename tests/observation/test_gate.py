import shutil
from collections import Counter
from dataclasses import replace

import mock_people
import numpy as np
import pytest
from mock_athletes import AthleteNetworks, film, stroke, write_lossless

from sktwmhi import (
    MHI,
    Clip,
    FrameDifference,
    InputError,
    MotionClassifier,
    PoseFeatures,
    Track,
    clear_cache,
    find_repetitions,
    find_tell,
    track_athlete,
)
from sktwmhi.body import network
from sktwmhi.observation import ATHLETE, Needs, observe
from sktwmhi.observation.gate import observe_stretch
from sktwmhi.observation.masks import needs_of
from sktwmhi.video import identity, reading, write_video
from sktwmhi.workflows.analyze import analyze

FPS, KICKS = 30, np.tile([0, 0.5], 5)


@pytest.fixture
def work(monkeypatch):
    """Count the passes over each file, and the landmark network's runs."""
    clear_cache()
    counts, networks, laid_out = Counter(), AthleteNetworks(monkeypatch), reading._laid_out

    def passing(source, *times):
        counts[source._clip.path.name] += 1
        return laid_out(source, *times)

    def estimate(*arguments):
        counts["poses"] += 1
        return networks.estimate(*arguments)

    monkeypatch.setattr(reading, "_laid_out", passing)
    monkeypatch.setattr(network, "estimate", estimate)
    return counts


@pytest.fixture
def clips(tmp_path):
    paths = [tmp_path / "clips" / f"{kick}-kick" / f"{n}.mp4" for n, kick in enumerate(KICKS)]
    for n, (path, kick) in enumerate(zip(paths, KICKS, strict=True)):
        write_lossless(path, film(stroke(n, kick)), FPS)
    return paths


def test_a_tell_takes_one_pass_over_each_clip(work, clips):
    assert find_tell(clips, KICKS > 0, n_permutations=19, body=True).classifier.body_
    assert [work[path.name] for path in clips] == [1] * 10


def test_a_report_decodes_only_a_few_clips_again_and_a_moved_folder_none(work, clips, tmp_path):
    analyze(tmp_path / "clips", tmp_path / "report", n_permutations=19)
    # Two clips show that there is a person, and the page plays one of each class.
    assert sum(work[path.name] for path in clips) <= 10 + 2 + 2
    work.clear()
    analyze(shutil.move(tmp_path / "clips", tmp_path / "b"), tmp_path / "again", n_permutations=19)
    assert not work


def test_only_what_is_asked_for_is_measured_and_then_only_what_is_missing(work, clips):
    MHI().fit_transform(clips[:1])
    assert work == {"0.mp4": 1}
    seen = observe(clips[0], needs_of(None))
    assert seen.pixels and not seen.people and work == {"0.mp4": 1}
    PoseFeatures().fit(clips[:2])
    n_poses = work["poses"]
    MotionClassifier(body=True).fit(clips[:2], [0, 1])
    assert work["poses"] == n_poses > 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("estimator", [MHI(), FrameDifference(), MotionClassifier()])
def test_a_huge_file_that_is_too_long_is_refused_unread(work, tmp_path, monkeypatch, estimator):
    write_video(path := tmp_path / "match.mp4", np.zeros((602, 32, 32), np.uint8), 1)
    monkeypatch.setattr(identity, "HUGE", 0)
    monkeypatch.delattr(identity, "_digest")
    with pytest.raises(InputError, match=r"match\.mp4: a window of 601 s is past the limit"):
        estimator.fit([path] * 2, [0, 1]).transform([path])
    assert not work


def test_a_huge_file_that_is_moved_is_not_measured_again(work, clips, tmp_path, monkeypatch):
    monkeypatch.setattr(identity, "HUGE", 0)
    template = MHI().fit_transform(clips[:1])
    moved = shutil.move(clips[0], tmp_path / "moved.mp4")
    np.testing.assert_array_equal(MHI().fit_transform([moved]), template)
    assert work == {"0.mp4": 1}


def test_a_person_keeps_their_id_whoever_is_asked_for(work, tmp_path):
    write_lossless(path := tmp_path / "two.mp4", film(stroke(0, x=45), stroke(1, x=115)), FPS)
    both = observe(path, Needs(roles=("left", "right")))
    n_poses = work["poses"]
    for follow, index in (("right", 1), ((45, 54), 0)):
        assert observe(Clip(path, follow=follow), ATHLETE).athlete_ids == (both.athlete_ids[index],)
    assert len(set(both.athlete_ids)) == 2 and work["poses"] == n_poses


def test_a_found_window_tracks_only_the_frames_that_the_recording_lacks(work, tmp_path):
    rest = [stroke(0)[0]] * 40
    write_lossless(path := tmp_path / "long.mp4", film((stroke(0) + rest) * 10), FPS)
    clip, n_poses = find_repetitions(path)[4], work["poses"]
    (warm,) = observe(clip, ATHLETE).athletes
    assert len(warm.times) == 31 and work["poses"] - n_poses in (20, 21)
    clear_cache()
    marked = replace(clip, found_by=None, confidence=None, phases=None)
    for other in (*observe(clip, ATHLETE).athletes, track_athlete(marked)):
        np.testing.assert_array_equal(other.joints, warm.joints)


def test_whoever_takes_the_athletes_place_has_an_id_of_their_own(monkeypatch):
    clear_cache()
    mock_people.MockNetworks(monkeypatch)
    turns = [(mock_people.RED, 120), (mock_people.GREEN, 40)]
    frames = [mock_people.film(mock_people.person(160, clothes=c), n_frames=n) for c, n in turns]
    recording = Clip(np.concatenate(frames), fps=10)
    athlete, other = observe_stretch(recording, ATHLETE).people.values()
    assert (athlete.found.sum(), other.start, other.found.sum()) == (120, pytest.approx(12), 40)
    assert len(observe_stretch(replace(recording, follow=(160, 100)), ATHLETE).people) == 1


def test_a_track_needs_only_times_and_named_joints():
    joints = np.arange(27.0).reshape(3, 3, 3)
    joints[1], joints[2, 0] = np.nan, np.nan
    track = Track(np.arange(3.0), joints, names=("left hip", "right hip", "left paw"), unit="mm")
    assert track.found.tolist() == [True, False, True] and track.silhouettes is None
    assert track.skeleton.parts == {"hips": (0, 1), "left paw": (2,)}
    assert track.skeleton.bones == {"hips": (0, 1)}
    mirrored = track.mirrored()
    assert mirrored.names == ("left hip", "right hip", "right paw")
    assert mirrored.joints[0].tolist() == [[-3, 4, 5], [0, 1, 2], [-6, 7, 8]]
    assert track.until(1).joints.shape == (2, 3, 3)
    with pytest.raises(ValueError, match=r"shape \(3, 33, 2 or 3\)"):
        Track(np.arange(3.0), joints)
