"""BlazePose's two networks: one finds people in a tile, the other finds one person's joints.

A point of the picture is the complex number x + iy, so that a product turns and scales it.
"""

import functools
import os
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple

import cv2
import numpy as np
from scipy.special import expit

from .._base.parallel import MOST_THREADS, free_cores
from ..tracks.skeleton import joints
from .files import DETECTOR, LANDMARKS, model_files

TILE, CUT, SILHOUETTE = 224, 256, 128  # pixels a side
RADII = 2.5  # the side of the landmark network's picture
LIKELY = 0.5
JOINTS_ALONE, MASK = "landmarks without the mask", 2  # and that output's index

_ANCHORS = np.concatenate(
    [
        np.repeat((np.arange(n) + 0.5 + 1j * (np.arange(n)[:, None] + 0.5)).ravel() / n, each)
        for n, each in ((28, 2), (14, 2), (7, 6))
    ]
)
_MAIN = joints("nose", "shoulder", "elbow", "hip", "knee")
_idle: dict[tuple[str, int, int], list[Any]] = defaultdict(list)
_lock = threading.Lock()


class Circle(NamedTuple):
    """The circle around a body: its centre is the hips, and `up` reaches past the head."""

    centre: complex
    up: complex

    @property
    def radius(self) -> float:
        """Pixels from the hips to the rim."""
        return abs(self.up)

    def apart(self, other: "Circle") -> float:
        """Return how far another circle is in place and size, in radii."""
        shift = abs(self.centre - other.centre) / max(self.radius, other.radius)
        return shift + abs(np.log(self.radius / other.radius))

    def transform(self, side: int) -> np.ndarray:
        """Return the 2x3 matrix from an upright square of `side` pixels to the picture."""
        step = 1j * self.up * RADII / side
        origin = self.centre - step * (side - 1) / 2 * (1 + 1j)
        return np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])


class Pose(NamedTuple):
    """One person in one frame. The arrays are as in `Track`, but `joints` is complex.

    `clarity` is the mean peak of the main joints' heat maps. The network's own score stays high
    for a skeleton that it makes up in a badly placed cut; this falls from about 0.7 to 0.4.
    `certainty` is the same of the eight sharpest maps, so hidden limbs don't lower it. It is higher
    for a filmed person than for a drawn figure.
    """

    circle: Circle
    joints: np.ndarray
    world: np.ndarray
    confidence: np.ndarray
    silhouette: np.ndarray | None
    transform: np.ndarray
    clarity: float
    certainty: float = 1.0

    def covers(self, other: "Pose") -> bool:
        """Return whether most of another pose's main joints lie on this silhouette."""
        assert self.silhouette is not None
        points = other.joints[_MAIN]
        back = cv2.invertAffineTransform(self.transform)
        x, y = np.rint(back @ [points.real, points.imag, np.ones(len(points))]).astype(int) + 1
        padded = np.pad(np.unpackbits(self.silhouette, axis=-1), 1)
        return padded[y.clip(0, SILHOUETTE + 1), x.clip(0, SILHOUETTE + 1)].mean() > 0.5


@contextmanager
def _silence() -> Iterator[None]:
    """Drop the line that LiteRT's C++ writes as it starts, for which it has no setting."""
    with ExitStack() as undo:
        with suppress(OSError):  # a program without a terminal may have no stderr
            undo.callback(os.close, saved := os.dup(2))
            undo.callback(os.dup2, saved, 2)
            os.dup2(undo.enter_context(open(os.devnull, "wb")).fileno(), 2)  # noqa: PTH123
        yield


@functools.cache
def _without_mask(content: bytes) -> bytes:
    """Return the landmark network without the operators that only its mask needs.

    They take a third of its time, and the other outputs stay the same.
    """
    import flatbuffers
    from ai_edge_litert.schema_py_generated import ModelT

    model = ModelT.InitFromPackedBuf(content, 0)
    (graph,) = model.subgraphs
    graph.outputs = np.delete(graph.outputs, MASK)
    needed, kept = set(graph.outputs), []
    for operator in reversed(graph.operators):
        if needed.intersection(operator.outputs):
            needed.update(operator.inputs)
            kept.append(operator)
    graph.operators = kept[::-1]
    builder = flatbuffers.Builder(len(content))
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def _start(name: str, n_threads: int) -> Any:
    files = model_files()
    content = _without_mask(files[LANDMARKS]) if name == JOINTS_ALONE else files[name]
    from ai_edge_litert.interpreter import Interpreter

    with _silence():
        interpreter = Interpreter(model_content=content, num_threads=n_threads)
        interpreter.allocate_tensors()
    return interpreter


