"""The member of the ensemble that sees the joints.

A kernel on the whole body's curves finds a difference that is slow and spread over many joints. A
scan of each part at each moment finds a brief one. Their marginal likelihoods weight the two.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, Self

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import svd_flip

from ..features.curves import seen_mean
from ..tracks.skeleton import Skeleton
from .actions import fit_actions
from .inputs import BodyFeatures
from .kernel import Kernels, distances
from .measures import Usual, measures_of
from .outcome import Outcome
from .procrustes import seen_median, superimpose, usual_places
from .ridge import Weights, take
from .scan import (
    FEWEST_TO_SCAN,
    Cells,
    PartScan,
    PartStack,
    handicapped,
    over_spans,
    scan_share_of,
    share_of,
)

WIDTH = 9  # values in a cell
STILL = 0.01  # metres, or metres a second; a part that varies less is the tracker's noise
LEAN = 0.1  # of a recording's mean score, more than this is its camera's and not its classes'
FEWEST_FOR_A_POSE = 5  # clips of one recording, from which its usual pose is taken


def _part_values(curves: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """Return the values (n, 21, p, 9) of each person's parts and then travel, given their curves.

    Those are a part's place and velocity, its speed, its distance from the body's middle, and how
    far its joints lie apart, as in a hand that opens.
    """
    cells = []
    for own in [*skeleton.parts.values(), [-1]]:
        joints = curves[..., list(own), :]
        place, velocity = np.moveaxis(middle := seen_mean(joints, -2), 2, 0)
        apart = np.sqrt(3 * seen_mean(np.square(joints - middle)[:, :, 0], (-2, -1)))
        lengths = (np.linalg.norm(one, axis=-1, keepdims=True) for one in (velocity, place))
        cells.append(np.concatenate([place, velocity, *lengths, apart], axis=-1))
    return np.concatenate(list(np.concatenate(cells, axis=-2).swapaxes(0, 1)), axis=-2)


@dataclass(frozen=True, eq=False)
class PartScaling:
    """What makes the scan's cells: the parts', any flicks', and last one of the whole pose."""

    mean: np.ndarray  #: (21, p - 1, 9)
    scale: np.ndarray  #: the same shape
    pose: np.ndarray  #: (21, 1, d) the mean one
    axes: np.ndarray  #: (21, d, 9) the pose's principal components at each moment

    @classmethod
    def fit(cls, parts: np.ndarray, poses: np.ndarray) -> Self:
        """Learn from the parts' values (n, 21, p - 1, 9), and the poses (21, n, d)."""
        mean = seen_mean(parts, 0)
        scale = np.nan_to_num(np.sqrt(seen_mean(np.square(parts - mean), 0))) + np.float32(STILL)
        axes = np.zeros((len(poses), poses.shape[2], WIDTH), np.float32)
        middle = seen_mean(poses, 1)
        for own, pose in zip(axes, np.nan_to_num(poses - middle), strict=True):
            vectors = np.linalg.eigh(pose.T @ pose)[1][:, ::-1][:, : min(WIDTH, len(pose) - 1)]
            own[:, : vectors.shape[1]] = svd_flip(vectors, None)[0]
        return cls(mean[0], scale[0], middle, axes)

    def values(self, parts: np.ndarray, poses: np.ndarray, recordings: np.ndarray) -> np.ndarray:
        """Return all cells, (n, 21, p, 9), less the mean of any recording (n,).

        What a clip lacks is 0, which favours no class.
        """
        pose = (np.nan_to_num(poses - self.pose) @ self.axes).swapaxes(0, 1)[:, :, None]
        scaled = np.concatenate([np.nan_to_num((parts - self.mean) / self.scale), pose], axis=2)
        for code in np.unique(recordings[recordings >= 0]):
            scaled[recordings == code] -= scaled[recordings == code].mean(axis=0)
        return scaled


def _views(usual: Usual, measures: np.ndarray, recordings: np.ndarray) -> list[np.ndarray]:
    """Return the rows as filmed and, if any clip has a recording (n,), from its usual pose."""
    views = [usual.rows(measures)]
    for code in np.unique(recordings[recordings >= 0]):
        views, own = views if views[1:] else [*views, views[0].copy()], recordings == code
        views[1][own] = usual.rows(measures[own], seen_median(measures[own]))
    return views


def _widened(poses: np.ndarray, width: int) -> np.ndarray:
    """Return pose vectors (..., d) at the width of a set's, which is NaN for a track without."""
    if poses.shape[-1] == width:
        return poses
    return np.full((*poses.shape[:-1], width), np.nan, np.float32)


