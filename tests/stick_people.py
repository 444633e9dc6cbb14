"""Synthetic tracks, which need no body model."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from sktwmhi.body import BONES, Track
from sktwmhi.tracks.skeleton import joints

HAND = ("wrist", "little finger", "index finger", "thumb")
# The left side of someone who faces the camera: x to the right, y down and z away.
STANDING = {
    "ear": (0.07, -0.65, 0),
    "shoulder": (0.17, -0.48, 0),
    "elbow": (0.22, -0.24, 0),
    **dict.fromkeys(HAND, (0.24, 0, -0.05)),
    "index finger": (0.24, 0.07, -0.06),
    "hip": (0.1, 0, 0),
    "knee": (0.11, 0.38, -0.03),
    **dict.fromkeys(("ankle", "heel"), (0.12, 0.75, 0.02)),
    "toe": (0.13, 0.8, -0.12),
}
PER_METRE = 50  # pixels


def _posed(phase, limb, reach):
    body = np.tile([0, -0.65, -0.1], (33, 1))
    for name, (x, y, z) in STANDING.items():
        body[joints(name)] = [[x, y, z], [-x, y, z]]
    root, *moved = {"arm": ("shoulder", "elbow", *HAND), "leg": ("hip", "knee", "ankle", "toe")}[
        limb
    ]
    root, moved = body[joints(f"right {root}")], joints(*(f"right {name}" for name in moved))
    swing = Rotation.from_rotvec(reach * np.sin(phase * np.pi / 2) ** 2 * np.array([-0.8, 0, 0.6]))
    body[moved] = root + swing.apply(body[moved] - root)
    return body


def stick_track(limb="arm", reach=2.0, yaw=0, pitch=0, roll=0, size=1, fps=30, pan=0, noise=0):
    """Return a second of someone who swings the right arm or leg up. Angles are in degrees."""
    times = np.linspace(0, 1, fps + 1)
    turn = Rotation.from_euler("zxy", [roll, pitch, yaw], degrees=True)
    world = size * np.array([turn.apply(_posed(time, limb, reach)) for time in times])
    world += np.random.default_rng(round(1000 * reach)).normal(0, noise, world.shape)
    inside = world[..., :2] * PER_METRE + 64
    silhouettes = np.zeros((len(times), 128, 128), np.uint8)
    for silhouette, points in zip(silhouettes, inside.round().astype(np.int32), strict=True):
        cv2.polylines(silhouette, list(points[np.array([*BONES.values()])]), False, 1, 7)
    transforms = np.tile(np.eye(2, 3), (len(times), 1, 1))
    transforms[:, 0, 2] = pan * times
    pixels, packed = inside + transforms[:, None, :, 2], np.packbits(silhouettes, axis=-1)
    return Track(times, pixels, world, np.ones((len(times), 33)), packed, transforms)


def lose(track, frames):
    """Return the track with the athlete lost in some frames."""
    arrays = {k: np.copy(v) for k, v in vars(track).items() if isinstance(v, np.ndarray)}
    for name in ("joints", "world", "confidence", "transforms"):
        arrays[name][frames] = np.nan
    arrays["packed"][frames] = 0
    return Track(**arrays)


def stand_in(monkeypatch, tracker):
    """Let a function of a clip take the tracker's place."""

    def athletes_of(source, roles, silhouettes):
        clip = source.clip
        follows = roles if len(roles) > 1 or clip.follow is None else [clip.follow]
        return [(id_, tracker(replace(clip, follow=who))) for id_, who in enumerate(follows)]

    for module in ("observation.gate", "observation.pixels", "body.tracking"):
        monkeypatch.setattr(f"sktwmhi.{module}.athletes_of", athletes_of)


def decide(monkeypatch, roles):
    """Let every set show a person, whose athletes are what the function `roles` returns."""
    monkeypatch.setattr("sktwmhi.observation.use.shows_person", lambda clips: True)
    monkeypatch.setattr("sktwmhi.observation.use.model_files", lambda: None)
    monkeypatch.setattr("sktwmhi.observation.use.choose_athletes", lambda *_: roles())


def film(monkeypatch, tracks):
    """Return a clip of a panning camera for each track, in which the tracker finds that track."""

    def tracker(clip):
        track = tracks[clip.source[0, 0, 0]]
        return track.mirrored() if clip.mirror else track

    stand_in(monkeypatch, tracker)
    clips = []
    for index, track in enumerate(tracks):
        rng = np.random.default_rng([index, int(1e6 * np.nansum(np.abs(track.world)))])
        scene = cv2.resize(rng.integers(0, 256, (8, 32), np.uint8), (256, 64))
        clips.append(np.array([scene[:, 3 * t : 3 * t + 64] for t in range(31)]))
        clips[-1][0, 0, 0] = index
    return clips
