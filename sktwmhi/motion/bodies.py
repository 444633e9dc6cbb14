"""Telling the athlete's motion from that of other people and things, in a map of activity."""

from itertools import pairwise

import cv2
import numpy as np

GAP = 0.3  # parts of one body lie within this share of its size of each other
APART = 0.6  # the middles of two people are at least this share of their height apart
LARGE = 0.1  # share of the main mover's motion from which a blob may be somebody else
TIE = 0.65  # a blob this nearly as prominent as the main one can't safely be left out
UPRIGHT = 1.8  # a blob this many times as tall as wide may be a whole person
CENTRAL = 0.25  # how far from the middle, as a share of the picture, the athlete is expected


def _solid(activity: np.ndarray) -> np.ndarray:
    moved = (activity > 0).view(np.uint8)
    # Specks are dropped first, or closing would join them into a carpet.
    dense = moved & (cv2.boxFilter(moved, -1, (5, 5), normalize=False) >= 4)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
    return cv2.morphologyEx(dense if dense.any() else moved, cv2.MORPH_CLOSE, disc)


def _waists(blob: np.ndarray) -> list[int]:
    """Return the columns at which a blob narrows between two tall parts, as where rackets meet."""
    heights = np.where(blob.any(axis=0), len(blob) - blob.argmax(0) - blob[::-1].argmax(0), 0)
    filled, height = blob.sum(axis=0), int(heights.max())
    tall = np.flatnonzero(filled >= 0.55 * filled.max())
    return [
        left + int(heights[left:right].argmin())
        for left, right in pairwise(tall.tolist())
        if right - left > GAP * height and heights[left:right].min() < 0.45 * height
    ]


def _labels(solid: np.ndarray) -> np.ndarray:
    """Return the number of each pixel's blob, once the largest is parted at its waists."""
    labels = cv2.connectedComponents(solid)[1]
    largest = labels == np.bincount(labels[solid.view(bool)]).argmax()
    left, top, width, height = cv2.boundingRect(largest.view(np.uint8))
    area = np.s_[top : top + height, left : left + width]
    if waists := _waists(largest[area]):
        solid[area][:, waists] = 0
        return cv2.connectedComponents(solid)[1]
    return labels


