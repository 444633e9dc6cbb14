"""
Which features tell one form from another?
==========================================

The form-similarity paper compares a motion history image with three bags of video words, on back
hip circles of four kinds. This repeats its experiment on a small set of synthetic pupils.
"""

import matplotlib.pyplot as plt
import numpy as np

from sktwmhi import compare_form_features, make_hip_circles
from sktwmhi.plotting import plot_form_comparison

data = make_hip_circles(32, n_frames=(50, 80), random_state=0)

# %%
# The four kinds of attempt, each at eight moments.
figure, rows = plt.subplots(4, 1, figsize=(8, 5.2), layout="constrained")
for ax, label in zip(rows, np.unique(data.target), strict=True):
    index = np.flatnonzero(data.target == label)[0]
    seconds = data.start[index] + np.linspace(0, 1, 8) * data.duration[index]
    ax.imshow(np.hstack(data.clips[index][(seconds * data.fps).astype(int)]), cmap="gray")
    ax.set_title(f"{label} (synthetic)", size=10)
    ax.set_axis_off()

# %%
# Each matrix comes from clips that took no part in fitting. The pupils start at different times,
# and 16 training clips are too few for the time windows to learn that; the manual's results give
# the figures for 178.
comparison = compare_form_features(data.clips, data.target, cv=2)
plot_form_comparison(comparison).suptitle("Synthetic back hip circles")
plt.show()
