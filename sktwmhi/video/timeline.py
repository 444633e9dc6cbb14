"""When a player shows each frame of a file, from the timestamps of its packets."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer

from .._base.cache import Arrays, as_arrays, fetch, from_arrays, key_of
from .._base.errors import ClipError
from .clip import DEFAULT_FPS, Clip
from .completeness import cut_short
from .container import BARE_STREAMS, MPEG_STREAMS, is_interlaced, packets_of, seek_key
from .joins import Join, is_jump
from .limits import MAX_WINDOW_SECONDS
from .rates import capture_rate, is_rate_of, played_rate

_HEAD_PACKETS, _HEAD_BYTES = 100, 2**22  # of a long file, these are compared with its stated rate
_REORDERED = 16  # packets by which a codec may store a frame out of order
_OWN_ZERO = ("mov", "matroska")


class _Stamp(NamedTuple):
    """What is kept of a packet."""

    shown: int | None
    decoded: int | None
    position: int | None
    is_key: bool
    is_hidden: bool


class Timeline(NamedTuple):
    """A file's clock. Its timestamps are in ticks, and run on across joins."""

    stamps: np.ndarray  #: those of the frames, rising; a long file's middle may be left out
    tick: float  #: a player's seconds per tick
    origin: float  #: the timestamp at which a player shows 0:00
    is_counted: bool  #: whether packets lack display times, so that the n-th frame has `stamps[n]`
    start: int  #: where to seek for the first key frame
    rate: float  #: frames per second in a player
    filmed_rate: float  #: frames per real second
    joins: tuple[Join, ...] = ()
    keys: Sequence[Sequence[int]] = ()  #: timestamp and byte of each key frame, if it has joins


def timeline_of(
    clip: Clip, container: InputContainer, stream: av.VideoStream, whole: bool = False
) -> Timeline:
    """Return the clock of a file that was just opened. It is measured once for all its windows."""

    def measured() -> Arrays:
        stamps, *facts, joins, keys = _measure(clip.name, container, stream, whole)
        listed = [(join.position, join.shift, [*join.flagged]) for join in joins]
        return {"stamps": stamps} | as_arrays([facts, listed, keys])

    key = key_of(timeline_of, Clip(clip.source).identity(quick=True), whole)
    facts, listed, keys = from_arrays(found := fetch(key, measured, on_disk=False))
    joins = tuple(Join(position, shift, frozenset(flagged)) for position, shift, flagged in listed)
    return Timeline(found["stamps"], *facts)._replace(joins=joins, keys=keys)


def _measure(name: str, container: InputContainer, stream: av.VideoStream, whole: bool) -> Timeline:
    packets = packets_of(container, stream)
    n_skipped, head = _head(packets)
    if not head:
        raise _undecodable(name)
    kind = container.format.name
    if kind in BARE_STREAMS or (kind == "avi" and stream.codec_context.has_b_frames):
        stamps = [*map(_stamp, head), *map(_stamp, packets)]
        timeline = _counted(container, stream, head, stamps)
        is_short = n_skipped + len(stamps) < len(stream.index_entries)
    else:
        timeline = _timed(name, container, stream, head, packets, whole or n_skipped > 0)
        is_short = False
    # An AVI's times are counts of chunks. Unlike a cut, a lost first key frame leaves it short.
    end = timeline.stamps[-1] + 1.5 / timeline.rate / timeline.tick
    if kind == "avi" and (is_short or (n_skipped and end < stream.frames)):
        raise ClipError(f"{name}: the video is damaged: frames are missing.")
    return timeline


def _undecodable(name: str) -> ClipError:
    return ClipError(f"{name}: the video is damaged: no frame can be decoded.")


def _counted(
    container: InputContainer, stream: av.VideoStream, head: list[av.Packet], stamps: list[_Stamp]
) -> Timeline:
    """Return the clock of a file that stores no display times."""
    n_leading, stride = _count_head(head, stream)
    frames = stamps[n_leading::stride]
    if container.format.name == "avi":  # each chunk is a tick, and an empty one repeats the picture
        shown, tick = np.array([frame.decoded for frame in frames]), float(stream.time_base or 1)
        rate = played_rate(shown * tick, stream)
    else:
        rate = float(stream.guessed_rate or DEFAULT_FPS)
        shown, tick = np.arange(len(frames)), 1 / rate
    filmed = capture_rate(shown * tick, rate, container, stream)
    return Timeline(shown, tick, 0, True, stamps[0].decoded or 0, rate, filmed)


