"""Synthetic athletes with whole bodies in three dimensions, and networks that see them exactly.

Each of a frame's top rows holds one person's `Stance`, in the lowest bit of the blue. So the
networks need nothing but the frame, from an array or from a lossless video.

Stored models and pinned features were computed from these joints and pictures. `AthleteNetworks`
may follow the tracker's interface, but what it sees and what `film` draws must stay as they are.
"""

from typing import NamedTuple

import av
import cv2
import numpy as np
from mock_people import MockNetworks
from scipy.spatial.transform import Rotation

from sktwmhi.body import JOINTS
from sktwmhi.body.network import Circle, Pose

HEIGHT, WIDTH, PER_METRE, HIPS_ROW = 96, 160, 40, 54
SEEN, SIDES_CONFUSED, HIDDEN = 1, 2, 3
# The left side of someone who faces the camera, by the last word of a joint's name. The metres are
# to the right, down and away.
PLACES = {
    "nose": (0, -0.65, -0.1),
    "eye": (0.03, -0.69, -0.08),
    "ear": (0.07, -0.66, 0),
    "corner": (0.02, -0.61, -0.08),
    "shoulder": (0.17, -0.48, 0),
    "elbow": (0.22, -0.24, 0),
    "wrist": (0.24, 0, -0.05),
    "finger": (0.24, 0.07, -0.06),
    "thumb": (0.22, 0.04, -0.08),
    "hip": (0.1, 0, 0),
    "knee": (0.11, 0.38, -0.03),
    "ankle": (0.12, 0.75, 0.02),
    "heel": (0.12, 0.79, 0.05),
    "toe": (0.13, 0.8, -0.12),
}
ARM, LEG = (
    ("shoulder", "elbow", "wrist", "finger", "thumb"),
    ("hip", "knee", "ankle", "heel", "toe"),
)
SIDES = np.array([-1 if name.startswith("right") else 1 for name in JOINTS])
KINDS = np.array([name.split()[-1] for name in JOINTS])
OPPOSITE = [
    JOINTS.index(name.replace("left", "right") if side > 0 else name.replace("right", "left"))
    for name, side in zip(JOINTS, SIDES, strict=True)
]


class Stance(NamedTuple):
    """One person in one frame. Angles are in radians."""

    x: float = WIDTH / 2
    yaw: float = 0
    arm: float = 0  #: the right one, raised forward and outward
    leg: float = 0  #: the left one, likewise
    bow: float = 0
    state: int = SEEN

    def body(self):
        """Return the joints in metres (33, 3), and in pixels (33, 2)."""
        world = np.array([PLACES[kind] for kind in KINDS], float)
        world[:, 0] *= SIDES
        for side, limb, angle in ((-1, ARM, self.arm), (1, LEG, self.leg)):
            moved = np.isin(KINDS, limb) & (side == SIDES)
            root = world[moved][0]
            turn = Rotation.from_rotvec(angle * np.array([-0.6, 0, -0.8 * side]))
            world[moved] = root + turn.apply(world[moved] - root)
        upper = ~np.isin(KINDS, LEG)
        world[upper] = Rotation.from_rotvec([self.bow, 0, 0]).apply(world[upper])
        world = Rotation.from_rotvec([0, self.yaw, 0]).apply(world)
        return world, PER_METRE * world[:, :2] + [self.x, HIPS_ROW]


def _draw(picture, pixels, colour, width):
    for side in (-1, 1):
        chains = ARM[:4], LEG, ("ear", "shoulder", "hip")
        for number, chain in enumerate(chains):
            line = [pixels[(kind == KINDS) & (side == SIDES)][0] for kind in chain]
            shade = [level - 30 * number - 10 * side for level in colour]
            cv2.polylines(picture, [np.rint(line).astype(np.int32)], False, shade, width)


def film(*people, pan=0, tones=(20, 90)):
    """Return RGB frames of people, each a list of stances. The wall slides `pan` pixels a frame."""
    tiles = np.random.default_rng(0).integers(*tones, (HEIGHT // 8, WIDTH // 8), np.uint8)
    wall = np.dstack(3 * [tiles.repeat(8, axis=0).repeat(8, axis=1)])
    frames = np.array([np.roll(wall, -pan * t, axis=1) for t in range(len(people[0]))])
    frames[:, :2, :, 2] &= 0xFE
    for row, stances in enumerate(people):
        for frame, stance in zip(
            frames, np.rint(100 * np.array(stances)).astype(">i2"), strict=True
        ):
            colour = [(240, 200, 120), (120, 230, 240)][row]
            _draw(frame, Stance(*stance / 100).body()[1], colour, 4)
            frame[row, : 16 * len(stance), 2] |= np.unpackbits(stance.astype(">i2").view(np.uint8))
    return frames


def _people_in(frame):
    for row in frame[:2, : 16 * len(Stance._fields), 2]:
        stance = Stance(*np.packbits(row & 1).view(">i2") / 100)
        if stance.state in (SEEN, SIDES_CONFUSED):
            yield stance, Circle(complex(stance.x, HIPS_ROW), -0.85j * PER_METRE)


class AthleteNetworks(MockNetworks):
    def detect(self, frame, centre, side):
        return [(0.9, c) for _, c in _people_in(frame) if abs(c.centre - centre) < side / 2]

    def estimate(self, frame, guess, silhouette=False):
        for stance, circle in _people_in(frame):
            if abs(circle.centre - guess.centre) < guess.radius:
                order = OPPOSITE if stance.state == SIDES_CONFUSED else slice(None)
                world, pixels = (array[order] for array in stance.body())
                transform, mask = circle.transform(128), np.zeros((128, 128), np.uint8)
                _draw(mask, (pixels - transform[:, 2]) / transform[0, 0], [255], 8)
                packed, confidence = np.packbits(mask > 0, axis=-1), np.linspace(0.9, 1, 33)
                return Pose(circle, pixels @ [1, 1j], world, confidence, packed, transform, 0.8)
        return None


def stroke(seed, kick=0.0, reach=2.2, bow=0.2, x=WIDTH / 2, n_frames=25):
    """Return the stances of an arm's swing up and back. `kick` lifts the leg briefly before it."""
    rng, t = np.random.default_rng(seed), np.linspace(0, 1, n_frames)
    x, yaw, reach = x + rng.uniform(-3, 3), rng.uniform(-0.3, 0.3), reach + rng.uniform(-0.2, 0.2)
    swing, early = np.exp(-0.5 * ((t - 0.72) / 0.1) ** 2), np.exp(-0.5 * ((t - 0.3) / 0.06) ** 2)
    sway = rng.uniform(-0.04, 0.04, (2, n_frames))
    columns = x + 4 * swing, yaw + 0.5 * swing, reach * swing, kick * early + sway[0]
    return [Stance(*values) for values in zip(*columns, bow * swing + sway[1], strict=True)]


def write_lossless(path, frames, fps):
    """Write frames so that the networks can read them back, and return the path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264rgb", fps, {"qp": "0"}, width=WIDTH, height=HEIGHT)
        stream.codec_context.pix_fmt = "rgb24"
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())
    return path
