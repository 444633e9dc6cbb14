"""The frames of a video file between two times, none of them missing or damaged."""

import itertools
import math
from collections.abc import Iterator

import av
import numpy as np
from av.container import InputContainer
from av.filter import Graph
from av.video.reformatter import VideoReformatter

from .._base.errors import ClipError
from .._base.parallel import MOST_THREADS, free_cores
from .clip import Clip
from .container import dates_of, from_key, is_interlaced, open_video, packets_of, seek_key
from .joins import across_joins
from .limits import check_frame_size
from .pixels import to_picture
from .timeline import timeline_of
from .view import Layout, Resize

_HIDE_LOSSES = ("asf", "flv", "mxf", "ogg")  # a gap in time is all that shows of damage
_MATROSKA_OVERHEAD = 128  # bytes of headers between two packets, at most
_THREADED = ("h264", "hevc")  # what cameras write; other decoders' threads may hide damage
Timed = tuple[float, av.VideoFrame]


class VideoFile:
    """An open file. Its times are those that a player shows, in real seconds."""

    def __init__(self, clip: Clip, container: InputContainer, stream: av.VideoStream) -> None:
        self._clip, self._name, self._container, self._stream = clip, clip.name, container, stream
        codec = stream.codec_context
        codec.thread_count = 1
        # H.264 marks the frames that it had to repair, and would raise at harmless faults, such
        # as the references that a seek leaves behind.
        if codec.name != "h264":
            codec.options = {"err_detect": "crccheck+explode"}
        self._stored_size = codec.width, codec.height
        self._interlaced = is_interlaced(stream)
        self._reformatter = VideoReformatter()
        self._timeline = timeline = timeline_of(clip, container, stream)
        self.played_fps = timeline.rate
        self.fps = clip.fps or timeline.filmed_rate
        self._tick = timeline.tick * self.played_fps / self.fps
        self.first, self.last = (self._time(int(timeline.stamps[end])) for end in (0, -1))
        self.has_audio = bool(container.streams.audio)
        self.filmed, self.created = dates_of(container, stream)
        self._resumed: list[float] = []

    def _time(self, timestamp: float) -> float:
        return (timestamp - self._timeline.origin) * self._tick

    def _damaged(self, time: float) -> ClipError:
        played = max(self.first, time) * self.fps / self.played_fps
        return ClipError(f"{self._name}: the video is damaged near {played:.2f} s.")

    def _packets(self) -> Iterator[av.Packet]:
        if self._container.format.name.startswith("matroska"):
            return self._matroska_packets()
        packets = packets_of(self._container, self._stream)
        return across_joins(packets, self._timeline.joins, self._timeline.tick)

    def _matroska_packets(self) -> Iterator[av.Packet]:
        """Yield the video's packets, and note where the demuxer skipped what it could not read."""
        end = 0
        for packet in self._container.demux():
            if packet.pos is not None and packet.pts is not None:
                if end and packet.pos > end + _MATROSKA_OVERHEAD:
                    self._resumed.append(self._time(packet.pts))
                # Laced packets share one position, and an alpha picture follows its packet.
                added = sum(data.data_size for data in packet.iter_sidedata())
                end = max(end, packet.pos) + packet.size + added
            if packet.stream is self._stream and packet.size:
                yield packet

    def _packets_from(self, time: float) -> Iterator[av.Packet]:
        """Return the packets from a key frame that is shown no later than `time`."""
        timeline = self._timeline
        stamp = timeline.origin + time / self._tick
        if earlier := [key for key in timeline.keys if key[0] <= stamp]:
            shown, position = earlier[-1]  # a timestamp may occur in every part
            self._container.seek(position, unsupported_byte_offset=True)
            packets = self._packets()
            if key := next((packet for packet in packets if packet.pts == shown), None):
                return from_key(key, packets)
        if timeline.is_counted or timeline.joins or time <= self.first:
            stamp = -math.inf
        return seek_key(self._container, self._stream, stamp, timeline.start, self._packets)

    def _is_spoilt(self, packet: av.Packet) -> bool:
        joins = self._timeline.joins
        if packet.is_corrupt:
            return not any(packet.pts in join.flagged for join in joins)
        return not packet.is_keyframe and any(packet.pos == join.position for join in joins)

    def _has_lost(self, previous: float, time: float, start: float) -> bool:
        """Return whether the demuxer passed over frames between two times, after `start`."""
        if time - max(previous, start, self.first) < 1.75 / self.fps:
            return False
        if self._container.format.name in _HIDE_LOSSES:
            return True
        # A gap alone may be a variable rate; with unread bytes, it is lost frames.
        return any(previous < moment <= time + 0.1 for moment in self._resumed)

    def _decode(self, start: float) -> Iterator[Timed]:
        codec = self._stream.codec_context
        is_counted, stamps = self._timeline.is_counted, self._timeline.stamps
        may_skip = not (is_counted or self._interlaced)
        time, counted = -math.inf, map(int, stamps)
        for packet in itertools.chain(self._packets_from(start), [None]):
            if packet is not None:
                if self._is_spoilt(packet):
                    raise self._damaged(max(time, start))
                is_early = may_skip and packet.pts is not None and self._time(packet.pts) < start
                codec.skip_frame = "NONREF" if is_early else "DEFAULT"
            try:
                frames = codec.decode(packet)
            except av.FFmpegError as error:
                raise self._damaged(max(time, start)) from error
            for frame in frames:
                previous, stamp = time, next(counted, None) if is_counted else frame.pts
                time = previous + 1 / self.fps if stamp is None else self._time(stamp)
                if frame.is_corrupt or time < previous or self._has_lost(previous, time, start):
                    raise self._damaged(previous)
                if time > previous and time >= max(start, self.first):
                    yield time, frame
        if time < self.last - 0.75 / self.fps and start <= self.last:
            raise self._damaged(time)

    def between(self, start: float, stop: float) -> Iterator[Timed]:
        """Yield the time and the stored picture of each frame from `start` to `stop`."""
        codec, n_threads = self._stream.codec_context, min(free_cores(), MOST_THREADS)
        if n_threads > 1 and codec.name in _THREADED and not codec.is_open:
            codec.thread_type, codec.thread_count = "FRAME", n_threads  # slice threads hide damage
            # H.264 would give out a frame before the thread that decodes it has marked it damaged.
            codec.reorder_depth += n_threads
        try:
            for time, frame in self._between(start, stop):
                yield time, frame
                start = time + 1e-9
        except ClipError:
            if codec.thread_count == 1:
                raise
            assert self._clip.path
            # Threads read ahead, so the damage may lie past the window. One thread decides.
            with open_video(self._clip.path, self._name) as opened:
                yield from VideoFile(self._clip, *opened)._between(start, stop)

    def _between(self, start: float, stop: float) -> Iterator[Timed]:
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

    def sample(self, time: float) -> av.VideoFrame | None:
        """Return a frame of the shape that shows at `time`, at the cost of one key frame."""
        start = self.first
        if time > start + 1 / self.fps and not self._timeline.is_counted:
            for packet in self._packets_from(time):  # a seek may land several key frames early
                if packet.pts is not None and self._time(packet.pts) > time:
                    break
                if packet.pts is not None and packet.is_keyframe:
                    start = self._time(packet.pts)
        return next((frame for _, frame in self._decode(start)), None)

    def size(self, frame: av.VideoFrame) -> tuple[int, int]:
        """Return the size at which a frame is used: the file's, unless that would squash it."""
        width, height = self._stored_size
        is_alike = math.isclose(frame.width * height, frame.height * width, rel_tol=0.02)
        return self._stored_size if is_alike else (frame.width, frame.height)

    def layout(self, frame: av.VideoFrame) -> Layout:
        """Return how a player shows the frames."""
        a, b, c, d = 1, 0, 0, 1
        if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
            a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        transpose = abs(b) > abs(a)
        flip_x, flip_y = (c < 0, b < 0) if transpose else (a < 0, d < 0)
        size = self.size(frame)
        stated = self._stream if size == self._stored_size else self._stream.codec_context
        layout = Layout(*size, float(stated.sample_aspect_ratio or 1), transpose, flip_x, flip_y)
        check_frame_size(self._name, *layout.size)
        return layout

    def picture(self, frame: av.VideoFrame, view: Resize, color: bool) -> np.ndarray:
        """Return a stored picture as uint8 of shape (H, W), or (H, W, 3) with `color`."""
        if (frame.width, frame.height) != (size := self.size(frame)):
            frame = frame.reformat(*size)
        return to_picture(frame, view, color, self._reformatter)


def _deinterlace(frames: Iterator[Timed], stream: av.VideoStream) -> Iterator[Timed]:
    for size, run in itertools.groupby(frames, lambda timed: (timed[1].width, timed[1].height)):
        yield from _deinterlace_run(run, stream, *size)


def _deinterlace_run(
    frames: Iterator[Timed], stream: av.VideoStream, width: int, height: int
) -> Iterator[Timed]:
    graph = Graph()
    graph.link_nodes(
        graph.add_buffer(template=stream, width=width, height=height),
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
