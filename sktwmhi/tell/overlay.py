"""The classes drawn over each other, step by step."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..features.pose import body_by_step
from ..motion.posture import ENDS, facing, turn
from ..motion.record import ALL_STEPS
from ..observation.masks import motion_of
from ..tracks.skeleton import joints
from .cue import NAMES, OWN_JOINTS
from .pictures import FILM_SIDE, film_of, observation_of
from .result import Tell

#: Okabe and Ito's blue, vermilion, green and purple, as RGB.
COLOURS = np.array([(0, 114, 178), (213, 94, 0), (0, 158, 115), (204, 121, 167)])
SUBPIXEL = 4  # bits
AVERAGED = 30  # clips in a mean figure, at most
HEAD, ROOM = 0.09, 0.16  # metres: the head's radius, and the space around each view


def _side_by_side(views: np.ndarray) -> tuple[np.ndarray, float]:
    """Return two views (..., 2, 33, 2) in pixels, as large as fits, and the pixels to a metre."""
    points = np.moveaxis(views, -3, 0).reshape(2, -1, 2)
    middles, sizes = (points.min(axis=1) + points.max(axis=1)) / 2, np.ptp(points, axis=1)
    widths, height = (sizes + 2 * ROOM).T
    scale = FILM_SIDE * min(2 / widths.sum(), 1 / height.max())
    across = 2 * FILM_SIDE * (widths.cumsum() - widths / 2) / widths.sum()
    centres = np.c_[across, [FILM_SIDE / 2] * 2]
    return (views - middles[:, None]) * scale + centres[:, None], float(scale)


def _figures(tell: Tell, labels: Sequence[int]) -> list[np.ndarray]:
    """Return, for each step, the classes' mean bodies from the front and from the side."""
    person, means = tell.cue.person if tell.cue else 0, []
    for label in labels:
        members = np.flatnonzero(tell.labels == label)
        members = members[:: -(-len(members) // AVERAGED)]
        tracks = [observation_of(tell, index).athletes[person] for index in members.tolist()]
        means.append(np.mean([turn(w := body_by_step(t), facing(w)) for t in tracks], axis=0))
    bodies = np.array(means) * (1, -1, 1)
    views, scale = _side_by_side(np.stack([bodies[..., :2], bodies[..., :0:-1]], axis=2))
    points = np.rint(views * 2**SUBPIXEL).astype(np.int32)  # class, step, view, joint, x and y
    named = tell.found and tell.cue and tell.cue.part and OWN_JOINTS[NAMES.index(tell.cue.part)]
    spots = [(joints("ear"), round(HEAD * scale) << SUBPIXEL, 2)]
    spots += [(named, 7 << SUBPIXEL, cv2.FILLED)] if named else []
    pictures = [np.full((FILM_SIDE, 2 * FILM_SIDE, 3), 250, np.uint8) for _ in ALL_STEPS]
    for own, colour in zip(points, COLOURS.tolist(), strict=False):
        for picture, pair in zip(pictures, own, strict=True):
            for view in pair:
                cv2.polylines(picture, list(view[ENDS]), False, colour, 3, cv2.LINE_AA, SUBPIXEL)
                for marked, radius, width in spots:
                    centre = view[marked].mean(axis=0).astype(int).tolist()
                    cv2.circle(picture, centre, radius, colour, width, cv2.LINE_AA, SUBPIXEL)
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
