"""The pictures that show a tell: films of typical clips, the heat map and mean templates."""

from dataclasses import dataclass

import cv2
import numpy as np

from .._base.cache import Arrays
from ..features.summary import athlete_box
from ..motion.posture import mended
from ..motion.record import LAST_STEP
from ..observation import Extractor, FrameSource, Needs, Observation, observe, with_athletes
from ..observation.masks import BodyMask, motion_of, needs_of
from ..templates import TemplateBank
from ..video.frames import Sampling
from ..video.view import shrink
from .result import Tell

FILM_SIDE = 400  # pixels along the longer side of a film, at most
ROOM = 1.25  # a film shows this many times the box of the motion, since a body has still parts too
TEMPLATE_SIDE = 160
AVERAGED, FEWEST_AVERAGED = 48, 4  # clips in all mean templates together, and in each

Part = tuple[float, float, float, float]  # left, top, right and bottom, as shares of the picture


@dataclass(frozen=True)
class Film:
    """The part of a clip around the athlete, in colour, with at most one frame to a step."""

    jpegs: list[bytes]
    frame_at: list[int]  #: for each step from 0 to 40, an index in `jpegs`
    part: Part

    def picture(self, step: float) -> np.ndarray:
        """Return the RGB frame nearest to a step."""
        jpeg = self.jpegs[self.frame_at[round(step)]]
        return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)


def _cut(picture: np.ndarray, part: Part) -> np.ndarray:
    left, top, right, bottom = np.rint(np.tile(picture.shape[1::-1], 2) * part).astype(int)
    return picture[top : max(bottom, top + 1), left : max(right, left + 1)]


def observation_of(tell: Tell, index: int) -> Observation:
    """Return one of the tell's clips with its athletes, or else with its moving pixels."""
    body, mask = tell.classifier.body_, tell.classifier.mask
    return observe(tell.clips[index], with_athletes(body) if body else needs_of(mask))


def _film(source: FrameSource, _: Observation, sampling: Sampling, part: Part) -> Arrays:
    video = source.read(sampling)
    wanted = np.linspace(0, video.times[-1], LAST_STEP + 1)
    nearest = np.abs(video.times - wanted[:, None]).argmin(axis=1)
    used, frame_at = np.unique(nearest, return_inverse=True)
    jpegs = []
    for index in used:
        (picture,) = shrink(_cut(video.frames[index], part)[None], FILM_SIDE)
        blue_first = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
        jpegs.append(cv2.imencode(".jpg", blue_first, [cv2.IMWRITE_JPEG_QUALITY, 70])[1].ravel())
    ends = np.cumsum([len(jpeg) for jpeg in jpegs])
    return {"bytes": np.concatenate(jpegs), "ends": ends, "frame_at": frame_at}


def film_of(tell: Tell, index: int) -> Film:
    """Return the film of one of the tell's clips. It is decoded only if the cache lacks it."""
    seen = observation_of(tell, index)
    clip, timing, size = seen.clip, seen.timing, np.array(seen.timing.size)
    corner, extent = athlete_box(seen, tell.classifier.mask).reshape(2, 2)
    span = np.minimum(max(ROOM * extent.max(), 0.4 * size.min()), size)
    low = np.clip(corner + (extent - span) / 2, 0, size - span) / size
    high = low + span / size
    part = tuple(np.r_[low, high].clip(0, 1).round(3).tolist())
    max_side = round(min(1.5 * FILM_SIDE * size.max() / span.max(), 4 * FILM_SIDE))
    sampling = Sampling(True, max_side, stride=-(-(len(timing.times) - 1) // (2 * LAST_STEP)))
    film = Extractor(_film, (sampling, part), (sampling,))
    stored = observe(clip, Needs().adding(film))[film]
    jpegs = [piece.tobytes() for piece in np.split(stored["bytes"], stored["ends"][:-1])]
    return Film(jpegs, stored["frame_at"].tolist(), part)


def heat_picture(tell: Tell) -> tuple[np.ndarray, np.ndarray] | None:
    """Return a frame (H, W, 3) at the peak and the heat (H, W) over it, or None without a peak."""
    if tell.heatmap is None or tell.peak is None:
        return None
    film = film_of(tell, tell.typical[0])
    frame = film.picture(tell.peak)
    heat = _cut(tell.heatmap.astype(np.float32), film.part)
    return frame, cv2.resize(heat, frame.shape[1::-1])


def n_averaged(tell: Tell) -> int:
    """Return how many clips of a class, at most, go into its mean template."""
    return max(FEWEST_AVERAGED, AVERAGED // len(tell.classes))


def is_lying(tell: Tell) -> bool:
    """Tell whether the tracked body is more level than upright, and so best seen from the side."""
    track = observation_of(tell, tell.typical[0]).athletes[0]
    world, ends = mended(track).world, [track.skeleton.joints(name) for name in ("shoulder", "hip")]
    if not all(ends):
        return False
    trunk = np.abs(world[:, ends[0]].mean(axis=1) - world[:, ends[1]].mean(axis=1))
    return bool(np.median(trunk[:, 1] - 0.5 * np.linalg.norm(trunk, axis=1)) < 0)


def mean_templates(tell: Tell, n_jobs: int | None = None) -> np.ndarray:
    """Return each class's mean MHI and TW-MHI, shape (n_classes, 2, H, W), from 0 to 1.

    All clips share one crop, or are turned one way where there is a body, which keeps the
    means sharp. A large class is sampled evenly.
    """
    clips, mask = tell.clips, tell.classifier.mask
    if body := tell.classifier.body_:
        clips = [body.following(clip)[0] for clip in clips]
        mask = BodyMask(view="side" if is_lying(tell) else "front")
    samples = []
    for label in range(len(tell.classes)):
        members = np.flatnonzero(tell.labels == label)
        places = np.linspace(0, len(members) - 1, min(len(members), n_averaged(tell)))
        samples.append(members[places.round().astype(int)])
    # A TW-MHI whose importance rises evenly is the MHI, so one pass over the masks gives both.
    importances = [np.linspace(0, 1, LAST_STEP + 1), tell.importance]
    bank = TemplateBank(importances, size=TEMPLATE_SIDE, mask=mask, crop="shared", n_jobs=n_jobs)
    templates = bank.fit_transform([clips[index] for index in np.concatenate(samples)])
    ends = np.cumsum([len(sample) for sample in samples])
    means = np.array([part.mean(axis=0) for part in np.split(templates, ends[:-1])])
    # A template stretches a wide crop to a square, in which nobody would know a body.
    clip = clips[tell.typical[0]]
    motion = motion_of(observe(clip, needs_of(bank.mask)), bank.mask)
    width, height = motion.shape[::-1] * (1 if clip.roi else bank.box_[2:])
    size = (TEMPLATE_SIDE, max(1, round(TEMPLATE_SIDE * min(height / width, 1))))
    return np.array([[cv2.resize(mean, size) for mean in pair] for pair in means])
