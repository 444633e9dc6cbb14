"""Finding copies of one clip, which would sit on both sides of a split."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import euclidean_distances
from xxhash import xxh3_128_hexdigest

from ..features.summary import Summary
from ..video.clip import Clip

SUSPECTS = 4  # each clip is compared frame by frame with this many that look most like it
MOST_COPIES = 20  # and with more, up to a quarter of the set, while they all might be copies
COMPARED = 256  # frames of the shorter clip, at most, so that memory grows only with length
IDENTICAL, DIFFERENT = 0.02, 0.2  # mismatches that settle the question
CLOSER = 0.5  # between those, a copy is this much closer than real repetitions are
REPLAYED = 3  # and this much closer again, if it lies at another time of the same recording
SAME_STROKE = 0.3  # seconds; overlapping windows that end closer than this show one stroke
ASIDE = 0.05  # of the picture; athletes who start further apart are two people


def _mismatch(one: np.ndarray, other: np.ndarray, overhang: int) -> float:
    """Return how badly two clips' centred frames (T, d) match, as a share of how they vary.

    The shorter clip is stretched over the longer, and also slid along it and past either end by up
    to `overhang` frames.
    """
    short, long = sorted((one, other), key=len)
    origin = short.mean(axis=0)
    frames = np.unique(np.linspace(0, len(short) - 1, COMPARED).round().astype(int))
    overhang = min(overhang, len(short) // 3)
    paths = frames + np.arange(-overhang, len(long) - len(short) + overhang + 1)[:, None]
    paths = np.vstack([paths, frames * len(long) // len(short)])
    short, long = short[frames] - origin, long - origin
    squares = (short**2).sum(axis=1)
    distances = squares[:, None] + (long**2).sum(axis=1) - 2 * short @ long.T
    shared = (paths >= 0) & (paths < len(long))
    weights = np.float32(shared / shared.sum(axis=1, keepdims=True))
    errors = (weights * distances[np.arange(len(frames)), paths.clip(0, len(long) - 1)]).sum(axis=1)
    # Each match is set against how its own frames vary, or any two pauses would be a copy.
    variances = weights @ squares - ((weights @ (short @ short.T)) * weights).sum(axis=1)
    return float(np.sqrt(np.min(errors.clip(0) / variances.clip(1e-9) + (variances <= 1e-9))))


def _same(keys: Sequence[object]) -> np.ndarray:
    """Return which pairs of keys are equal, shape (n, n)."""
    codes = np.unique(list(map(repr, keys)), return_inverse=True)[1]
    return codes[:, None] == codes


def _by_window(clips: Sequence[Clip], summaries: Sequence[Summary]) -> tuple[np.ndarray, ...]:
    """Return which pairs show one stroke of a recording, two of its times, and two people."""
    sources = [clip.path.resolve() if clip.path else id(clip.source) for clip in clips]
    ends = np.array([np.nan if c.event is None else c.event + c.after for c in clips])
    durations, places = np.array([(s.duration, s.place[0]) for s in summaries]).T
    apart, shorter = abs(ends[:, None] - ends), np.minimum.outer(durations, durations)
    is_near, same_source = apart <= np.minimum(SAME_STROKE, shorter / 2), _same(sources)
    same_view = _same([(clip.roi, clip.follow) for clip in clips])
    two_people = ~_same([clip.follow for clip in clips]) & (abs(places[:, None] - places) > ASIDE)
    return same_source & same_view & is_near, same_source & (apart > shorter), two_people


def group_copies(clips: Sequence[Clip], summaries: Sequence[Summary]) -> np.ndarray:
    """Return a number for each clip, shape (n,), that is equal for copies.

    A copy may have been renamed, encoded again, scaled or trimmed, or be a slightly earlier or
    later window on the same stroke.
    """

    def frames(index: int) -> np.ndarray:
        flat = summaries[index].thumbnails.reshape(-1, summaries[index].still.size)
        return flat - flat.mean(axis=1, keepdims=True, dtype=np.float32)

    n = len(summaries)
    if n == 1:
        return np.zeros(1, int)
    links, is_another_time, two_people = _by_window(clips, summaries)
    if clips[0].is_track:  # a copy's numbers are the same, and real repetitions may be very alike
        links |= _same([xxh3_128_hexdigest(np.float32(s.thumbnails).tobytes()) for s in summaries])
        return connected_components(links, directed=False)[1]
    looks = [np.r_[(one := frames(i)).mean(axis=0), one.std(axis=0)] for i in range(n)]
    most = min(n - 1, max(SUSPECTS, min(n // 4, MOST_COPIES)))
    for clip, distances in enumerate(euclidean_distances(looks) + np.diag(np.full(n, np.inf))):
        suspects, mismatches, own = np.argsort(distances, kind="stable")[:most], [], frames(clip)
        overhang = round(SAME_STROKE * len(own) / float(summaries[clip].duration))
        for suspect in suspects:
            mismatches.append(_mismatch(own, frames(suspect), overhang))
            if len(mismatches) >= SUSPECTS and max(mismatches) > DIFFERENT:
                break
        # An athlete who repeats a motion very exactly must not be taken for a copy.
        limit, tried = min(CLOSER * max(mismatches), DIFFERENT), suspects[: len(mismatches)]
        limits = np.maximum(limit / np.where(is_another_time[clip, tried], REPLAYED, 1), IDENTICAL)
        links[clip, tried] |= mismatches <= limits
    return connected_components(links & ~two_people, directed=False)[1]
