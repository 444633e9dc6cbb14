"""What a map's page shows of one clip: strips of pictures that are in step with any other's."""

import base64
import io
from functools import partial
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image

from ..._base.cache import Arrays, as_arrays, from_arrays
from ...forms.difference import phases_of, square_of
from ...forms.postures import Postures
from ...motion.figures import draw_figures, in_view
from ...motion.posture import resample
from ...motion.record import WORKING_SIDE, Motion
from ...observation import BodyUse, Observation, observe, with_athletes
from ...observation.masks import motion_of, needs_of
from ...templates.formulas import listed_history
from ...video import Clip, iter_frames
from ...video.joints import PAPER
from ..page import image_uri

COLUMNS = 8  # of a strip
FLOOR = 0.85  # metres below where a figure's hips are usually drawn


class Detail(NamedTuple):
    """How finely a clip is shown. Sides are in pixels."""

    n_steps: int
    template_side: int
    side: int  #: of the footage, which 0 leaves out
    room: int  #: the footage is made smaller until it takes no more bytes of the page than this


# Without footage there are few, coarse templates, which show a motion and not a face.
ANONYMOUS = Detail(8, 64, 0, 0)
# By the most clips that a page shows so. Up to 600 take under 25 MB, whatever the footage.
_DETAILS = {
    60: Detail(48, 96, 240, 300_000),
    200: Detail(24, 96, 160, 80_000),
    600: Detail(16, 64, 128, 24_000),
}
_LEAST = Detail(8, 64, 96, 8_000)


def detail_for(n_clips: int, anonymous: bool) -> Detail:
    """Return how finely a page shows each of so many clips."""
    fitting = (detail for most, detail in _DETAILS.items() if n_clips <= most)
    return ANONYMOUS if anonymous else next(fitting, _LEAST)


def _crop(picture: np.ndarray, square: np.ndarray, side: int, fill: Any = 0) -> np.ndarray:
    """Return the square (left, top, side) of a picture, filled beyond the edge, at a new size."""
    left, top, size = np.rint(square).clip((-np.inf, -np.inf, 1)).astype(int)
    how, shift = Image.Transform.AFFINE, (1, 0, left, 0, 1, top)
    inside = np.asarray(
        Image.fromarray(picture).transform((size, size), how, shift, fillcolor=fill)
    )
    method = cv2.INTER_AREA if size > side else cv2.INTER_LINEAR
    return cv2.resize(inside, (side, side), interpolation=method)


def _strip(pictures: list[np.ndarray], quality: int, kind: str = "jpeg") -> str:
    rows = [np.hstack(pictures[i : i + COLUMNS]) for i in range(0, len(pictures), COLUMNS)]
    return image_uri(np.vstack(rows), quality, kind)


def _resized(picture: np.ndarray, side: int) -> np.ndarray:
    return cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)


def _strip_within(pictures: list[np.ndarray], room: int) -> str:
    side = len(pictures[0])
    while len(strip := _strip([_resized(one, side) for one in pictures], 60, "webp")) > room:
        side = int(0.97 * side * (room / len(strip)) ** 0.6)
    return strip


def _pixel_templates(
    motion: Motion, steps: np.ndarray, trail: float, side: int
) -> list[np.ndarray]:
    """Return a motion history image at each frame of `steps`, which fades over `trail` phases."""
    phases, square = phases_of(motion), np.array(square_of(motion))
    pixels, templates = np.split(motion.pixel, motion.offsets[1:-1]), []
    for step in steps:
        recent = slice(np.searchsorted(phases, phases[step] - trail), step + 1)
        weights = 1 - (phases[step] - phases[recent]) / trail
        history = listed_history(pixels[recent], weights, motion.shape)
        templates.append(_crop((255 * history).astype(np.uint8), square, side))
    return templates


def _standing(postures: Postures) -> np.ndarray:
    """Return the bodies with their lowest joint on one floor, from which heights are told."""
    if not postures.skeleton.joints("ankle"):
        return postures.worlds
    lowest = postures.worlds[..., 1].max(axis=2)[..., None, None]
    return postures.worlds + (FLOOR - lowest) * [0, 1, 0]


def _body_templates(
    postures: Postures, view: str, steps: np.ndarray, trail: float, side: int
) -> list[np.ndarray]:
    """Return the same of the body, drawn from the front or the side. Two people share a picture."""
    ages, templates = np.linspace(0, 1, 2 + int(20 * trail), endpoint=False), []
    standing = _standing(postures)
    for phase in postures.phases[steps]:
        worlds = (resample(postures.phases, w, phase - trail * ages) for w in standing)
        figures = np.dstack([draw_figures(w, view, side, postures.skeleton) for w in worlds])
        history = listed_history([*map(np.flatnonzero, figures)], 1 - ages, figures.shape[1:])
        width = history.shape[1]
        square = np.array([0, (side - width) / 2, width])
        templates.append(_crop((255 * history).astype(np.uint8), square, side))
    return templates


