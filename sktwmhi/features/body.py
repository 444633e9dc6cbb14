"""The descriptor of a tracked body: its joints' motion, and TW-MHIs of its turned figure."""

import numpy as np

from ..importance import even_windows
from ..motion.figures import draw_figures
from ..motion.record import ALL_STEPS
from ..templates.formulas import listed_history
from ..tracks.track import Track
from .gradients import DIRECTIONS, GRID, gradient_histograms
from .pose import TRACKED, WINDOWS, PoseLayout, body_by_step, layout_of, pose_vector

SIDE = 64
VIEWS = ("front", "side")


def body_sizes(layout: PoseLayout) -> list[int]:
    """Return the length of each block of a descriptor. A 2-D body has one view."""
    return [*layout.sizes, *[WINDOWS * DIRECTIONS * GRID**2] * (len(VIEWS) - layout.flat)]


BODY_SIZES = body_sizes(TRACKED)


def body_descriptor(track: Track) -> np.ndarray:
    """Return a track's blocks of `body_sizes`, end to end, for :func:`learn_balance` to scale."""
    world, layout = body_by_step(track), layout_of(track)
    blocks, windows = [pose_vector(world, layout)], even_windows(WINDOWS)
    for view in VIEWS[: len(VIEWS) - layout.flat]:
        pixels = [*map(np.flatnonzero, draw_figures(world, view, SIDE, track.skeleton))]
        histories = [listed_history(pixels, k(ALL_STEPS), (SIDE, SIDE)) for k in windows]
        blocks.append(np.sqrt(gradient_histograms(np.array(histories))).ravel())
    return np.concatenate(blocks, dtype=np.float32)