def _timed(
    name: str,
    container: InputContainer,
    stream: av.VideoStream,
    head: list[av.Packet],
    packets: Iterator[av.Packet],
    whole: bool,
) -> Timeline:
    """Return the clock of a file with display times. A long and regular one is read at its ends."""
    kind, tick = container.format.name.split(",")[0], float(stream.time_base or 1)
    stamps = [_stamp(packet) for packet in head]
    stated = float(stream.average_rate or stream.guessed_rate or DEFAULT_FPS)
    start = max(stream.start_time or 0, head[0].pts or 0)
    first, spacing = _decode_head(head, stream, stated)
    shown = _shown(stamps, first, spacing)
    stamps += map(_stamp, itertools.islice(packets, 1))
    ticks = stream.duration or (container.duration or 0) / 1e6 / tick
    # An MP4's rate is the average of its timestamps, which may vary. An MPEG stream may be joined.
    is_regular = is_rate_of(stated, shown[:-_REORDERED] * tick, 0.3 if kind == "mov" else 0.02)
    whole = whole or len(stamps) == len(head) or kind in MPEG_STREAMS or not (is_regular and ticks)
    joins: tuple[Join, ...] = ()
    if whole:
        stamps += map(_stamp, packets)
        if kind in MPEG_STREAMS:
            stamps, joins = _join(stamps, spacing, tick)
        shown = _shown(stamps, first, spacing)
        if not len(shown):
            raise _undecodable(name)
    rate = played_rate(shown * tick, stream) if whole else stated
    filmed = capture_rate(shown * tick, rate, container, stream)
    if not whole:
        end = (stream.start_time or 0) + ticks
        tail = seek_key(container, stream, end, start, lambda: packets_of(container, stream))
        shown = np.union1d(shown, _shown(map(_stamp, tail), first, spacing))
    # These state their length, and may be cut where their size does not show it.
    promised = {"avi": stream.frames, "flv": ticks, "mxf": ticks}.get(kind, 0) * tick
    origin = _origin(container, stream, int(shown[0]))
    last = (shown[-1] - (0 if kind == "flv" else origin)) * tick
    if last < promised - (1.5 / rate if kind == "mxf" else max(0.5, 1.5 / rate)):
        raise cut_short(name, f"it has {last:.1f} s of {promised:.1f} s")
    keys = [(s.shown, s.position) for s in stamps if joins and s.is_key]
    placed = tuple((key, byte) for key, byte in keys if key is not None and byte is not None)
    return Timeline(shown, tick, origin, False, start, rate, filmed, joins, placed)


def _stamp(packet: av.Packet) -> _Stamp:
    return _Stamp(packet.pts, packet.dts, packet.pos, packet.is_keyframe, packet.is_discard)


def _head(packets: Iterator[av.Packet]) -> tuple[int, list[av.Packet]]:
    """Return how many packets precede the first key frame, and the first few from there on."""
    n_skipped, n_bytes = 0, 0
    head: list[av.Packet] = []
    for packet in packets:
        if not head and not packet.is_keyframe:
            n_skipped += 1
            continue
        head.append(packet)
        n_bytes += packet.size
        if len(head) >= (2 * _REORDERED if n_bytes > _HEAD_BYTES else _HEAD_PACKETS):
            break
    return n_skipped, head


def _decoded(packets: list[av.Packet], stream: av.VideoStream) -> Iterator[int]:
    """Yield the timestamps of the frames that come of some packets. Damage is judged later."""
    for packet in [*packets, None]:
        with suppress(av.FFmpegError):
            frames = stream.codec_context.decode(packet)
            yield from (frame.pts for frame in frames if frame.pts is not None)


def _may_have_fields(stream: av.VideoStream, stated: float) -> bool:
    codec = stream.codec_context
    is_doubled = stated > 1.5 * (codec.framerate or math.inf)
    return codec.name == "h264" and (is_interlaced(stream) or is_doubled)


