"""Small films for the tests of reading and splitting."""

import av
import cv2
import numpy as np
from scipy.special import ndtr


def numbered(n_frames=30, height=48, width=64):
    """Return frames with a textured half, a bright corner, and their index as a grey level."""
    texture = np.random.default_rng(0).integers(60, 190, (height // 2, width + n_frames))
    frames = np.zeros((n_frames, height, width), np.uint8)
    for index, frame in enumerate(frames):
        frame[: height // 2] = 20 + 5 * (index % 40)
        frame[height // 2 :] = texture[:, index : index + width]
    frames[:, :8, :8] = 250
    return frames


def indices(frames):
    """Return the index, modulo 40, that each frame of `numbered` shows."""
    return np.rint((frames[:, 4:16, 24:56].mean(axis=(1, 2)) - 20) / 5).astype(int).tolist()


def encode(
    path,
    frames,
    fps=30,
    codec="libx264",
    pixels="yuv420p",
    options=(),
    muxer=(),
    pts=None,
    tag=None,
):
    """Write grey frames; `tag` may change the stream before the first one."""
    with av.open(str(path), "w", container_options=dict(muxer)) as container:
        quality = {"crf": "12"} if codec in ("libx264", "libx265") else {"b": "3M"}
        stream = container.add_stream(
            codec, rate=fps, options={"g": "10", **quality, **dict(options)}
        )
        stream.codec_context.height, stream.codec_context.width = frames.shape[1:3]
        stream.codec_context.pix_fmt = pixels
        if tag:
            tag(stream)
        for index, picture in enumerate(frames):
            rgb = picture if picture.ndim == 3 else np.dstack([picture] * 3)
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")
            frame.pts = index if pts is None else int(pts[index])
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def arm(angles, seed=0):
    """Return frames of a figure whose arm has the given angles, before a textured wall."""
    wall = np.random.default_rng(seed).normal(128, 40, (90, 120))
    frames = np.repeat(cv2.GaussianBlur(wall, (0, 0), 1.5).astype(np.uint8)[None], len(angles), 0)
    for frame, angle in zip(frames, angles, strict=True):
        cv2.rectangle(frame, (44, 35), (56, 85), 40, -1)
        tip = np.rint(16 * np.array([50 + 32 * np.sin(angle), 40 + 32 * np.cos(angle)]))
        cv2.line(frame, (800, 640), tuple(tip.astype(int).tolist()), 230, 5, cv2.LINE_AA, 4)
    return frames


def strokes(times, duration, fps=30):
    """Return the angles of an arm that is fastest at `times`, and swings slowly back."""
    since = np.arange(0, duration, 1 / fps)[:, None] - np.asarray(times)
    return 0.5 + 2.2 * (ndtr(since / 0.07) - ndtr((since - 0.7) / 0.2)).sum(axis=1)


def knocks(times, duration, loudness=0.4, seed=0):
    """Return 16 kHz noise with a sharp sound at each time."""
    rng = np.random.default_rng(seed)
    sound = rng.normal(0, 0.01, round(duration * 16000))
    for time, level in zip(times, np.broadcast_to(loudness, len(times)), strict=True):
        part = sound[round(time * 16000) :][:800]
        part += level * rng.normal(0, 1, len(part)) * np.exp(-np.arange(len(part)) / 100)
    return sound.clip(-1, 1)
