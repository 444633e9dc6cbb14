"""Measuring the camera's pose from patches on the first frame's edges.

A patch on a straight line says nothing about a move along it, so all patches are fitted together,
and a court with only a few lines is enough.
"""

from functools import cached_property

import cv2
import numpy as np

COLUMNS, ROWS = 10, 6  # each tile gives its sharpest upright edge and its sharpest level one
REACH = np.arange(-2, 3)  # a patch's pixels on each axis
SPREAD = 0.55  # share of the width that patches must span to be more than the athlete
ACROSS = 0.7  # and to be lines that cross the picture
MIN_SHIFT = 0.12  # pixels; a smaller shift is noise in the estimate
GRAIN = 3  # grey levels that noise adds to a smoothed patch
STALE, LOST = 0.45, 0.1  # shares of the patches still seen, under which they are renewed or gone
HALVED_FROM = 256  # larger pictures are measured at half their size


def _centred(patches: np.ndarray) -> np.ndarray:
    return patches - np.add.reduce(patches, -1, keepdims=True) / patches.shape[-1]  # `mean` is slow


def _energy(patches: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i", patches, patches)


def _middle(values: np.ndarray) -> float:
    return float(np.sort(values)[len(values) // 2])


def _sharpest(slopes: np.ndarray, least: float) -> np.ndarray:
    """Return the (n, 2) places of each tile's steepest slope, where that is above `least`."""
    height, width = (slopes.shape[0] - 6) // ROWS, (slopes.shape[1] - 6) // COLUMNS
    if min(height, width) < 2:
        return np.zeros((0, 2))
    tiles = np.abs(slopes[3 : 3 + ROWS * height, 3 : 3 + COLUMNS * width])
    tiles = tiles.reshape(ROWS, height, COLUMNS, width).swapaxes(1, 2).reshape(ROWS, COLUMNS, -1)
    y, x = np.divmod(tiles.argmax(axis=2), width)
    places = np.dstack([x + width * np.arange(COLUMNS), y + height * np.arange(ROWS)[:, None]])
    return places[tiles.max(axis=2) > least] + 3.0


def _faintest(frame: np.ndarray) -> float:
    """Return the slope that the grain of a frame doesn't reach, once it is smoothed."""
    grain = _middle(np.abs(cv2.Laplacian(frame, cv2.CV_16S)[::5, ::5]).ravel()) / 3
    return min(max(2, 0.6 * grain), 8)


def _slopes(picture: np.ndarray) -> list[np.ndarray]:
    return [cv2.Sobel(picture, cv2.CV_32F, x, 1 - x, scale=1 / 8) for x in (1, 0)]


class _Level:
    """The patches at one size of the picture. Places and poses are complex numbers."""

    def __init__(
        self, picture: np.ndarray, places: np.ndarray, centre: complex, free: np.ndarray
    ) -> None:
        self.centre = centre
        square = (REACH + 1j * REACH[:, None]).ravel()
        self.points = (places[:, None] + square - centre).astype(np.complex64)
        along_x, along_y = (self.look(slope, 1, 0) for slope in _slopes(picture))
        self.patches = self.look(picture, 1, 0)
        self.contrast = np.sqrt(_energy(self.patches)) + 1
        # Dividing by the slope puts every patch's error in pixels, however sharp it is.
        self.sharpness = _energy(along_x) + _energy(along_y) + 4
        self.radius = abs(centre)
        x, y = self.points.real / self.radius, self.points.imag / self.radius
        effects = [along_x, along_y, x * along_x + y * along_y, x * along_y - y * along_x]
        self.effects = _centred(np.stack(effects, axis=1)) * free[:, None]
        self.normal = (self.effects @ self.effects.swapaxes(1, 2)).reshape(-1, 16)

    def look(self, picture: np.ndarray, turn: complex, shift: complex) -> np.ndarray:
        """Return the patches, less their means, that a picture holds under a pose."""
        places = self.points * turn + (self.centre + shift)
        xy = places.view(np.float32).reshape(*places.shape, 2)
        patches = cv2.remap(picture, xy, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return _centred(patches)

    def errors(self, picture: np.ndarray, turn: complex, shift: complex) -> np.ndarray:
        """Return how the patches differ from the first frame's, whatever the exposure."""
        patches = self.look(picture, turn, shift)
        gain = _middle(self.contrast / (np.sqrt(_energy(patches)) + 1))
        return patches * min(max(gain, 0.3), 3) - self.patches

    def misfit(self, picture: np.ndarray, turn: complex, shift: complex) -> np.ndarray:
        """Return about the square of the pixels by which each patch is off."""
        return _energy(self.errors(picture, turn, shift)) / self.sharpness

    def refine(
        self, picture: np.ndarray, turn: complex, shift: complex, trust: np.ndarray, enough: float
    ) -> tuple[complex, complex]:
        """Improve a pose by Gauss-Newton steps that ignore bad fits, till one is small `enough`."""
        for tolerance in (0.5, 0.2, 0.05, 0.05):
            errors = self.errors(picture, turn, shift)
            misfit = _energy(errors) / self.sharpness
            weights = trust / self.sharpness / (1 + misfit / (tolerance + _middle(misfit))) ** 2
            normal = (weights @ self.normal).reshape(4, 4) + 0.02 * np.eye(4)
            pull = weights @ np.einsum("npi,ni->np", self.effects, errors)
            step = cv2.solve(normal, pull[:, None].astype(float))[1].ravel().tolist()
            shift -= turn * complex(*step[:2])
            turn *= 1 - complex(*step[2:]) / self.radius
            if max(map(abs, step)) < enough:
                break
        return turn, shift


class _Keyframe:
    """The patches of one smoothed picture, and the pose of the latest frame against it."""

    def __init__(self, picture: np.ndarray, least: float) -> None:
        self.turn, self.shift = 1 + 0j, 0j
        self.width = picture.shape[1]
        self.centre = complex(*picture.shape[::-1]) / 2
        self.places, self.free = self._choose(picture, least)
        self.trust = np.ones(len(self.places), np.float32)
        self.picture = picture
        self.is_usable = self._spans(self.places)
        if self.is_usable:
            self.finest = _Level(picture, self.places, self.centre, self.free)
            along = _energy(self.finest.effects[:, :2]).T
            self.axes = (along > 0.1 * along.sum(axis=0)).astype(int)  # the patches that show each

    @cached_property
    def levels(self) -> list[_Level]:
        levels, picture = [self.finest], self.picture
        while min(picture.shape) >= 32:
            picture, size = cv2.pyrDown(picture), 2 ** len(levels)
            levels.append(_Level(picture, self.places / size, self.centre / size, self.free))
        return levels

    def _spans(self, places: np.ndarray, share: float = SPREAD, fewest: int = 6) -> bool:
        # Before a plain wall every patch is on the athlete, whose motion must not be undone.
        x = np.sort(places.real)
        return len(x) >= fewest and bool(x[-2] - x[1] >= share * self.width)

    def _fills(self, places: np.ndarray) -> bool:
        """Tell whether there are patches far out towards all four corners."""
        offsets = places - self.centre
        x, y = offsets.real / self.centre.real, offsets.imag / self.centre.imag
        return all(np.sum(a * x + b * y > 1) >= 2 for a in (-1, 1) for b in (-1, 1))

    def _choose(self, picture: np.ndarray, least: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the patches' places, and which of x, y, zoom and turn they can measure."""
        kinds = [_sharpest(slopes, least) @ np.array([1, 1j]) for slopes in _slopes(picture)]
        places, (upright, level) = np.unique(np.concatenate(kinds)), kinds
        if self._spans(upright):
            return places, np.array([1, self._spans(level), 1, 1], np.float32)
        if len(upright):  # these are the athlete's, and a floor line shows no sideways move
            places = level[np.abs(level[:, None] - upright).min(axis=1) > self.width / COLUMNS]
        return places, np.array([0, 1, 0, 1], np.float32)

    def _fit(self, picture: np.ndarray) -> tuple[complex, complex]:
        pictures = [picture]
        for _ in self.levels[1:]:
            pictures.append(cv2.pyrDown(pictures[-1]))
        turn, shift = self.turn, self.shift
        for n, level in reversed(list(enumerate(self.levels))):
            turn, shift = level.refine(
                pictures[n], turn, shift / 2**n, self.trust, 0.25 if n else 0.04
            )
            shift *= 2**n
        return turn, shift

    def have_moved(self, picture: np.ndarray, least: float) -> bool:
        """Tell quickly whether most patches are over `least` pixels from where they were."""
        errors = self.finest.errors(picture, self.turn, self.shift)
        # The part of an error that a shift could explain holds little of the sensor's noise.
        pull = np.einsum("npi,ni->np", self.finest.effects[:, :2], errors)
        sharpness = self.finest.sharpness
        moved = _energy(pull) / sharpness > np.maximum(least**2 * sharpness, GRAIN**2)
        stayed = ~moved & ((2 * least) ** 2 * sharpness > GRAIN**2)
        is_most = any(self.axes @ moved > self.axes @ stayed)
        return is_most and self._spans(self.places[moved])

    def update(self, picture: np.ndarray, is_handheld: bool) -> bool:
        """Fit the pose anew. A camera's first move must be one that the whole scene agrees on."""
        pose = self._fit(picture)
        after = self.finest.misfit(picture, *pose)
        before = self.finest.misfit(picture, self.turn, self.shift)
        if not is_handheld:  # where most patches are the athlete's, so is the gain that was found
            changes = self.finest.look(picture, self.turn, self.shift) - self.finest.patches
            before = np.minimum(before, _energy(changes) / self.finest.sharpness)
        better = (after < 0.6 * before) & (after < 0.5)
        stayed = (before < 0.3 * after) & (before < 0.2) & (after > 0.005)
        if self._fills(self.places[after < 0.1 if is_handheld else better]):
            is_camera = better.sum() >= stayed.sum() * (1 if is_handheld else 3)
        elif is_handheld and 12 * stayed.sum() < better.sum():
            is_camera = np.mean(after < 0.1) > 0.1 and self._spans(self.places[better], ACROSS)
        else:
            # These may be court lines, or an athlete who lies across the picture. Patches that
            # stay prove the second, unless they are all on one who moves against the camera.
            odds = 4 if self._spans(self.places[stayed], 0.4, 3) else 2
            is_camera = stayed.sum() * odds <= better.sum() and np.mean(after < 0.1) > 0.25
            is_camera &= self._spans(self.places[after < 0.1 if is_handheld else better], ACROSS)
        if not is_camera:
            return False
        self.turn, self.shift = pose
        self.trust = 1 / (1 + after / (0.05 + _middle(after))) + 0.05
        return True

    def share_seen(self, picture: np.ndarray) -> float:
        """Return the share of the patches that a picture shows, in place or under the pose."""
        if len(set((self.places.real * COLUMNS // self.width).tolist())) < COLUMNS - 1:
            return 1  # they may all be the athlete's
        finest, shares = self.finest, []
        for pose in {(1, 0), (self.turn, self.shift)}:
            patches = finest.look(picture, *pose)
            likeness = (patches * finest.patches).sum(axis=1) / (np.sqrt(_energy(patches)) + 1)
            shares.append(float(np.mean(likeness > 0.8 * finest.contrast)))
        return max(shares)


class CameraTracker:
    """Follows the camera from a first frame of shape (H, W), one frame after another.

    `pose` is the (2, 3) map from the first frame's pixels to the latest frame's. `is_handheld`
    says that the camera has moved, and `is_lost` that the scene is gone, as after a cut.
    """

    def __init__(self, first: np.ndarray) -> None:
        self.scale = 2 if max(first.shape) >= HALVED_FROM else 1
        self.least = _faintest(first)
        self.keyframe = _Keyframe(self._smooth(first), self.least)
        self.pose, self.keyframe_pose = np.eye(2, 3), np.eye(3)
        self.travel, self.is_handheld, self.is_lost = 0.0, False, False
        height, width = first.shape
        self.spots = np.array([[1, 1, 3, 3], [1, 3, 1, 3], [4, 4, 4, 4]]) / 4
        self.spots *= [[width], [height], [1]]

    def _smooth(self, frame: np.ndarray) -> np.ndarray:
        smooth = cv2.pyrDown(frame) if self.scale == 2 else cv2.GaussianBlur(frame, (5, 5), 0)
        return smooth.astype(np.float32)

    def follow(self, frame: np.ndarray) -> float:
        """Find the pose of the next frame, and return its pixels of travel from the first."""
        keyframe = self.keyframe
        if not keyframe.is_usable or self.is_lost:
            return self.travel
        picture = self._smooth(frame)
        if not keyframe.have_moved(picture, MIN_SHIFT / self.scale):
            return self.travel
        seen = keyframe.share_seen(picture)
        if keyframe.update(picture, self.is_handheld):
            turn = keyframe.turn
            move = (keyframe.centre * (1 - turn) + keyframe.shift) * self.scale
            step = [[turn.real, -turn.imag, move.real], [turn.imag, turn.real, move.imag]]
            self.pose, self.is_handheld = step @ self.keyframe_pose, True
            self.travel = float(np.hypot(*(self.pose @ self.spots - self.spots[:2])).mean())
            seen = max(seen, keyframe.share_seen(picture))
        self.is_lost = seen < LOST
        if seen < STALE and (renewed := _Keyframe(picture, self.least)).is_usable:
            self.keyframe, self.keyframe_pose = renewed, np.vstack([self.pose, (0, 0, 1)])
        return self.travel
