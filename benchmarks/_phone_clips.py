"""Video as a phone saves it: H.264 of 1920x1080, at a phone's bit rate.

A clip has the TW-MHI paper's size: 2 s at 120 fps, with a key frame every 60. The first 1.5 s,
which no window reaches, are encoded once and shared by all files.
"""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import av
import cv2
import numpy as np
import pandas as pd
from _common import real_clips

from sktwmhi import load_clips, make_swings, read_clip
from sktwmhi.video import iter_frames
from sktwmhi.video.sound import SOUND_RATE, iter_sound

SIZE = 1920, 1080
FPS, GOP, N_FRAMES, BIT_RATE = 120, 60, 240, 30_000_000
EVENT, BEFORE = (N_FRAMES - 1) / FPS, 40 / FPS
LONG_FPS, LONG_BIT_RATE = 30, 16_000_000
STROKES = "forehand", "backhand", "backhand_slice"

_GRAIN = np.random.default_rng(1).integers(0, 7, (2 * SIZE[1], SIZE[0]), np.uint8)


def _filmed(frames: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Add a sensor's noise to frames of planar YUV."""
    rng = np.random.default_rng(0)
    for frame in frames:
        luma, start = frame[: SIZE[1]], rng.integers(SIZE[1])
        cv2.addWeighted(luma, 1, _GRAIN[start : start + SIZE[1]], 1, -3, luma)
        yield frame


def _enlarged(picture: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(cv2.resize(picture, SIZE), cv2.COLOR_RGB2YUV_I420)


def _encode(frames: Iterable[np.ndarray], fps: int = FPS, bit_rate: int = BIT_RATE) -> bytes:
    with av.open(buffer := io.BytesIO(), "w", format="mp4") as container:
        # A phone writes one slice to a frame, which only a thread for each frame can share out.
        settings = "cabac=1:deblock=0,0:8x8dct=1:sliced-threads=0"
        options = {"preset": "ultrafast", "x264-params": settings}
        stream = container.add_stream("libx264", fps, options, width=SIZE[0], height=SIZE[1])
        stream.codec_context.bit_rate, stream.codec_context.gop_size = bit_rate, min(fps, GOP)
        for frame in _filmed(frames):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="yuv420p")))
        container.mux(stream.encode())
    return buffer.getvalue()


def _join(parts: list[bytes], path: Path, fps: int = FPS, sound: np.ndarray | None = None) -> None:
    with av.open(path, "w") as joined:
        stream, number = None, 0
        track = None if sound is None else joined.add_stream("aac", SOUND_RATE, layout="mono")
        for part in parts:
            with av.open(io.BytesIO(part)) as source:
                first = number
                stream = stream or joined.add_stream_from_template(source.streams.video[0])
                for packet in source.demux():
                    if packet.size:
                        packet.stream, packet.time_base = stream, Fraction(1, fps)
                        packet.pts, packet.dts, packet.duration = number, number, 1
                        joined.mux(packet)
                        number += 1
                if track:
                    piece = sound[
                        round(first * SOUND_RATE / fps) : round(number * SOUND_RATE / fps)
                    ]
                    samples = av.AudioFrame.from_ndarray(piece[None], "fltp", "mono")
                    samples.sample_rate = SOUND_RATE
                    joined.mux(track.encode(samples))


def _written(folder: Path, endings: Iterable[np.ndarray], columns: dict[str, object]) -> Path:
    """Write a clip that ends in each run of `GOP` frames, and their table, unless it is there."""
    if (labels := folder / "labels.csv").exists():
        return labels
    folder.mkdir(parents=True, exist_ok=True)
    names, lead_in = [], b""
    for frames in endings:
        lead_in = lead_in or _encode(frames[t % GOP].copy() for t in range(N_FRAMES - GOP))
        names.append(f"{len(names):04}.mp4")
        _join([lead_in, _encode(frames)], folder / names[-1])
    pd.DataFrame({"file": names, **columns, "event_seconds": EVENT}).to_csv(labels, index=False)
    return labels