def _run(name: str, picture: np.ndarray) -> list[np.ndarray]:
    """Run a network on the free cores, in an interpreter that no other thread is using."""
    n_threads = min(free_cores(), MOST_THREADS)
    with _lock:
        # A forked process has its parent's interpreters, but not their threads.
        idle = _idle[name, n_threads, os.getpid()]
        interpreter = idle.pop() if idle else _start(name, n_threads)
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], picture[None])
    interpreter.invoke()
    outputs = [interpreter.get_tensor(out["index"])[0] for out in interpreter.get_output_details()]
    idle.append(interpreter)
    return outputs


def _cut(frame: np.ndarray, circle: Circle, side: int) -> np.ndarray:
    """Return the upright square around a circle, in [0, 1]."""
    fine = side * (2 if circle.radius * RADII > 2 * side else 1)  # against aliasing
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    square = cv2.warpAffine(frame, circle.transform(fine), (fine, fine), flags=flags)
    return cv2.resize(square, (side, side), interpolation=cv2.INTER_AREA) * np.float32(1 / 255)


def detect(frame: np.ndarray, centre: complex, side: float) -> list[tuple[float, Circle]]:
    """Return a score and a rough circle for each person in a square tile of an RGB frame."""
    tile = _cut(frame, Circle(centre, -1j * side / RADII), TILE)
    boxes, logits = _run(DETECTOR, 2 * tile - 1)
    scores = expit(logits[:, 0])
    rows = np.flatnonzero(scores > LIKELY)
    rows = rows[np.argsort(-scores[rows])]
    offsets = (boxes[rows, 0::2] + 1j * boxes[rows, 1::2]) / TILE
    face, _, hips, top = centre + side * (offsets.T[:4] + _ANCHORS[rows] - 0.5 - 0.5j)
    people, left = [], np.ones(len(rows), bool)
    for first in range(len(rows)):  # several anchors answer for each face, and are averaged
        if left[first]:
            same = left & (abs(face - face[first]) <= side * abs(offsets[first, 1]) / 2)
            left &= ~same
            circle = Circle(complex(hips[same].mean()), complex((top - hips)[same].mean()))
            people.append((float(scores[rows[first]]), circle))
    return people


def estimate(frame: np.ndarray, circle: Circle, silhouette: bool = False) -> Pose | None:
    """Return the pose of the person in a circle of an RGB frame, or None if there is nobody."""
    network = LANDMARKS if silhouette else JOINTS_ALONE
    points, score, *masks, heat, metres = _run(network, _cut(frame, circle, CUT))
    if score[0] < LIKELY:
        return None
    points, metres = points.reshape(39, 5), metres.reshape(39, 3)[:33]
    inside = (points[:, 0] + 1j * points[:, 1]) / CUT - 0.5 - 0.5j
    placed = circle.centre + inside * 1j * circle.up * RADII
    turned = (metres[:, 0] + 1j * metres[:, 1]) * 1j * circle.up / circle.radius
    masks = [cv2.resize(one, (SILHOUETTE,) * 2, interpolation=cv2.INTER_AREA) for one in masks]
    peaks = expit(heat.max(axis=0).max(axis=0))
    return Pose(
        Circle(complex(placed[33]), complex(placed[34] - placed[33])),
        placed[:33],
        np.column_stack([turned.real, turned.imag, metres[:, 2]]),
        expit(points[:33, 3:].min(axis=1)),
        np.packbits(masks[0] > 0, axis=-1) if masks else None,
        circle.transform(SILHOUETTE),
        float(peaks[_MAIN].mean()),
        float(np.sort(peaks)[-8:].mean()),
    )