class Bodies:
    """The bodies of some clips, laid over the `usual` places (n_people, 21, J + 1, 3)."""

    def __init__(self, features: Sequence[BodyFeatures], usual: np.ndarray | None = None) -> None:
        curves, self.skeleton = np.array([one.curves for one in features]), features[0].skeleton
        self.features, self.usual = features, usual_places(curves) if usual is None else usual
        self.curves = superimpose(curves, self.usual)
        width = max(one.poses.shape[1] for one in features)
        self.poses = np.array([_widened(one.poses, width) for one in features])
        codes = np.array([one.recording for one in features])
        #: Each clip's recording, or -1 if too few of its clips are here to show a usual pose.
        self.recordings = np.where(np.bincount(codes + 1)[codes + 1] < FEWEST_FOR_A_POSE, -1, codes)

    @cached_property
    def scanned(self) -> tuple[np.ndarray, np.ndarray]:
        """What `PartScaling` takes."""
        parts = _part_values(self.curves, self.skeleton)
        if all(one.flicks is not None for one in self.features):
            parts = np.concatenate([parts, np.array([one.flicks for one in self.features])], axis=2)
        # Here the joints keep their real sizes, so the pose's cell sees what an onlooker would.
        poses = np.moveaxis(self.curves[:, :, 0, :, :-1], 2, 0)
        return parts, poses.reshape(*poses.shape[:2], -1)


class BodyDesign(Bodies):
    """All that is learned from the bodies of clips before their labels are seen."""

    is_body = True

    def __init__(self, features: Sequence[BodyFeatures], sample_weight: Weights = None) -> None:
        super().__init__(features)
        self.clips = np.arange(len(features))
        self.sample_weight = take(sample_weight, self.clips)
        measures = measures_of(self.curves[:, :, 0], self.poses, self.skeleton)
        self.scale = Usual.fit(measures, self.usual[0, 0].size, bool(self.poses.size))
        self.views = _views(self.scale, measures, self.recordings)
        self.rows = self.views[0]
        self.kernels = [Kernels.of(distances(v), self.sample_weight) for v in self.views]

    @cached_property
    def scaling(self) -> PartScaling:
        """What makes the scan's cells."""
        return PartScaling.fit(*self.scanned)

    @cached_property
    def stacks(self) -> list[PartStack]:
        """The clips at each moment, divided into cells."""
        values = self.scaling.values(*self.scanned, self.recordings)
        # In advance, the whole pose is as likely to tell as all of its parts together.
        prior = np.log([*[1] * (n_parts := values.shape[2] - 1), n_parts])
        return [PartStack(one, prior) for one in (values - values.mean(axis=0)).swapaxes(0, 1)]

    def flicks(self, moments: list[int]) -> np.ndarray:
        """Return those of some moments, (n, len(moments), p, 9), with 0 where a clip lacks one."""
        return np.nan_to_num(np.array([one.flicks for one in self.features])[:, moments])

    def kernels_until(self, view: int = -1) -> Iterator[Kernels]:
        """Yield the kernels of one of the `views` up to each moment."""
        so_far = accumulate(map(distances, self.scale.moments(self.views[view])))
        return (Kernels.of(squares, self.sample_weight) for squares in so_far)


def _blend(scores: Sequence[np.ndarray], bodies: Bodies) -> np.ndarray:
    """Return the mean of the views' scores (..., n, C), or the first's for a clip on its own.

    A recording's usual pose holds its camera, but also its mix of classes, so neither view is best.
    """
    result = scores[0].copy()
    for code in np.unique(bodies.recordings[bodies.recordings >= 0]) if scores[1:] else ():
        own = np.mean(scores, axis=0)[..., bodies.recordings == code, :]
        lean = own.mean(axis=-2, keepdims=True)
        result[..., bodies.recordings == code, :] = own - lean + lean.clip(-LEAN, LEAN)
    return result


