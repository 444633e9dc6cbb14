"""Frames that arrive in real time, from a camera or a stream, and keeping up with them."""

import math
import threading
import time as clock
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import cv2
import numpy as np

from .._base.caller import caller, stop_if_cancelled
from .._base.errors import ClipError
from .frames import Timed

T = TypeVar("T")

SCHEMES = "rtsp", "rtsps", "rtmp", "http", "https", "udp", "tcp", "srt"
SIZE, FPS = (1280, 720), 30  # what a camera is asked for
FRESH, STALE = 0.15, 1.0  # seconds of waiting after which frames are thinned out, and dropped
SPARSE = 0.09  # seconds between those that are thinned out; the tracker needs ten a second
PATIENCE, RETRY = 10.0, 0.5  # seconds for which a lost camera is waited for, and between tries


def is_live(source: Any) -> bool:
    """Tell whether a source is a camera's number or a stream's address."""
    if isinstance(source, str):
        return source.lower().startswith(tuple(f"{scheme}://" for scheme in SCHEMES))
    return isinstance(source, int | np.integer) and not isinstance(source, bool)


def keeping_up(waiting: Sequence[tuple[float, T]]) -> list[tuple[float, T]]:
    """Return those of the timed frames that have piled up which there is time for.

    The longer a frame has waited, the likelier it is skipped. The newest never is.
    """
    kept, last = list[tuple[float, T]](), -math.inf
    for time, frame in waiting:
        age = waiting[-1][0] - time
        if age <= FRESH or (age <= STALE and time - last >= SPARSE):
            kept.append((last := time, frame))
    return kept


def _name(source: int | str) -> str:
    """Return what messages call a source. An address may hold a password."""
    if not isinstance(source, str):
        return f"camera {source}"
    scheme, _, rest = source.partition("://")
    return f"{scheme}://{rest.rpartition('@')[2].partition('/')[0].partition('?')[0]}"


def _open(source: int | str) -> Any:
    level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        if isinstance(source, str):
            limit = round(1000 * PATIENCE / 2)
            limits = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, limit, cv2.CAP_PROP_READ_TIMEOUT_MSEC, limit]
            return cv2.VideoCapture(source, cv2.CAP_FFMPEG, limits)
        capture = cv2.VideoCapture(int(source))
    finally:
        cv2.utils.logging.setLogLevel(level)
    # Uncompressed, most USB cameras give 720p at ten frames a second.
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, SIZE[0])
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, SIZE[1])
    capture.set(cv2.CAP_PROP_FPS, FPS)
    return capture


def _pictures(capture: Any) -> Iterator[np.ndarray]:
    try:
        while (picture := capture.read()[1]) is not None:
            yield cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)
    finally:
        capture.release()


def _filmed(source: int | str, capture: Any, stop: threading.Event) -> Iterator[Timed | None]:
    """Yield each frame with its time of arrival, and None when the camera is lost."""
    start = last = clock.monotonic()
    while True:
        has_worked = False
        for picture in _pictures(capture):
            last, has_worked = clock.monotonic(), True
            yield last - start, picture
        if has_worked:
            yield None
        if clock.monotonic() - last > PATIENCE or stop.wait(RETRY):
            return
        capture = _open(source)


def _newest(frames: Iterable[Timed | None], name: str, stop: threading.Event) -> Iterator[Timed]:
    """Yield what `keeping_up` leaves of frames that a thread reads as fast as they come."""
    waiting, arrived, note = deque[Timed](), threading.Condition(), caller().note

    def read() -> None:
        try:
            for timed in frames:
                if stop.is_set():
                    break
                if timed is None:
                    note(f"{name} gives no picture. Waiting {PATIENCE:.0f} s for it to come back.")
                    continue
                with arrived:
                    waiting.append(timed)
                    while timed[0] - waiting[0][0] > STALE:
                        waiting.popleft()
                    arrived.notify()
        finally:
            stop.set()

    (reader := threading.Thread(target=read, daemon=True)).start()
    try:
        last = -math.inf
        while waiting or not stop.is_set():
            stop_if_cancelled()
            with arrived:
                if not arrived.wait_for(lambda: waiting, 0.1):
                    continue
                timed = next(one for one in keeping_up([(last, None), *waiting]) if one[0] > last)
                while waiting and waiting[0][0] <= timed[0]:
                    waiting.popleft()
            last = timed[0]
            yield timed  # type: ignore[misc]
    finally:
        stop.set()
        reader.join(PATIENCE)


def live_frames(source: int | str) -> Iterator[Timed]:
    """Yield the RGB frames of a camera or a stream, timed from the start, and skip any backlog.

    A source that is lost is opened again. The frames end when it stays away.
    """
    if not (capture := _open(source)).isOpened():
        advice = "Check the address, and that it is sending."
        if not isinstance(source, str):
            advice = "Check that it is plugged in, allowed, and not in use by another program."
        raise ClipError(f"{_name(source)}: it cannot be opened. {advice}")
    if isinstance(source, str) and capture.get(cv2.CAP_PROP_FRAME_COUNT) > 0:  # a finished video
        yield from ((capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, one) for one in _pictures(capture))
        return
    stop = threading.Event()
    yield from _newest(_filmed(source, capture, stop), _name(source), stop)