def _parts_in_templates(postures: Postures, view: str, steps: np.ndarray) -> np.ndarray:
    """Return each part's across and down, (n_steps, P, N, 2), in the `_body_templates`."""
    skeleton, worlds = postures.skeleton, _standing(postures)[:, steps]
    places = np.stack([skeleton.part_means @ in_view(w, view, skeleton) for w in worlds], axis=1)
    n_people = len(postures.worlds)
    corners = [[[person, (n_people - 1) / 2]] for person in range(n_people)]
    return (places + corners) / n_people


def _footage(
    observation: Observation, squares: np.ndarray, times: np.ndarray, side: int
) -> list[np.ndarray]:
    """Return a square, in displayed pixels, of each of the frames at `times`, which rise."""
    clip, longer = observation.clip, max(observation.timing.size)
    max_side = round(2 * max(WORKING_SIDE, side * longer / np.median(squares[:, 2])))
    pictures: list[np.ndarray] = []
    first = None
    for time, frame in iter_frames(clip, color=True, max_side=max_side):
        first = time if first is None else first
        due = squares[len(pictures) : np.sum(times <= time - first + 1e-4)]
        due = due * max(frame.shape[:2]) / longer
        pictures += [_crop(frame, square, side, PAPER if clip.is_track else 0) for square in due]
        if len(pictures) == len(times):
            break
    return pictures + pictures[-1:] * (len(times) - len(pictures))


def _percentages(places: np.ndarray) -> list[Any]:
    return np.rint(100 * places).astype(int).reshape(len(places), -1, 2).tolist()


def media_of(clip: Clip, body: BodyUse, view: str | None, detail: Detail) -> dict[str, Any]:
    """Return a clip's `times`, `thumbnail`, `templates` and, unless anonymous, `footage`.

    With a `view`, the templates show the tracked athletes from there, and `parts` says
    where each part of them lies at each step of either strip.
    """
    observation = observe(clip, with_athletes(body) if view else needs_of(None))
    return from_arrays(observation.derive(_media, view, detail))


def without_footage(media: dict[str, Any]) -> dict[str, Any]:
    """Return a clip's media with no more in them than `ANONYMOUS` ones have."""
    if not media["footage"]:
        return media
    strip = np.asarray(Image.open(io.BytesIO(base64.b64decode(media["templates"].split(",")[1]))))
    side, n_steps = strip.shape[1] // COLUMNS, len(media["times"])
    every = strip.reshape(-1, side, COLUMNS, side).swapaxes(1, 2).reshape(-1, side, side)
    steps = np.linspace(0, n_steps, ANONYMOUS.n_steps + 1).astype(int)[1:] - 1
    few = [_resized(every[step], ANONYMOUS.template_side) for step in steps]
    whole = np.max([(1 + n) / len(few) * one for n, one in enumerate(few)], axis=0).astype(np.uint8)
    kept: dict[str, Any] = {"footage": None, "times": [media["times"][step] for step in steps]}
    if "parts" in media:
        kept["parts"] = {"templates": [media["parts"]["templates"][step] for step in steps]}
    return kept | {"templates": _strip(few, 50), "thumbnail": image_uri(whole, 70)}


def _media(observation: Observation, view: str | None, detail: Detail) -> Arrays:
    n_steps, anonymous = detail.n_steps, not detail.side
    wanted = np.linspace(1 / n_steps if anonymous else 0.002, 0.998, n_steps)
    media: dict[str, Any] = {"footage": None}
    if view:
        postures = Postures.of(observation)
        steps = postures.frames_at(wanted)
        times, squares = postures.times[steps], postures.squares[steps]
        draw = partial(_body_templates, postures, view)
        media["parts"] = {"templates": _percentages(_parts_in_templates(postures, view, steps))}
        if not anonymous:
            media["parts"]["footage"] = _percentages(postures.in_square(steps))
    else:
        motion = motion_of(observation, None)
        steps = np.searchsorted(phases_of(motion), wanted)
        times = motion.times[steps]
        squares = np.tile(square_of(motion) / motion.scale, (n_steps, 1))
        if observation.clip.is_track:  # whose masks follow the body, unlike its pictures
            squares[:] = 0, 0, max(observation.timing.size)
        draw = partial(_pixel_templates, motion)
    if anonymous:
        templates = draw(steps, 1.5 / n_steps, detail.template_side)
        thumbnail = draw(steps[-1:], 1.2, detail.template_side)[0]
    else:
        templates = draw(steps, 2 / n_steps, detail.template_side)
        footage = _footage(observation, squares, times, detail.side)
        thumbnail = _resized(footage[n_steps // 2], round(7 / 6 * detail.template_side))
        media["footage"] = _strip_within(footage, detail.room)
    media["times"] = times.round(2).tolist()
    media |= {"templates": _strip(templates, 50), "thumbnail": image_uri(thumbnail, 70)}
    return as_arrays(media)
