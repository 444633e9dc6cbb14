"""MPEG streams that were joined end to end, so that their clock jumps."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import av

MAX_JUMP = 10.0  # seconds by which a clock may leap ahead and still be the same one, as in FFmpeg


class Join(NamedTuple):
    """The start of a part of a file whose timestamps are on a new clock."""

    position: int  #: the byte of its first picture
    shift: int  #: the picture's ticks to add to its timestamps
    flagged: frozenset[int]  #: timestamps before it whose packets the demuxer may take for damaged


def is_jump(seconds: float) -> bool:
    """Tell whether the step from one packet's time of decoding to the next begins a new clock."""
    return not -0.01 <= seconds <= MAX_JUMP


def across_joins(
    packets: Iterator[av.Packet], joins: Sequence[Join], tick: float
) -> Iterator[av.Packet]:
    """Yield one track's packets on a clock that runs on. `tick` is the picture's, in seconds."""
    positions = [join.position for join in joins]
    part, previous = 0, None
    for packet in packets:
        if joins and packet.pts is not None and packet.dts is not None:
            unit = float(packet.time_base or tick)
            by_position = bisect_right(positions, packet.pos or 0)
            # A part's sound may be stored ahead of its first picture.
            has_jumped = previous is not None and is_jump((packet.dts - previous) * unit)
            is_sound = isinstance(packet.stream, av.AudioStream)
            part = min(max(by_position, part + (has_jumped and is_sound)), len(joins))
            previous = packet.dts
            shift = round(joins[part - 1].shift * tick / unit) if part else 0
            packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
        yield packet
