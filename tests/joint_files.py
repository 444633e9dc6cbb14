"""Synthetic tracks as other tools give them, and tables of them."""

import re

import numpy as np
import pandas as pd
from stick_people import stick_track

from sktwmhi import Track
from sktwmhi.tracks.skeleton import joints

BODY = ("nose", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
ARM = ("right shoulder", "right elbow", "right wrist")


def make_track(limb="arm", reach=2.0, *, kept=BODY, flat=False, spelling="plain", **view):
    """Return a second of someone who swings the right arm or leg up.

    It is 3-D, in millimetres with z up, or if `flat` in pixels. Names are spelled as "right wrist",
    "RWrist" for "short", or "p1" for "unknown". `view` is as for `stick_track`, and `noise` is in
    metres.
    """
    stick, chosen = stick_track(limb, reach, **view), joints(*kept)
    names = [stick.names[joint] for joint in chosen]
    if spelling == "short":
        names = [re.sub("eft|ight| ", "", name.title()) for name in names]
    elif spelling == "unknown":
        names = [f"p{number}" for number in range(len(names))]
    x, down, away = np.moveaxis(stick.world[:, chosen], -1, 0)
    if flat:
        return Track(stick.times, 200 * np.dstack([x, down]) + (600, 400), names=tuple(names))
    points = 1000 * np.dstack([x + 2, away - 1, 0.9 - down])
    return Track(stick.times, points, names=tuple(names), unit="mm", up="+z")


def make_tracks(n=12, **options):
    """Return n tracks, and the limb that swings in each."""
    limbs = np.resize(["arm", "leg"], n)
    reaches = np.random.default_rng(0).uniform(1.2, 2, n)
    pairs = zip(limbs, reaches, strict=True)
    return [make_track(*pair, **{"noise": 0.003} | options) for pair in pairs], limbs


def write_track(path, track, timed=True):
    """Write a table with a column for each joint and axis, and return its path."""
    columns = {"time": track.start + track.times} if timed else {}
    for joint, name in enumerate(track.names):
        for axis, values in zip("xyz", track.joints[:, joint].T, strict=False):
            columns[f"{name}_{axis}"] = values
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def write_classes(folder, n=12, timed=True, **options):
    """Write tracks as ``label/number.csv``, and return the folder."""
    for number, (track, label) in enumerate(zip(*make_tracks(n, **options), strict=True)):
        write_track(folder / label / f"{number}.csv", track, timed)
    return folder
