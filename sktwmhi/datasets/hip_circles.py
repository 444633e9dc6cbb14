"""A drawn gymnast who tries a back hip circle, seen along the bar."""

from typing import Any

import cv2
import numpy as np
from scipy.interpolate import PchipInterpolator
from sklearn.utils import Bunch, check_random_state

from .._base.checks import check_number
from .._base.errors import InputError

FPS = 30.0
FORMS = ("suspension", "warp")
# Height and girth, relative to the middle build.
BUILDS = {"slight": (0.86, 0.8), "medium": (1.0, 1.0), "sturdy": (1.12, 1.3)}

# Lengths are in body heights, from the bar: x points where the gymnast first faces, y points up.
_UPPER_ARM = _FOREARM = 0.18
_TRUNK, _THIGH, _SHIN, _NECK, _FLOOR = 0.30, 0.24, 0.26, 0.11, -0.68
_PICTURE_SPAN = 1.8

# A pose: the shoulder's x and y, then in degrees the trunk's backward turn, the bend of the
# leading hip and knee and of the trailing hip and knee, and the arch of the back.
_PHASES = (0, 0.13, 0.29, 0.45, 0.6, 0.75, 0.9, 1)
_CIRCLES = np.array(
    [
        [  # suspension: bent arms pull a tucked body to the bar
            (-0.22, 0.12, 0, 0, 0, 0, 0, 0),
            (-0.17, 0.09, 5, -25, 25, 25, 35, -5),
            (-0.16, 0.01, 35, 70, 35, -15, 25, -15),
            (-0.13, -0.12, 90, 95, 65, 70, 75, -25),
            (-0.08, -0.21, 150, 105, 50, 100, 55, -25),
            (0.19, -0.14, 235, 95, 30, 95, 30, -15),
            (0.16, 0.24, 320, 25, 10, 25, 10, 0),
            (0.06, 0.31, 343, 0, 0, 0, 0, 0),
        ],
        [  # warp: the body leans back on straight arms, arched, with long legs
            (-0.28, 0.12, 0, 0, 0, 0, 0, 0),
            (-0.31, 0.08, 14, -30, 15, 10, 20, 8),
            (-0.29, -0.14, 58, 35, 5, -35, 20, 22),
            (-0.15, -0.31, 120, 30, 5, 8, 10, 32),
            (0.0, -0.32, 172, 42, 5, 36, 8, 28),
            (0.26, -0.14, 245, 45, 5, 45, 5, 18),
            (0.16, 0.25, 322, 12, 4, 12, 4, 10),
            (0.06, 0.31, 343, 0, 0, 0, 0, 0),
        ],
    ]
)
_POSE_SPREAD = np.array([0.015, 0.015, 5, 8, 10, 8, 10, 5])


def _key_poses(form: int, success: bool, random: np.random.RandomState) -> np.ndarray:
    """Return one gymnast's poses at `_PHASES`, of shape (8, 8)."""
    lean = np.clip(random.normal(form, 0.15), -0.1, 1.1)  # few show a form in its pure state
    poses = (1 - lean) * _CIRCLES[0] + lean * _CIRCLES[1]
    if not success:  # the turn stalls short of the bar, and the legs drop back
        poses[4] = poses[3] + random.uniform(0, 0.6) * (poses[4] - poses[3])
        poses[5] = poses[2]
        poses[5, 3:7] = poses[2, 3:7].reshape(2, 2).mean(axis=0)[[0, 1, 0, 1]]
        poses[6] = poses[0] + (0, -0.06, 5, 25, 50, 25, 50, 0)
        poses[7] = poses[0]
    habit = random.normal(0, 0.6, 8) + random.normal(0, 0.8, poses.shape)
    return poses + habit * _POSE_SPREAD * np.array([0.3, 1, 1, 1, 1, 1, 1, 0.3])[:, None]


def _upward(degrees: np.ndarray) -> np.ndarray:
    """Return unit vectors, as complex numbers, turned backward from the vertical."""
    return 1j * np.exp(1j * np.radians(degrees))


def _joints(poses: np.ndarray) -> dict[str, np.ndarray]:
    """Return each joint's place x + iy for poses of shape (T, 8)."""
    x, y, turn, hip_a, knee_a, hip_b, knee_b, arch = poses.T
    shoulder = x + 1j * y
    reach = np.minimum(abs(shoulder), _UPPER_ARM + _FOREARM)
    shoulder *= reach / abs(shoulder)
    elbow_out = np.sqrt(_UPPER_ARM**2 - (reach / 2) ** 2)
    hip = shoulder - _TRUNK * _upward(turn)
    joints = {
        "hand": 0 * shoulder,
        "elbow": shoulder / 2 + 1j * elbow_out * shoulder / reach,
        "shoulder": shoulder,
        "head": shoulder + _NECK * _upward(turn + 1.5 * arch),
        "waist": (shoulder + hip) / 2 + 0.0015 * arch * _upward(turn - 90),
        "hip": hip,
    }
    for side, bend, knee in (("a", hip_a, knee_a), ("b", hip_b, knee_b)):
        joints[f"knee {side}"] = hip - _THIGH * _upward(turn + bend)
        foot = joints[f"knee {side}"] - _SHIN * _upward(turn + bend - np.maximum(knee, 0))
        joints[f"foot {side}"] = foot.real + 1j * np.maximum(foot.imag, _FLOOR)
    return joints