def drawn_clips(store: Path, n_clips: int) -> Path:
    """Return a table of clips of a synthetic athlete."""
    swings = make_swings(n_clips, size=256, noise=0, random_state=0)
    levels = np.random.default_rng(0).uniform(70, 150, (54, 96))
    scene = cv2.resize(levels, SIZE, interpolation=cv2.INTER_CUBIC)
    scene = np.vstack([scene, np.full((SIZE[1] // 2, SIZE[0]), 128)]).astype(np.uint8)

    def ending(pictures: np.ndarray) -> np.ndarray:
        frames = np.repeat(scene[None], GOP, axis=0)
        for frame, picture in zip(frames, pictures[np.arange(41 - GOP, 41).clip(0)], strict=True):
            frame[140:940, 560:1360] = cv2.resize(picture, (800, 800))
        return frames

    endings = (ending(clip.source) for clip in swings.clips)
    return _written(store / f"drawn-{n_clips}", endings, {"label": swings.target})


def _interpolated(pictures: np.ndarray, factor: int) -> Iterator[np.ndarray]:
    """Yield `factor` pictures for each but the first, by moving it back along the optical flow."""
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    grid = np.indices(pictures.shape[1:3], np.float32)[::-1].transpose(1, 2, 0).copy()
    for earlier, later in pairwise(pictures):
        back = flow.calc(*(cv2.cvtColor(p, cv2.COLOR_RGB2GRAY) for p in (later, earlier)), None)
        for step in range(factor - 1, -1, -1):
            places = grid - back * np.float32(step / factor)
            yield cv2.remap(later, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def real_strokes(store: Path) -> Path:
    """Return a table of three strokes of `tennis`: the middle of each, enlarged and at 120 fps."""
    data = load_clips(real_clips("tennis") / "labels.csv")
    chosen = np.flatnonzero(np.isin(data.target, STROKES))

    def ending(index: int) -> np.ndarray:
        pictures = read_clip(data.clips[index], color=True).frames
        middle = pictures[len(pictures) // 2 - 10 :][: GOP // 4 + 1]
        return np.array([*map(_enlarged, _interpolated(middle, 4))])

    columns = {"label": data.target[chosen], "scene": data.recordings[chosen]}
    return _written(store / "strokes", map(ending, chosen), columns)


def long_recording(store: Path, minutes: int) -> Path:
    """Return a minute of a real rally with its sound, enlarged and repeated."""
    rally = real_clips("../recordings") / "rally1.mp4"
    if not (minute := store / "rally-1.mp4").exists():
        store.mkdir(parents=True, exist_ok=True)
        frames = iter_frames(rally, color=True)
        pictures = (_enlarged(frame) for time, frame in frames if time < 60)
        minute.write_bytes(_encode(pictures, LONG_FPS, LONG_BIT_RATE))
    if not (path := store / f"rally-{minutes}.mp4").exists():
        sound = np.tile(
            np.concatenate([piece for _, piece in iter_sound(rally, "")])[: 60 * SOUND_RATE],
            minutes,
        )
        _join([minute.read_bytes()] * minutes, path, LONG_FPS, sound)
    return path


def large_kicks(store: Path, size: tuple[int, int], fps: int) -> Path:
    """Return a table of 2 s of each of `shots`, enlarged, with a key frame every half second."""
    data, folder = load_clips(real_clips("shots") / "labels.csv"), store / f"{size[1]}p{fps}"
    chosen = [index for index, clip in enumerate(data.clips) if (clip.event or 0) > 1][:20]
    if (labels := folder / "labels.csv").exists():
        return labels
    folder.mkdir(parents=True, exist_ok=True)
    for index in chosen:
        window = read_clip(replace(data.clips[index], before=1), color=True).frames
        with av.open(folder / f"{index}.mp4", "w") as container:
            stream = container.add_stream("libx264", fps, {"preset": "ultrafast"})
            codec = stream.codec_context
            (codec.height, codec.width), codec.gop_size = size, fps // 2
            for t in (np.arange(2 * fps) * 30 // fps - 29).clip(0):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(window[t])))
            container.mux(stream.encode())
    columns = {"label": np.arange(len(chosen)) % 2, "event_seconds": 2 - 1 / fps}
    pd.DataFrame({"file": [f"{i}.mp4" for i in chosen], **columns}).to_csv(labels, index=False)
    return labels
