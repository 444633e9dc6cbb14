"""All that the ensemble takes from each clip."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from .._base.cache import Arrays
from .._base.parallel import map_clips
from ..features.curves import joint_curves
from ..features.flicks import FLICKS
from ..features.moments import STEPS, Moments, filmed_moments, moments_of
from ..features.motion import descriptor_needs, descriptor_of
from ..features.pose import TRACKED, body_by_step, body_descriptor, pose_vector
from ..features.summary import Summary, summary_needs, summary_of
from ..motion.posture import is_tracked
from ..observation import BodyUse, Needs, Observation, map_observed, observe, with_athletes
from ..observation.athlete_mask import AthleteDifference
from ..observation.masks import Masker
from ..tracks.skeleton import Skeleton
from ..video.clip import Clip

CROWDED = 0.1  # share of the motion outside the crop, from which the whole picture is tried too
EVERY_MOMENT = np.ones(len(STEPS), bool)


class PixelFeatures(NamedTuple):
    """The moving pixels of one clip."""

    descriptor: np.ndarray
    moments: Moments
    elsewhere: np.ndarray  #: the share of the motion that lies outside the crop
    scene: Callable[[], np.ndarray]  #: the whole picture's descriptor, which few sets need
    filmed: np.ndarray = EVERY_MOMENT  #: (21,) the moments that the clip has


def _descriptors(observation: Observation) -> Arrays:
    return {"each": np.array([body_descriptor(track) for track in observation.athletes])}


class BodyFeatures(NamedTuple):
    """The one or two people of one clip. Their values are NaN at a moment that it lacks."""

    curves: np.ndarray  #: (n_people, 2, 21, J + 1, 3), the `joint_curves` of each
    poses: np.ndarray  #: (n_people, d) pose vectors; d is 0 unless the tracker gave the joints
    skeleton: Skeleton
    flicks: np.ndarray | None = None  #: (21, 12 * n_people, 9), for a tell in footage
    descriptors: np.ndarray | None = None  #: (n_people, d), if tracked whole and not for a tell
    recording: int = -1  #: a code that it shares with the clips whose usual pose is its own

    @classmethod
    def of(cls, observation: Observation, filmed: np.ndarray) -> "BodyFeatures":
        """Return those of an observation that has the `filmed` moments (21,)."""
        has = np.where(filmed, 1, np.nan).astype(np.float32)[:, None, None]
        curves = np.array([joint_curves(track) for track in observation.athletes]) * has
        measured = observation.measured.get(FLICKS.measure)
        flicks = measured and np.concatenate(list(measured["values"]), axis=1) * has
        # A pose vector helps to tell whole actions apart, and would show how much a clip lacks.
        tracks, descriptors = observation.athletes, None
        poses = np.zeros((len(curves), 0), np.float32)
        if is_tracked(tracks[0]) and filmed.all() and flicks is None:
            descriptors = observation.derive(_descriptors)["each"]
            poses = descriptors[:, : sum(TRACKED.sizes)]
        elif is_tracked(tracks[0]):
            poses = np.array([pose_vector(body_by_step(track)) for track in tracks]) * has.min()
        return cls(curves, poses, tracks[0].skeleton, flicks, descriptors)  # type: ignore[arg-type]

    def shifted(self, later: Callable[[np.ndarray], np.ndarray]) -> "BodyFeatures":
        """Return them at other times, given the function that shifts values (21, ...)."""
        curves = np.moveaxis(later(np.moveaxis(self.curves, 2, 0)), 0, 2)
        return self._replace(
            curves=curves, flicks=None if self.flicks is None else later(self.flicks)
        )


class ClipFeatures(NamedTuple):
    """One clip. It lacks `pixels` if it is a track, or if there is a body and the camera moves."""

    summary: Summary
    pixels: PixelFeatures | None
    body: Any  #: `BodyFeatures`, those of a version 2 model, or None


def feature_needs(mask: Masker | None) -> Needs:
    """Return what the features are made from, besides any athletes. Only a tell has flicks."""
    needs = summary_needs(mask)._replace(headings=True, draws=False)
    return needs.adding(FLICKS) if isinstance(mask, AthleteDifference) else needs


def _scene(clip: Clip, mask: Masker | None) -> np.ndarray:
    return descriptor_of(observe(clip, descriptor_needs(mask)), mask, cropped=False)


def features_of(
    observation: Observation, mask: Masker | None = None, kind: Any = BodyFeatures
) -> ClipFeatures:
    """Return one clip's features: of its pixels, and of any athletes in the `kind` given."""
    summary = summary_of(observation, mask)
    filmed = filmed_moments(summary)
    body = kind.of(observation, filmed) if observation.athletes else None
    if body and not summary.is_steady:
        return ClipFeatures(summary, None, body)
    # Beside a body, the pixels are only scanned, for what the joints can't show.
    descriptor = np.zeros(0) if isinstance(body, BodyFeatures) else descriptor_of(observation, mask)
    moments = moments_of(observation, mask)
    scene = cache(partial(_scene, observation.clip, mask))
    pixels = PixelFeatures(descriptor, moments, summary.elsewhere, scene, filmed)
    return ClipFeatures(summary, pixels, body)


def in_recordings(features: Sequence[ClipFeatures], codes: Any) -> list[ClipFeatures]:
    """Return the features with a code (n,) for each one's recording, or with -1 for none."""
    return [
        one._replace(body=one.body._replace(recording=code))
        if isinstance(one.body, BodyFeatures)
        else one
        for one, code in zip(features, np.broadcast_to(codes, len(features)), strict=True)
    ]


def is_crowded(features: Sequence[PixelFeatures]) -> bool:
    """Tell whether others move so much that the crop may be on the wrong one."""
    return bool(np.mean([one.elsewhere for one in features]) >= CROWDED)


def read_features(
    clips: Sequence[Clip],
    mask: Masker | None,
    body: BodyUse,
    n_jobs: int | None,
    kind: Any = BodyFeatures,
) -> list[ClipFeatures]:
    """Return each clip's features."""
    read, needs = partial(features_of, mask=mask, kind=kind), feature_needs(mask)
    features = map_observed(read, clips, with_athletes(body, needs), n_jobs, "Reading clips")
    if (pixels := [one.pixels for one in features if one.pixels]) and is_crowded(pixels):
        map_clips(lambda one: one.scene(), pixels, n_jobs, "Reading scenes")
    return features