def _draw(
    joints: dict[str, np.ndarray], build: str, size: int, random: np.random.RandomState
) -> np.ndarray:
    """Return the frames, uint8 of shape (T, size, size)."""
    height, girth = np.array(BUILDS[build]) * random.normal(1, 0.03, 2)
    unit = height * size / _PICTURE_SPAN
    floor = size * random.uniform(0.9, 0.94)
    bar = size * random.uniform(0.45, 0.55) + 1j * (floor + _FLOOR * unit)
    wall, shirt, shorts, skin = random.uniform((175, 40, 20, 85), (215, 120, 70, 135))

    # Whole-pixel line widths would erase the builds, so the drawing is made at twice the size.
    def pixels(points: Any) -> Any:
        place = 2 * (bar + unit * np.conj(points))
        return np.rint(16 * np.stack([place.real, place.imag], -1)).astype(int).tolist()

    scene = np.full((2 * size, 2 * size), wall, np.uint8)
    scene[round(2 * floor) :] = wall - 35
    cv2.line(scene, pixels(0j), pixels(1j * _FLOOR), wall - 45, max(1, size // 32), shift=4)
    strokes = [
        ("hip", "knee b", 0.085, shorts + 20),
        ("knee b", "foot b", 0.06, skin - 15),
        ("hip", "waist", 0.125, shirt),
        ("waist", "shoulder", 0.125, shirt),
        ("head", "head", 0.14 / girth, skin - 40),
        ("hip", "knee a", 0.085, shorts),
        ("knee a", "foot a", 0.06, skin),
        ("shoulder", "elbow", 0.05, skin + 10),
        ("elbow", "hand", 0.045, skin + 10),
    ]
    places = {name: pixels(points) for name, points in joints.items()}
    frames = np.empty((len(places["hip"]), size, size), np.uint8)
    grain = random.randint(0, 5, (2 * size, size)).astype(np.uint8)
    for t, row in enumerate(random.randint(0, size, len(frames))):
        canvas = scene.copy()
        for start, end, width, shade in strokes:
            thickness = max(1, round(2 * width * girth * unit))
            cv2.line(canvas, places[start][t], places[end][t], shade, thickness, shift=4)
        small = cv2.resize(canvas, (size, size), interpolation=cv2.INTER_AREA)
        frames[t] = small + grain[row : row + size]
    return frames


def make_hip_circles(
    n_clips: int = 178,
    *,
    n_frames: int | tuple[int, int] = (150, 250),
    size: int = 96,
    random_state: int | np.random.RandomState | None = None,
) -> Bunch:
    """Draw synthetic clips of pupils who try a back hip circle.

    They stand in for the private videos of Matsumoto et al. (2014) and have that paper's four
    classes: suspension or warp form, each ending in success or failure. Build, clothes, posture,
    tempo and start time vary independently of the class.

    Parameters
    ----------
    n_clips : int, default=178
        The classes share the clips as evenly as they can, in random order.
    n_frames : int or (int, int), default=(150, 250)
        The length of every clip, or the shortest and the longest, at 30 frames a second.
    size : int, default=96
        The side of the square picture in pixels. The defaults take 330 MB.
    random_state : int or RandomState, optional
        The seed.

    Returns
    -------
    Bunch
        ``clips``, a list of uint8 arrays of shape (T, size, size); ``fps``; and arrays of shape
        (n_clips,): ``target``, such as "warp success"; ``form``, "suspension" or "warp";
        ``success``, bool; ``build``, "slight", "medium" or "sturdy"; and the attempt's ``start``
        and ``duration`` in seconds.

    Examples
    --------
    >>> from sktwmhi import make_hip_circles
    >>> data = make_hip_circles(4, n_frames=60, random_state=0)
    >>> data.clips[0].shape
    (60, 96, 96)
    >>> sorted(data.target.tolist())
    ['suspension failure', 'suspension success', 'warp failure', 'warp success']
    """
    lengths = np.atleast_1d(n_frames)
    check_number(n_clips, "n_clips", at_least=1, whole=True)
    check_number(size, "size", at_least=32, whole=True)
    is_range = lengths.dtype.kind in "iu" and lengths.shape in ((1,), (2,))
    if not is_range or not 20 <= lengths[0] <= lengths[-1]:
        raise InputError(
            f"n_frames must be 20 or more, or a pair (shortest, longest), got {n_frames!r}."
        )
    random = check_random_state(random_state)
    forms, successes = np.divmod(random.permutation(n_clips) % 4, 2)
    builds = random.choice(list(BUILDS), n_clips)
    clips, starts, durations = [], [], []
    for form, success, build in zip(forms, successes, builds, strict=True):
        length = random.randint(lengths[0], lengths[-1] + 1)
        duration = length * random.uniform(0.45, 0.75)
        start = (length - duration) * random.uniform(0.1, 0.9)
        rhythm = np.cumsum([0, *np.diff(_PHASES) * random.lognormal(0, 0.2, len(_PHASES) - 1)])
        motion = PchipInterpolator(rhythm / rhythm[-1], _key_poses(form, success, random))
        poses = motion(np.clip((np.arange(length) - start) / duration, 0, 1))
        clips.append(_draw(_joints(poses), build, size, random))
        starts.append(start / FPS)
        durations.append(duration / FPS)
    form_names = np.array(FORMS)[forms]
    return Bunch(
        clips=clips,
        target=form_names + np.where(successes, " success", " failure"),
        form=form_names,
        success=successes.astype(bool),
        build=builds,
        start=np.array(starts),
        duration=np.array(durations),
        fps=FPS,
    )
