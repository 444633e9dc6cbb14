"""The frames of a video file between two times, none of them missing or damaged."""

import itertools
import math
from collections.abc import Iterator
from datetime import datetime

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from .._base.errors import ClipError
from .clip import DEFAULT_FPS, Clip
from .completeness import cut_short
from .container import BARE_STREAMS
from .limits import check_frame_size
from .pixels import to_picture
from .view import Layout, Resize

_PROGRESSIVE = (0, 1)  # FFmpeg's field orders "unknown" and "progressive"
_HIDE_LOSSES = ("asf", "flv", "mxf", "ogg")  # a gap in time is all that shows of damage
_MATROSKA_OVERHEAD = 128  # bytes of headers between two packets, at most
Timed = tuple[float, av.VideoFrame]


class VideoFile:
    """An open file. Its times are real seconds from the first frame that a player shows."""

    def __init__(self, clip: Clip, container: InputContainer, stream: av.VideoStream) -> None:
        self._name, self._container, self._stream = clip.name, container, stream
        codec = stream.codec_context
        codec.thread_count = 1  # callers run clips side by side, and threads can hide errors
        # H.264 marks the frames that it had to repair, and would raise at harmless faults, such
        # as the references that a seek leaves behind.
        if codec.name != "h264":
            codec.options = {"err_detect": "crccheck+explode"}
        self._stored_size = codec.width, codec.height
        self._interlaced = codec.field_order not in _PROGRESSIVE
        self._reformatter = VideoReformatter()
        kind = container.format.name
        # These store no display times, so frames are counted from the start.
        self._counted = kind in BARE_STREAMS or (kind == "avi" and codec.has_b_frames)
        rate = None if kind in BARE_STREAMS else stream.average_rate
        self.played_fps = float(rate or stream.guessed_rate or DEFAULT_FPS)
        self.fps = clip.fps or self.played_fps
        self._tick = float(stream.time_base or 1) * self.played_fps / self.fps
        self._origin = stream.start_time or 0
        self.has_audio = bool(container.streams.audio)
        self.created = _creation_time(container)
        self._resumed: list[float] = []
        self.last = self._last_time()

    def _time(self, timestamp: int) -> float:
        return (timestamp - self._origin) * self._tick

    def _damaged(self, time: float) -> ClipError:
        played = max(0, time) * self.fps / self.played_fps
        return ClipError(f"{self._name}: the video is damaged near {played:.2f} s.")

    def _packets(self) -> Iterator[av.Packet]:
        """Yield the video's packets, and note where the demuxer skipped what it could not read."""
        is_matroska = self._container.format.name.startswith("matroska")
        end = 0
        for packet in self._container.demux(*([] if is_matroska else [self._stream])):
            if is_matroska and packet.pos is not None and packet.pts is not None:
                if end and packet.pos > end + _MATROSKA_OVERHEAD:
                    self._resumed.append(self._time(packet.pts))
                end = max(end, packet.pos) + packet.size  # laced packets share one position
            if packet.stream is not self._stream:
                continue
            if packet.size:
                yield packet
            elif packet.dts is None:
                return

    def _rewind(self) -> None:
        if self._container.format.name in (*BARE_STREAMS, "mpegts", "mpeg"):
            self._container.seek(0, unsupported_byte_offset=True)
        else:
            self._container.seek(self._origin, stream=self._stream)

    def _packets_from(self, time: float) -> Iterator[av.Packet]:
        """Return the packets from a key frame that is shown no later than `time`."""
        target, step = time, 0.5
        while target > 0 and not self._counted:
            # Some formats land after the target, or between key frames.
            self._container.seek(self._origin + math.ceil(target / self._tick), stream=self._stream)
            packets = self._packets()
            for key in packets:
                if key.pts is not None and self._time(key.pts) > time:
                    break
                if key.is_keyframe and key.pts is not None:
                    # Pictures shown before a key frame may lean on the ones that were passed over.
                    rest = (p for p in packets if p.pts is None or p.pts >= key.pts)
                    return itertools.chain([key], rest)
            target, step = target - step, step * 2
        self._rewind()
        return self._packets()

    def _last_time(self) -> float:
        """Return the time of the last frame, from the last packets: headers can be wrong."""
        stream, container = self._stream, self._container
        kind = container.format.name
        if self._counted:
            count = sum(1 for _ in self._packets())
            if kind == "avi" and count < len(stream.index_entries):
                raise ClipError(f"{self._name}: the video is damaged: frames are missing.")
            return (count - 1) / self.fps
        ticks = stream.duration or (container.duration or 0) / 1e6 / (stream.time_base or 1)
        packets = self._packets_from(float(ticks) * self._tick)
        shown = (p.pts for p in packets if p.pts is not None and not p.is_discard)
        last = self._time(max(shown, default=self._origin))
        # These state their length, and may be cut where their size does not show it.
        promised = (
            float({"avi": stream.frames, "flv": ticks, "mxf": ticks}.get(kind, 0)) * self._tick
        )
        if last < promised - (1.5 / self.fps if kind == "mxf" else 0.5):
            raise cut_short(self._name, f"it has {last:.1f} s of {promised:.1f} s")
        return last

    def _has_lost(self, previous: float, time: float, start: float) -> bool:
        """Return whether the demuxer passed over frames between two times, after `start`."""
        if time - max(previous, start, 0) < 1.75 / self.fps:
            return False
        if self._container.format.name in _HIDE_LOSSES:
            return True
        # A gap alone may be a variable rate; with unread bytes, it is lost frames.
        return any(previous < moment <= time + 0.1 for moment in self._resumed)

    def _decode(self, start: float) -> Iterator[Timed]:
        codec = self._stream.codec_context
        may_skip = not (self._counted or self._interlaced)
        time, count = -math.inf, 0
        for packet in itertools.chain(self._packets_from(start), [None]):
            if packet is not None:
                if packet.is_corrupt:
                    raise self._damaged(max(time, start))
                is_early = may_skip and packet.pts is not None and self._time(packet.pts) < start
                codec.skip_frame = "NONREF" if is_early else "DEFAULT"
            try:
                frames = codec.decode(packet)
            except av.FFmpegError as error:
                raise self._damaged(max(time, start)) from error
            for frame in frames:
                previous = time
                if self._counted:
                    time = count / self.fps
                else:
                    time = previous + 1 / self.fps if frame.pts is None else self._time(frame.pts)
                count += 1
                if frame.is_corrupt or time < previous or self._has_lost(previous, time, start):
                    raise self._damaged(previous)
                if time > previous and time >= max(start, 0):
                    yield time, frame
        if time < self.last - 0.75 / self.fps and start <= self.last:
            raise self._damaged(time)

    def between(self, start: float, stop: float) -> Iterator[Timed]:
        """Yield the time and the stored picture of each frame from `start` to `stop`."""
        if self._interlaced:  # the filter needs the frame before
            frames = _deinterlace(self._decode(start - 1.5 / self.fps), self._stream)
        else:
            frames = self._decode(start)
        for time, frame in frames:
            if time > stop:
                return
            if time >= start:
                yield time, frame
            if time + 0.1 / self.fps > stop:
                return

    def layout(self, frame: av.VideoFrame) -> Layout:
        """Return how a player shows the frames."""
        a, b, c, d = 1, 0, 0, 1
        if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
            a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist()
        transpose = abs(b) > abs(a)
        flip_x, flip_y = (c < 0, b < 0) if transpose else (a < 0, d < 0)
        aspect = float(self._stream.sample_aspect_ratio or 1)
        layout = Layout(*self._stored_size, aspect, transpose, flip_x, flip_y)
        check_frame_size(self._name, *layout.size)
        return layout

    def picture(self, frame: av.VideoFrame, view: Resize, color: bool) -> np.ndarray:
        """Return a stored picture as uint8 of shape (H, W), or (H, W, 3) with `color`."""
        if (frame.width, frame.height) != self._stored_size:
            frame = frame.reformat(*self._stored_size)
        return to_picture(frame, view, color, self._reformatter)


def _deinterlace(frames: Iterator[Timed], stream: av.VideoStream) -> Iterator[Timed]:
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_buffer(template=stream),
        graph.add("yadif", "mode=send_frame:deint=interlaced"),
        graph.add("buffersink"),
    ).configure()
    times: list[float] = []
    for time, frame in itertools.chain(frames, [(math.inf, None)]):
        times.append(time)
        graph.vpush(frame)
        try:
            while True:
                whole = graph.vpull()
                yield times.pop(0), whole
        except (BlockingIOError, EOFError):
            pass


def _creation_time(container: InputContainer) -> datetime | None:
    try:
        return datetime.fromisoformat(container.metadata.get("creation_time", ""))
    except ValueError:
        return None
