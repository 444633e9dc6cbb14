"""The classes drawn over each other, step by step."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..features.curves import seen_mean
from ..features.pose import body_by_step
from ..motion.figures import HEAD, SPAN, in_view
from ..motion.record import ALL_STEPS
from ..observation.masks import motion_of
from ..video.figure import draw_figure
from .cue import points_of
from .pictures import FILM_SIDE, film_of, observation_of
from .result import Tell

#: Okabe and Ito's blue, vermilion, green and purple, as RGB.
COLOURS = np.array([(0, 114, 178), (213, 94, 0), (0, 158, 115), (204, 121, 167)])
AVERAGED = 30  # clips in a mean figure, at most
ROOM = 0.16  # metres around each view


def _side_by_side(views: np.ndarray) -> tuple[np.ndarray, float]:
    """Return views (v, ..., 2) in pixels, as large as fits, and the pixels to a metre."""
    points = views.reshape(len(views), -1, 2)
    low, high = np.nanmin(points, axis=1), np.nanmax(points, axis=1)
    widths, height = (high - low + 2 * ROOM).T
    scale = FILM_SIDE * min(2 / widths.sum(), 1 / height.max())
    across = 2 * FILM_SIDE * (widths.cumsum() - widths / 2) / widths.sum()
    shifts = np.c_[across, [FILM_SIDE / 2] * len(views)] - scale * (low + high) / 2
    return (points * scale + shifts[:, None]).reshape(views.shape), float(scale)


def _figures(tell: Tell, labels: Sequence[int]) -> list[np.ndarray]:
    """Return, for each step, the classes' mean bodies from the front and the side, or as filmed."""
    person, means = tell.cue.person if tell.cue else 0, []
    for label in labels:
        members, bodies = np.flatnonzero(tell.labels == label), []
        for index in members[:: -(-len(members) // AVERAGED)].tolist():
            track = observation_of(tell, index).athletes[person]
            world, skeleton = body_by_step(track), track.skeleton
            views = ("front", "side")[: 1 + world[..., 2].any()]
            world[:, np.isnan(track.joints[..., 0]).all(axis=0)] = np.nan
            bodies.append([SPAN * in_view(world, view, skeleton) for view in views])
        means.append(seen_mean(np.array(bodies), 0)[0])
    points, scale = _side_by_side(np.stack(means, axis=2))  # view, step, class, joint, x and y
    named = tell.found and tell.cue and tell.cue.part and points_of(skeleton)[tell.cue.part].joints
    pictures = [np.full((FILM_SIDE, 2 * FILM_SIDE, 3), 250, np.uint8) for _ in ALL_STEPS]
    for view in points:
        for picture, poses in zip(pictures, view, strict=True):
            for pose, ink in zip(poses, COLOURS.tolist(), strict=False):
                draw_figure(picture, pose, skeleton, [ink] * 3, 2, HEAD * scale / 3, 2, cv2.LINE_AA)
                if named and np.isfinite(spot := pose[named].mean(axis=0)).all():
                    cv2.circle(picture, np.rint(spot).astype(int).tolist(), 8, ink, 2, cv2.LINE_AA)
    return pictures


def _edges(tell: Tell, labels: Sequence[int]) -> list[np.ndarray]:
    """Return, for each step, what moves in each typical clip, lined up over the first one."""
    clips = [tell.typical[label] for label in labels]
    film, layers = film_of(tell, clips[0]), []
    height, width = film.picture(0).shape[:2]
    for number, index in enumerate(clips):
        motion = motion_of(observation_of(tell, index), tell.classifier.mask)
        middle = (np.mean(np.divmod(motion.pixel, motion.shape[1]), axis=1) / motion.shape)[::-1]
        if not number:
            anchor = middle
        corner, far = np.reshape(film.part, (2, 2)) + middle - anchor
        scale = (width, height) / (far - corner)
        to_film = np.c_[np.diag(scale / motion.shape[::-1]), -corner * scale]
        nearest = np.abs(motion.steps - ALL_STEPS[:, None]).argmin(axis=1)
        moved = map(np.float32, motion.masks[nearest])
        layers.append([cv2.warpAffine(one, to_film, (width, height)) for one in moved])
    pictures = []
    for step, masks in enumerate(zip(*layers, strict=True)):
        picture = 190 + 0.25 * cv2.cvtColor(film.picture(step), cv2.COLOR_RGB2GRAY)[..., None]
        for mask, colour in zip(masks, COLOURS, strict=False):  # inks multiply, so both show
            picture = picture * (1 - 0.85 * mask[..., None] * (1 - colour / 255))
        pictures.append(picture.astype(np.uint8))
    return pictures


def overlay_of(tell: Tell, labels: Sequence[int]) -> list[np.ndarray]:
    """Return an RGB picture for each step of up to four classes, each in one of the `COLOURS`."""
    return (_figures if tell.classifier.body_ else _edges)(tell, labels)
