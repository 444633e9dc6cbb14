"""Synthetic tracks of long recordings, and a stand-in for the tracker that gives them."""

import cv2
import numpy as np
from films import arm
from pupils import _standing
from scipy.spatial.transform import Rotation
from scipy.special import ndtr
from stick_people import decide

from sktwmhi import clear_cache
from sktwmhi.body import Track
from sktwmhi.tracks.skeleton import joints
from sktwmhi.video import write_video

RATE = 10
LIMBS = {
    "arm": ("shoulder", "elbow", "wrist", "little finger", "index finger", "thumb"),
    "leg": ("hip", "knee", "ankle", "heel", "toe"),
}


def posed(n_frames, turns):
    """Return (T, 33, 3) metres. `turns` gives the radians at joints, such as ("left", "arm", 1)."""
    world = np.tile(_standing(), (n_frames, 1, 1))
    for (side, limb, joint), angles in sorted(turns.items(), key=lambda turn: -turn[0][2]):
        root, *moved = joints(*(f"{side} {name}" for name in LIMBS[limb][joint:]))
        turn = Rotation.from_rotvec(np.outer(angles, [0, 0, 1 if side == "right" else -1]))
        for index in moved:
            world[:, index] = world[:, root] + turn.apply(world[:, index] - world[:, root])
    return world


def filmed(world, run=0):
    """Return metres, and pixels with the tracker's noise, of someone who runs `run` m a second."""
    world = world + np.random.default_rng(0).normal(0, 0.01, world.shape)
    across = 2 + run * np.arange(len(world)) / RATE
    return world, 50 * (world[..., :2] + np.c_[across, 1.8 + 0 * across][:, None])


def swings(times, duration, limb="arm", run=0):
    """Return someone whose right limb is fastest at `times`, and who never stops stepping."""
    clock = np.arange(0, duration, 1 / RATE)
    since = clock[:, None] - np.asarray(times)
    swing = 2.4 * (ndtr(since / 0.12) - ndtr((since - 0.6) / 0.3)).sum(axis=1)
    turns = {}
    for phase, key in enumerate(
        (s, p, j) for p in LIMBS for j in (0, 1) for s in ("left", "right")
    ):
        turns[key] = 0.2 * np.sin((7 + 0.3 * phase) * clock + phase) + 0.5 * key[2]
    turns["right", limb, 0] += swing
    return filmed(posed(len(clock), turns), run)


def lifts(*exercises):
    """Return someone who does exercises in turn. Each is a joint, a depth and their durations."""
    phases = [np.arange(0, 1, 1 / (RATE * time)) for *_, times in exercises for time in times]
    owners = [index for index, (*_, times) in enumerate(exercises) for _ in times]
    owner = np.repeat(owners, list(map(len, phases)))
    lift = np.sin(np.pi * np.concatenate(phases)) ** 2
    turns = {
        (side, *joint): 0.3 + depth * lift * (owner == index)
        for index, (joint, depth, _) in enumerate(exercises)
        for side in ("left", "right")
    }
    return filmed(posed(len(lift), turns))


def rally(contact, inward=(-300, 40), outward=(420, -90), at=(135, 75), is_seen=True):
    """Return 3 s in which a ball comes to a swinging hand and goes, at some pixels a second."""
    frames = np.full((90, 180, 360, 3), (90, 150, 70), np.uint8)  # as bright as the ball
    for since, frame in zip(np.arange(90) / 30 - contact, frames, strict=True):
        if is_seen and (velocity := inward if since < 0 else outward):
            centre = np.rint(at + since * np.array(velocity)).astype(int)
            cv2.circle(frame, centre.tolist(), 3, (140, 140, 0), -1)
    return frames


class Court:
    """Takes the place of the tracker and of the check for a person."""

    def __init__(self, monkeypatch):
        clear_cache()
        self.takes, self.roles = {}, (None,)
        monkeypatch.setattr("sktwmhi.observation.gate.turns_of", self.turns)
        decide(monkeypatch, lambda: self.roles)

    def film(self, folder, athlete, right=None, frames=None, sound=None):
        """Write a video, by default of a still picture, in which the tracker finds the athlete."""
        path = folder / f"take{len(self.takes)}.mp4"
        self.takes[path.name] = athlete, right
        frames = arm(np.zeros(3 * len(athlete[0]))) if frames is None else frames
        write_video(path, frames, 30, sound)
        return path

    def turns(self, source):
        """Return the tracks of a take. The other person, if any, fills the athlete's absences."""
        athlete, right = self.takes[source.clip.path.name]
        people = [right] if right and source.clip.follow == "right" else [athlete]
        is_away = np.isnan(people[0][0][:, 0, 0])
        turns = [(0, people[0], np.ones(len(is_away), bool))]
        if right and is_away.any() and not isinstance(source.clip.follow, tuple):
            turns.append((1, right, is_away))
        return [
            (id_, Track(np.flatnonzero(at) / RATE, pixels[at], world[at], 1 + 0 * world[at, :, 0]))
            for id_, (world, pixels), at in turns
        ]


def as_track(athlete):
    """Return metres and pixels as the tracker's track of them."""
    return Track(np.arange(len(athlete[0])) / RATE, athlete[1], athlete[0])


def mixed(arms, legs, duration):
    """Return the track of someone who swings an arm at some times, and a leg at others."""
    takes = swings(arms, duration), swings(legs, duration, "leg"), swings([], duration)
    return as_track([arm + leg - still for arm, leg, still in zip(*takes, strict=True)])
