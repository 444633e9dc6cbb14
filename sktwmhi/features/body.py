"""The descriptor of a tracked body: its joints' motion, and TW-MHIs of its turned figure."""

import numpy as np

from ..importance import even_windows
from ..motion.figures import draw_figures
from ..motion.record import ALL_STEPS
from ..templates.formulas import listed_history
from ..tracks.track import Track
from .gradients import DIRECTIONS, GRID, gradient_histograms
from .pose import POSE_SIZES, WINDOWS, body_by_step, pose_vector

SIDE = 64
VIEWS = ("front", "side")
BODY_SIZES = [*POSE_SIZES, *[WINDOWS * DIRECTIONS * GRID**2] * len(VIEWS)]


def body_descriptor(track: Track) -> np.ndarray:
    """Return a track's blocks of `BODY_SIZES`, end to end, for :func:`learn_balance` to scale."""
    world = body_by_step(track)
    blocks, windows = [pose_vector(world)], even_windows(WINDOWS)
    for view in VIEWS:
        pixels = [np.flatnonzero(figure) for figure in draw_figures(world, view, SIDE)]
        histories = [listed_history(pixels, k(ALL_STEPS), (SIDE, SIDE)) for k in windows]
        blocks.append(np.sqrt(gradient_histograms(np.array(histories))).ravel())
    return np.concatenate(blocks, dtype=np.float32)
