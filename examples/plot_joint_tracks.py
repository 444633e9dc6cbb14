"""
From joint tracks to a tell
===========================

Joints from any tool can stand in for video. This synthetic pitcher carries the right wrist 3 cm
higher before a fastball, and was filmed in three games, each by a camera of its own. With your own
files, :func:`~sktwmhi.read_track` or :func:`~sktwmhi.load_clips` takes the place of the first step.
"""

import textwrap

import matplotlib.pyplot as plt
import numpy as np

from sktwmhi import Clip, Track, find_tell, plotting

rng = np.random.default_rng(0)
standing = {"Shoulder": (0.18, 1.45), "Elbow": (0.28, 1.2), "Wrist": (0.06, 1.25)}
standing |= {"Hip": (0.1, 0.95), "Knee": (0.12, 0.52), "Ankle": (0.13, 0.1)}
names = ("Nose", *(side + joint for joint in standing for side in "LR"))
pose = np.array([(0, 1.68), *((side * x, y) for x, y in standing.values() for side in (1, -1))])
times = np.arange(31) / 30
lift = np.sin(np.pi / 2 * times) ** 2

games, strikes = np.repeat([1, 2, 3], 40), rng.integers(0, 3, 120)
pitches = np.where(rng.random(120) < 0.8 - 0.2 * strikes, "fastball", "curve")
cameras = {game: rng.normal(0, 0.02, pose.shape) for game in (1, 2, 3)}
clips = []
for game, pitch in zip(games, pitches, strict=True):
    metres = pose + cameras[game] + rng.normal(0, 0.01, pose.shape)
    metres = metres + rng.normal(0, 0.005, (len(times), *pose.shape))
    for joint, height in {"LKnee": 0.5, "LAnkle": 0.45, "LWrist": 0.2, "RWrist": 0.2}.items():
        metres[:, names.index(joint), 1] += height * lift
    metres[:, names.index("RWrist"), 1] += 0.03 * lift * (pitch == "fastball")
    pixels = (400, 600) + metres * (250, -250)
    clips.append(Clip(Track(times, pixels, names=names), event=1, before=1))

# %%
# Whole games are held out. A batter knows the count already, so the tell must add to that.
tell = find_tell(clips, pitches, recordings=games, covariates={"strikes": strikes})
for words in (tell.verdict, tell.description, tell.rule_of_thumb):
    print(textwrap.fill(words, 90), end="\n\n")

figure, axes = plt.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
plotting.plot_when(tell, axes[0]).set_title("When?")
plotting.plot_cue(tell, axes[1]).set_title("Where?")
figure.suptitle("A synthetic pitcher with a planted tell")
plt.show()

# %%
# Each clip's curves come as a table, for statistics of your own.
print(tell.curves().groupby("label")["cue"].describe().round(3))