@dataclass(frozen=True, eq=False)
class BodyMember:
    """The fitted model of the joints in an :class:`Ensemble`.

    Attributes
    ----------
    usual : ndarray of shape (n_people, 21, J + 1, 3)
        The median place of each joint at each moment.
    names : tuple of J str
    places, poses, recordings : ndarray
        The training clips, which a new one is compared with.
    scale : object
        How much each of their measures counts.
    kernels : list
        Their weights as filmed and, if recordings were given, from each one's usual pose.
    scaling, scan : object or None
        The scan's cells, and a linear filter for each moment, if they were fitted.
    scan_share : float
        The scan's share of the scores.
    actions : Member or None
        A linear model of the whole action. It takes tracked clips that lack no moment, and is
        not fitted for a tell.
    actions_share : float
        Its share of what the scan leaves to it and the kernels.
    """

    usual: np.ndarray
    names: tuple[str, ...]
    places: np.ndarray
    poses: np.ndarray
    recordings: np.ndarray
    scale: Any
    kernels: list[Any]
    scaling: Any
    scan: Any
    scan_share: float
    actions: Any
    actions_share: float

    @classmethod
    def fit(
        cls, design: BodyDesign, values: np.ndarray, outcome: Outcome, always_scan: bool
    ) -> tuple[Self, Cells | None, float]:
        """Fit to the design's values. Also return the cells, and the member's log Bayes factor."""
        targets, freedom = outcome.targets(values), outcome.freedom
        duals, factors = zip(*(one.fit(targets, freedom) for one in design.kernels), strict=True)
        needs_scan = len(values) >= FEWEST_TO_SCAN * (freedom + 1)
        scaling, scan, cells, share, evidence = None, None, None, 0.0, handicapped(np.max(factors))
        if needs_scan or always_scan:
            cells = Cells.fit(design.stacks, targets, freedom, design.sample_weight)
            scaling, scan = design.scaling, PartScan.of(design.stacks, cells)
        if cells and needs_scan:
            share = float(scan_share_of(cells.log_bayes_factor[-1], np.max(factors), freedom))
            evidence = np.maximum(evidence, cells.log_bayes_factor[-1])
        actions, rival = None, -np.inf
        if not always_scan and all(one.descriptors is not None for one in design.features):
            actions, rival = fit_actions(design.features, targets, freedom, design.sample_weight)
        actions_share = float(share_of(rival, np.max(factors), freedom))
        clips = design.curves[:, :, 0].copy(), design.poses, design.recordings
        known = design.usual, design.skeleton.names, *clips, design.scale
        member = cls(*known, list(duals), scaling, scan, share, actions, actions_share)
        vars(member)["_rows"] = design.views  # or they would be made again
        return member, cells, float(evidence)

    @cached_property
    def _rows(self) -> list[np.ndarray]:
        measures = measures_of(self.places, self.poses, Skeleton(self.names))
        return _views(self.scale, measures, self.recordings)

    def _rows_of(self, bodies: Bodies) -> list[np.ndarray]:
        poses = _widened(bodies.poses, self.poses.shape[-1])
        measures = measures_of(bodies.curves[:, :, 0], poses, bodies.skeleton)
        return _views(self.scale, measures, bodies.recordings)

    def _moments(self, bodies: Bodies) -> np.ndarray:
        assert self.scaling is not None
        recordings = bodies.recordings if self.kernels[1:] else np.full_like(bodies.recordings, -1)
        return self.scan.scores(self.scaling.values(*bodies.scanned, recordings))

    def scores(self, features: Sequence[BodyFeatures], spans: Sequence[slice] = ()) -> np.ndarray:
        """Return centred class scores (1 + len(spans), n, C): in all, then by spans of moments."""
        bodies = Bodies(features, self.usual)
        each = zip(self.kernels, self._rows_of(bodies), self._rows, strict=False)
        whole = _blend([duals.scores(distances(new, old)) for duals, new, old in each], bodies)
        own = [i for i, one in enumerate(features) if one.descriptors is not None]
        if self.actions and own:
            (linear,) = self.actions.scores([features[i] for i in own])
            whole[own] += self.actions_share * (linear - whole[own])
        if self.scan is None:
            return whole[None].astype(float)
        scores = over_spans(self._moments(bodies), self.scan.log_weights, [slice(None), *spans])
        scores[0] = (1 - self.scan_share) * whole + self.scan_share * scores[0]
        return scores

    def scores_until(
        self,
        features: Sequence[BodyFeatures],
        design: BodyDesign,
        cells: Cells,
        targets: np.ndarray,
        freedom: int,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the scores (21, n, C) and the evidence of members that stop at each moment."""
        bodies, wholes, factors = Bodies(features, self.usual), [], []
        for view, (new, old) in enumerate(zip(self._rows_of(bodies), self._rows, strict=False)):
            fitted = [kernels.fit(targets, freedom) for kernels in design.kernels_until(view)]
            so_far = accumulate(map(distances, *map(self.scale.moments, (new, old))))
            pairs = zip(fitted, so_far, strict=True)
            wholes.append(np.array([duals.scores(squares) for (duals, _), squares in pairs]))
            factors.append([each.max() for _, each in fitted])
        spans = [slice(moment + 1) for moment in range(len(self.scan.log_weights))]
        scanned = over_spans(self._moments(bodies), self.scan.log_weights, spans)
        evidence = handicapped(np.max(factors, axis=0))
        share = scan_share_of(cells.log_bayes_factor, np.max(factors, axis=0), freedom)[
            :, None, None
        ]
        scores = (1 - share) * _blend(wholes, bodies) + share * scanned
        return scores, np.maximum(evidence, cells.log_bayes_factor)

    def vectors(self, features: Sequence[BodyFeatures]) -> np.ndarray:
        """Return (n, d): the superimposed places, and how far each joint ranges, at equal weight.

        The places alone would let someone who stands still pass for any upright athlete.
        """
        places = Bodies(features, self.usual).curves[:, :, 0]
        places = np.nan_to_num(np.where(np.isnan(places), self.usual, places))[:, :, :, :-1]
        return np.hstack([normalize(one.reshape(len(one), -1)) for one in (places, places.std(2))])
