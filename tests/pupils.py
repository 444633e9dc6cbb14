"""Synthetic pupils with planted faults, and films in which a stand-in tracker finds them."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation
from stick_people import HAND, PER_METRE, STANDING, decide, stand_in

from sktwmhi.body import BONES, PARTS, Track
from sktwmhi.tracks.skeleton import joints

# In the axes of someone who faces the camera.
LEFT, UP, FORWARD = np.array([[1, 0, 0], [0, -1, 0], [0, 0, -1]])
HEIGHT, WIDTH = 160, 240


def _standing():
    body = np.tile([0, -0.65, -0.1], (33, 1))
    for name, (x, y, z) in STANDING.items():
        body[joints(name)] = [[x, y, z], [-x, y, z]]
    return body


def squat(phase, depth=0.35):
    body, sunk = _standing(), depth * np.sin(np.pi * phase) ** 2
    body[:25] -= sunk * UP
    body[joints("knee")] += sunk * (0.6 * FORWARD - 0.5 * UP)
    return body


def push_up(phase):
    pitch = Rotation.from_euler("x", 68 + 16 * np.sin(np.pi * phase) ** 2, degrees=True)
    body = pitch.apply(_standing() + 0.8 * UP)
    hands = joints(*HAND)
    body[hands] = _standing()[hands] * [1, 0.2, 1] + 1.2 * FORWARD
    body[joints("elbow")] = (body[joints("shoulder")] + body[joints("wrist")]) / 2
    return body


def kick(phase):
    body, leg = _standing(), joints(*(f"left {n}" for n in ("knee", "ankle", "heel", "toe")))
    body[leg] = Rotation.from_euler("x", -80 * phase, degrees=True).apply(body[leg])
    return body


def pupil(move, faults=None, at=0.5, yaw=0, wait=0.0, seconds=1.2, size=1, pan=0, seed=0):
    """Return a track. `faults` are the metres that parts are off `at` a phase, or throughout."""
    times = np.arange(0, wait + seconds + 1e-6, 1 / 30)
    phases = ((times - wait) / seconds).clip(0, 1)
    world = np.array([move(phase) for phase in phases])
    strength = np.ones(len(times)) if at is None else np.exp(-0.5 * ((phases - at) / 0.1) ** 2)
    for part, offset in (faults or {}).items():
        world[:, list(PARTS[part])] += strength[:, None, None] * offset
    world -= world[:, joints("hip")].mean(axis=1, keepdims=True)
    world = size * world @ Rotation.from_euler("y", yaw, degrees=True).as_matrix().T
    world += np.random.default_rng(seed).normal(0, 0.005, world.shape)
    pixels = world[..., :2] * PER_METRE + [80, 80] + (pan * times)[:, None, None] * [1, 0]
    empty = np.zeros((len(times), 128, 16), np.uint8), np.zeros((len(times), 2, 3))
    return Track(times, pixels, world, np.ones((len(times), 33)), *empty)


class Studio:
    """Films tracks, and takes the place of the tracker and of the check for a person."""

    def __init__(self, monkeypatch):
        self.takes, self.roles = [], (None,)
        stand_in(monkeypatch, self.track)
        decide(monkeypatch, lambda: self.roles)

    def track(self, clip):
        """Return the track of the take whose number the clip's file or first pixel gives."""
        number = int(clip.path.stem[-2:]) if clip.path else clip.source[0, 0, 0]
        track = self.takes[number][-1 if clip.follow == "right" else 0]
        return track.mirrored((WIDTH - 1) / 2) if clip.mirror else track

    def film(self, *tracks, room=0, pan=0):
        """Return grey frames of white figures in a room, which slides `pan` pixels a frame."""
        rng, n_frames = np.random.default_rng(room), len(tracks[0].times)
        wall = cv2.resize(rng.integers(0, 50, (12, 40), np.uint8), (3 * WIDTH, HEIGHT)) + 60 * room
        frames = np.array([wall[:, pan * t : pan * t + WIDTH] for t in range(n_frames)])
        for track in tracks:
            for frame, points in zip(frames, track.joints.round().astype(np.int32), strict=True):
                cv2.polylines(frame, list(points[np.array([*BONES.values()])]), False, 255, 5)
        frames[0, 0, 0] = len(self.takes)
        self.takes.append(tracks)
        return frames
