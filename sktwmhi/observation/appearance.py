"""The extractors of what a window looks like, apart from its motion."""

import cv2
import numpy as np

from .._base.cache import Arrays
from ..body.frames import Extent
from ..body.tracking import window_sampling
from ..motion.near_body import joints_at
from ..motion.record import MAX_RATE, PIXELS, WORKING_SIDE
from ..tracks.skeleton import BONES, SIDES
from ..video.frames import thin
from ..video.source import FrameSource
from ..video.view import shrink
from .observation import Extractor, Observation

THUMBNAIL, FIRST = 32, 64  # pixels a side
SNAPSHOT = 240  # the longer side of the frame that is kept
GRAIN = 16  # tiles a side

_CLOTHED = [BONES[f"{side} {bone}"] for bone in ("upper arm", "thigh", "shin") for side in SIDES]


def _filmed(source: FrameSource, observation: Observation) -> tuple[list[np.ndarray], float]:
    """Return the frames in which motion is found, less those that are held, and their rate."""
    timing, frames = observation.timing, [frame for _, frame in source.stream(PIXELS)]
    kept, fps = thin(timing.times, timing.fps, MAX_RATE)
    early, late = (int(s / timing.times[-1] * (len(kept) - 1) + 1e-3) for s in timing.held)
    return [frames[index] for index in kept[early : len(kept) - late]], fps


def _thumbnails(source: FrameSource, observation: Observation) -> Arrays:
    def thumbnail(frame: np.ndarray) -> np.ndarray:
        # Averaging by a whole factor is much faster than by a fraction.
        frame = cv2.resize(frame, (8 * THUMBNAIL,) * 2) if frame.size > 128**2 else frame
        return cv2.resize(frame, (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA)

    frames, fps = _filmed(source, observation)
    return {"frames": np.array([thumbnail(frame) for frame in frames]), "fps": np.array(fps)}


def _grain(frames: list[np.ndarray]) -> np.ndarray:
    """Return the mean change between frames, and between neighbouring pixels, in each tile."""
    changes = []
    for t in np.linspace(1, len(frames) - 1, 6).astype(int):
        earlier, frame = shrink(np.array(frames[t - 1 : t + 1]), WORKING_SIDE)
        changes.append([cv2.absdiff(frame, earlier), cv2.absdiff(frame, cv2.blur(frame, (3, 3)))])
    means = np.array(changes, np.float32).mean(axis=0)
    return np.array(
        [cv2.resize(one, (GRAIN, GRAIN), interpolation=cv2.INTER_AREA) for one in means]
    )


def _colours(frame: np.ndarray, joints: np.ndarray) -> np.ndarray:
    """Return the RGB (8, 3) of the trunk, twice, and of each side's arm, thigh and shin."""
    trunk = joints[[*BONES["shoulders"], *BONES["hips"]]].mean(axis=0)
    spots = np.array([trunk, trunk, *joints[np.array(_CLOTHED)].mean(axis=1)], np.float32)
    return cv2.remap(frame, spots[None], None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)[0]


def _appearance(source: FrameSource, observation: Observation) -> Arrays:
    clip, timing, tracks = observation.clip, observation.timing, observation.athletes
    is_whole = clip.event is None and clip.before is None
    key = timing.times[-1] / 2 if is_whole else timing.times[-1] - clip.after
    frames, clothes = _filmed(source, observation)[0], np.zeros(1)
    if tracks:
        times, seen = tracks[0].times, []
        people = np.stack([joints_at(track, times, clip) for track in tracks], axis=1)
        coloured = source.stream(window_sampling(Extent.of(source)))
        for index, ((_, frame), everyone) in enumerate(zip(coloured, people, strict=True)):
            frame = cv2.flip(frame, 1) if clip.mirror else frame
            seen.append(
                [_colours(frame, one * frame.shape[1] / timing.size[0]) for one in everyone]
            )
            if index == abs(times - key).argmin():
                picture = frame
        colours = cv2.cvtColor(
            np.array(seen, np.float32).reshape(len(seen), -1, 3) / 255, cv2.COLOR_RGB2Lab
        )
        clothes = np.median(colours.reshape(len(seen), -1, 2, 3), axis=(0, 2)).ravel()
    else:
        _, grey = list(source.stream(PIXELS))[abs(timing.times - key).argmin()]
        picture = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
    return {
        "first": cv2.resize(frames[0], (FIRST, FIRST), interpolation=cv2.INTER_AREA),
        "grain": _grain(frames),
        "quantiser": np.array(source.quantiser()),
        "clothes": clothes,
        "picture": shrink(picture[None], SNAPSHOT)[0],
        "time": np.array(key),
    }


#: The filmed ``frames`` at 32 by 32 pixels, and their ``fps``.
THUMBNAILS = Extractor(_thumbnails, samplings=(PIXELS,))
#: The ``first`` frame, the ``grain``, the ``quantiser``, the athletes' ``clothes``, and an RGB
#: ``picture`` at one ``time``: the event, or else the window's end or a whole clip's middle.
APPEARANCE = Extractor(_appearance, samplings=(PIXELS,))