def _decode_head(head: list[av.Packet], stream: av.VideoStream, stated: float) -> tuple[float, int]:
    """Return the first frame's timestamp, and the least ticks between frames made of two packets.

    Only the decoder knows whether the pictures that lead a key frame lean on ones that were cut
    off, and whether a packet is a frame or a field.
    """
    stamps = [packet.pts for packet in head if packet.pts is not None and not packet.is_discard]
    key = -math.inf if head[0].pts is None else head[0].pts
    has_fields = _may_have_fields(stream, stated)
    if not has_fields and min(stamps, default=key) >= key:
        return key, 0
    frames = list(itertools.islice(_decoded(head, stream), 4 if has_fields else 1))
    steps = np.diff(sorted(set(frames)))
    is_paired = len(steps) and any(frames[0] < t < frames[-1] for t in set(stamps) - set(frames))
    spacing = int(steps.min()) if is_paired or (len(steps) and is_interlaced(stream)) else 0
    return min([key, *frames]), spacing


def _count_head(head: list[av.Packet], stream: av.VideoStream) -> tuple[int, int]:
    """Return the packets that lead the first key frame and give no frame, and those to a frame."""
    for number, packet in enumerate(head := head[:_REORDERED]):
        packet.pts = packet.dts = number
    used = sorted(_decoded(head, stream))
    if len(used) < 2:
        return 0, 1
    stride = 2 if all(number % 2 == 0 for number in used) else 1
    return max(0, used[1] - stride), stride


def _shown(stamps: Iterable[_Stamp], first: float, spacing: int) -> np.ndarray:
    """Return the frames' timestamps in order, without those of second fields."""
    visible = (s.shown for s in stamps if s.shown is not None and not s.is_hidden)
    shown: list[int] = []
    for stamp in sorted(visible):
        if stamp >= first and (not shown or stamp - shown[-1] > 0.75 * spacing):
            shown.append(stamp)
    return np.array(shown, np.int64)


def _join(stamps: list[_Stamp], spacing: int, tick: float) -> tuple[list[_Stamp], tuple[Join, ...]]:
    """Return the packets with each part's clock carrying on from the last, and the joins."""
    parts: list[list[_Stamp]] = [[]]
    previous = None
    for stamp in stamps:
        if stamp.decoded is not None and stamp.shown is not None and stamp.position is not None:
            if previous is not None and is_jump((stamp.decoded - previous) * tick):
                parts.append([])
            previous = stamp.decoded
        parts[-1].append(stamp)
    joined: list[_Stamp] = []
    joins, step, end = [], 1 / DEFAULT_FPS / tick, 0
    for part in parts:
        shown = _shown(part, -math.inf, spacing)
        shift = end - int(shown[0]) if joined else 0
        if joined:
            # The demuxer flags a packet or two before a break in its counters.
            flagged = frozenset(stamp.shown for stamp in joined[-3:] if stamp.shown is not None)
            joins.append(Join(part[0].position or 0, shift, flagged))
        joined += [s if s.shown is None else s._replace(shown=s.shown + shift) for s in part]
        if len(shown):
            step = float(np.median(np.diff(shown))) if len(shown) > 1 else step
            end = int(shown[-1]) + shift + round(step)
            if not spacing and any(stamp.shown is None for stamp in part[-_REORDERED:]):
                joined.append(_Stamp(end, None, None, False, False))  # the last frame had no time
                end += round(step)
    return joined, tuple(joins)


def _origin(container: InputContainer, stream: av.VideoStream, first: int) -> float:
    """Return the timestamp at which a player starts: with the picture, or with an earlier sound."""
    kind, tick = container.format.name.split(",")[0], stream.time_base or 1
    if kind == "avi":
        return 0
    picture = first if stream.start_time is None else min(stream.start_time, first)
    tracks = [track for track in container.streams.audio if track.start_time is not None]
    starts = [(track.start_time or 0) * (track.time_base or 1) / tick for track in tracks]
    # A track that starts long before the picture is on another clock.
    sound = min((t for t in starts if (picture - t) * tick < MAX_WINDOW_SECONDS), default=picture)
    if sound >= picture:
        return picture
    # Sound is cut in whole packets and primed, so it starts only near the zero of such a file.
    return min(0, picture) if kind in _OWN_ZERO and sound * tick < 0.1 else float(sound)
