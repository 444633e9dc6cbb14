"""The plain script that the body's speed is set beside: the same networks on every frame.

Like the library, it leaves out the part of the network that only makes the mask. Run on a video,
it decodes it and tracks whoever is found first, and does nothing else.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from sktwmhi.body import Track, network


def window_frames(path: Path, start: float, threaded: bool = False) -> Iterator[av.VideoFrame]:
    """Seek and decode with PyAV alone, from `start` seconds to the end."""
    with av.open(path) as container:
        stream = container.streams.video[0]
        codec = stream.codec_context
        codec.thread_type, codec.thread_count = "AUTO", 0 if threaded else 1
        container.seek(int(start / stream.time_base), stream=stream)
        yield from (frame for frame in container.decode(stream) if frame.time > start - 1e-3)


def poses(
    path: Path, start: float, circle: network.Circle | None
) -> Iterator[tuple[float, network.Pose]]:
    for index, frame in enumerate(window_frames(path, start, threaded=True)):
        picture = frame.to_ndarray(format="rgb24")
        if not index or not circle:
            found = network.detect(picture, complex(frame.width, frame.height) / 2, frame.width)
            circle = circle or (found[0][1] if found else None)
        if circle and (pose := network.estimate(picture, circle)):
            circle = pose.circle
            yield frame.time, pose


def track(path: Path, start: float, circle: network.Circle) -> Track:
    """Return the athlete's track. The script is told in which `circle` they start."""
    times, found = zip(*poses(path, start, circle), strict=True)
    joints, world, confidence = (np.array([pose[i] for pose in found]) for i in (1, 2, 3))
    points = np.stack([joints.real, joints.imag], axis=-1)
    return Track(np.subtract(times, times[0]), points, world, confidence)


if __name__ == "__main__":
    print(sum(1 for _ in poses(Path(sys.argv[1]), 0, None)))