class _Blobs:
    """The connected patches of motion. Label 0 is the background."""

    def __init__(self, activity: np.ndarray) -> None:
        solid, (height, width) = _solid(activity), activity.shape
        self.activity, self.labels = activity, _labels(solid)
        pixel = np.flatnonzero(solid.view(bool))
        label, weight = self.labels.take(pixel), np.sqrt(activity.take(pixel)).astype(float)
        x = pixel - (y := pixel // width) * width
        # OpenCV's own statistics would take longer than all of this. So would `at` for each pixel.
        runs = np.flatnonzero(np.diff(label, prepend=0) != 0)
        owners = label[runs]

        def each(reduction: np.ufunc, values: np.ndarray, start: int = 0) -> np.ndarray:
            result = np.full(owners.max() + 1, start, values.dtype)
            reduction.at(result, owners, reduction.reduceat(values, runs))
            return result

        self.low = np.transpose([each(np.minimum, axis, max(height, width)) for axis in (x, y)])
        self.high = np.transpose([each(np.maximum, axis, -1) + 1 for axis in (x, y)])
        across, down = (
            np.exp(-((np.arange(n) / n - 0.5) ** 2) / (2 * CENTRAL**2)) for n in (width, height)
        )
        self.size, self.mass = self.high - self.low, each(np.add, weight)
        self.prominence = each(np.add, weight * (across[x] * down[y]))
        self.middle = each(np.add, weight * x) / np.maximum(self.mass, 1e-9)
        # A flying ball marks a place twice: as it comes, and as it goes.
        self.is_fleeting = each(np.add, weight - 1.5) <= 0

    def _picture(self, label: int) -> np.ndarray:
        (left, top), (right, bottom) = self.low[label], self.high[label]
        patch = np.sqrt(self.activity[top:bottom, left:right])
        small = cv2.resize(patch, (8, 8), interpolation=cv2.INTER_AREA)
        return cv2.normalize(small - small.mean(), None)

    def _are_twins(self, one: int, other: int) -> bool:
        """Tell whether two blobs are a pair, such as the arms beside a still trunk."""
        size = max(self.size[one].max(), self.size[other].max())
        is_level = abs(self.low[one, 1] - self.low[other, 1]) < GAP * size
        is_like = 0.5 < self.mass[other] / self.mass[one] < 2
        is_near = abs(self.middle[one] - self.middle[other]) < 3 * size
        width, height = self.size[one]
        if not (is_level and is_like and is_near) or height > UPRIGHT * width:
            return False
        first, second = self._picture(one), self._picture(other)
        mirrored, plain = (first * second[:, ::-1]).sum(), (first * second).sum()
        is_tie = TIE < self.prominence[other] / self.prominence[one] < 1 / TIE
        return bool(is_tie or mirrored > max(0.5, plain + 0.2))

    def _is_stranger(self, main: int, other: int) -> bool:
        """Tell whether a large blob is too far aside, or the wrong size, to be of the same body."""
        pair = [main, other]
        height = self.high[pair, 1].max() - self.low[pair, 1].min()
        if self.high[other, 1] <= self.low[main, 1] + 0.1 * self.size[main, 1]:  # wholly above
            aside = abs(self.middle[main] - self.middle[other]) > APART * self.size[main].max()
            return bool(aside or not 0.6 < self.size[other, 0] / self.size[main, 0] < 2)
        if self.size[main, 0] > 4 * self.size[main, 1]:  # a hedge or a crowd has no body below it
            return True
        tallest = (height + self.size[pair, 1].max()) / 2
        return bool(abs(self.middle[main] - self.middle[other]) > APART * tallest)

    def body(self, main: int) -> np.ndarray:
        """Return which blobs belong to the same body as the blob `main`."""
        member, share = np.arange(len(self.mass)) == main, self.mass / self.mass[main]
        is_scrap = self.is_fleeting & (share < 2 * LARGE)
        possible = (share > 0) & ~is_scrap
        for other in np.flatnonzero(possible & ~member & (share >= LARGE)).tolist():
            member[other] = self._are_twins(main, other)
            possible[other] = not self._is_stranger(main, other)
        low, high = self.low[member].min(axis=0), self.high[member].max(axis=0)
        aside = np.maximum(self.low[:, 0] - high[0], low[0] - self.high[:, 0])
        # People stand upright: even a little motion below is theirs, such as a foot's.
        least = np.where((aside > 0) | (self.high[:, 1] < low[1]), 0.01, 1e-3)
        possible &= (aside <= GAP * (high - low).max()) & (share >= least)
        for _ in range(3):
            gap = np.maximum(self.low[:, 1] - high[1], low[1] - self.high[:, 1])
            reach = np.where(share < 0.01, GAP, 3 * GAP) * (high - low).max()
            member |= possible & (gap <= reach)
            low, high = self.low[member].min(axis=0), self.high[member].max(axis=0)
        # A scrap may be a ball, so it counts only where it touches the feet.
        below = self.low[:, 1] - high[1]
        is_low = (self.high[:, 1] > high[1]) & (below <= 0.1 * (high - low).max())
        return member | (is_scrap & (share > 0) & (aside <= 0) & is_low)


def main_mover(activity: np.ndarray) -> np.ndarray:
    """Return the pixels, bool (H, W), of the body that moves most, nearest to the middle."""
    blobs = _Blobs(activity)
    prominence = blobs.prominence
    rivals = [n for n in np.argsort(-prominence)[:4] if prominence[n] >= prominence.max() / 3]

    def claim(member: np.ndarray) -> float:  # the nearest person is the tallest
        height = blobs.high[member, 1].max() - blobs.low[member, 1].min()
        return float(prominence[member].sum() * height**2)

    return max(map(blobs.body, rivals), key=claim).take(blobs.labels)
