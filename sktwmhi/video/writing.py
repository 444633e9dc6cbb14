"""Writing frames as H.264, which every player and browser shows."""

import io
import itertools
from collections.abc import Iterable
from fractions import Fraction
from os import PathLike

import av
import numpy as np
from av.container import OutputContainer

from .._base.errors import InputError
from .._base.files import atomic_path
from .sound import SOUND_RATE


def _encode(
    container: OutputContainer,
    frames: Iterable[np.ndarray],
    fps: float,
    options: dict[str, str],
    sound: np.ndarray | None = None,
) -> None:
    pictures = iter(frames)
    first = next(pictures, None)
    if first is None:
        raise InputError("Expected at least one frame to write, got none.")
    rate = Fraction(fps).limit_denominator(1001)
    options = {"preset": "veryfast", "g": "60"} | options
    stream = container.add_stream("libx264", rate=rate, options=options)
    height, width = first.shape[:2]
    codec = stream.codec_context
    codec.width, codec.height, codec.pix_fmt = width + width % 2, height + height % 2, "yuv420p"
    codec.thread_count = 1  # the same bytes on any machine
    codec.colorspace = 6  # BT.601, which the conversion from RGB uses
    if sound is not None:
        track = container.add_stream("aac", rate=SOUND_RATE, layout="mono")
        samples = av.AudioFrame.from_ndarray(np.asarray(sound, np.float32)[None], "fltp", "mono")
        samples.sample_rate, samples.pts = SOUND_RATE, 0
        container.mux([*track.encode(samples), *track.encode()])
    for picture in itertools.chain([first], pictures):
        rgb = picture if picture.ndim == 3 else np.dstack([picture] * 3)
        even = np.pad(rgb, ((0, height % 2), (0, width % 2), (0, 0)), mode="edge")
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(even), format="rgb24")
        container.mux(stream.encode(frame))
    container.mux(stream.encode())


def write_video(
    path: str | PathLike[str],
    frames: Iterable[np.ndarray],
    fps: float,
    sound: np.ndarray | None = None,
) -> None:
    """Write frames to an H.264 file. An odd side gains a pixel, as the codec demands.

    Parameters
    ----------
    path : path
        Its suffix, such as ``.mp4``, chooses the container.
    frames : iterable of uint8 ndarray of shape (H, W) or (H, W, 3)
        Grey or RGB pictures.
    fps : float
        Frames a second.
    sound : ndarray of shape (n_samples,), optional
        Samples in [-1, 1], 16,000 a second.

    Examples
    --------
    >>> import numpy as np
    >>> from sktwmhi.video import probe, write_video
    >>> write_video("dark.mp4", np.zeros((15, 48, 64), np.uint8), fps=30)
    >>> probe("dark.mp4").duration
    0.5
    """
    with atomic_path(path) as scratch, av.open(f"file:{scratch.absolute()}", "w") as container:
        _encode(container, frames, fps, {"crf": "16"}, sound)


def encode_preview(frames: Iterable[np.ndarray], fps: float) -> bytes:
    """Return frames, as :func:`write_video` takes them, as a small MP4 film for a page.

    It is fragmented, and its frames are stored in order, so a browser can join such films up.
    """
    film = io.BytesIO()
    layout = {"movflags": "empty_moov+default_base_moof+frag_keyframe"}
    # Left to choose by the processor, x264 gives a tiny picture other bytes from run to run.
    options = {"crf": "28", "bf": "0", "x264-params": "cpu-independent=1"}
    with av.open(film, "w", format="mp4", container_options=layout) as container:
        _encode(container, frames, fps, options)
    return film.getvalue()
