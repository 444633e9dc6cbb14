"""The repetitions of one long recording, or the event of each of a set of loosely trimmed clips."""

from collections.abc import Sequence
from typing import Any

from .._base.parallel import all_or_raise
from ..datasets.inputs import clip_items
from ..video.clip import BY_END, Clip, as_clip, whole_of
from .result import Repetitions
from .search import Marked, find_events


def find_repetitions(
    recording: Any,
    *,
    examples: Sequence[float] = (),
    before: float | None = None,
    after: float = 0,
    whole: bool = False,
    body: bool | str = "auto",
) -> Repetitions:
    """Find each stroke or repetition in a long recording, and its event.

    The `examples` teach what a repetition looks like, whose it is, and which moment is its event.
    Without any, the event is the impact where one is heard or seen, and else the fastest moment.
    The recording is read a few frames at a time.

    Parameters
    ----------
    recording : path, Clip, Track or ndarray of shape (T, H, W) or (T, H, W, 3)
        All of it is searched. A `Clip` adds `follow` or `roi`, to watch one athlete alone, `fps`
        and `mirror`.
    examples : sequence of float, default=()
        The real seconds of a few events, anywhere in the recording. About five are enough. Each
        is returned exactly as it was given.
    before : float, optional
        Seconds from each window's start to its event; 1 by default. No window starts before the
        recording does.
    after : float, default=0
        Seconds from the event to the window's end. At 0, the ball's flight cannot give the
        outcome away.
    whole : bool, default=False
        Make each window the whole motion instead, as suits a squat or a gesture.
    body : "auto", True or False, default="auto"
        Whether to track the athlete, and learn from their joints. ``"auto"`` does if a real
        person is seen. The pixels alone need a fixed camera.

    Returns
    -------
    Repetitions
        A sequence of clips with their times. It is empty if nothing moves.

    References
    ----------
    Sounds are found as rises in the log energy of frequency bands, as in A. Klapuri, "Sound onset
    detection by applying psychoacoustic knowledge", ICASSP 1999.

    Examples
    --------
    >>> from sktwmhi import find_repetitions
    >>> from sktwmhi.events.synthetic import make_practice
    >>> impacts = make_practice("practice.mp4", n_strokes=4, fps=60, random_state=0)
    >>> repetitions = find_repetitions("practice.mp4")
    >>> len(repetitions), bool(abs(repetitions.events - impacts).max() < 0.02)
    (4, True)
    >>> backswings = find_repetitions("practice.mp4", examples=impacts[:2] - 0.5).events
    >>> bool(abs(backswings - (impacts - 0.5)).max() < 0.05)
    True
    """
    marked = Marked(as_clip(recording), () if examples is None else examples)
    found = find_events([marked], before=before, after=after, whole=whole, body=body)
    return all_or_raise(found)[0]


def align_clips(
    X: Any, *, after: float = 0, body: Any = "auto", n_jobs: int | None = None
) -> list[Clip]:
    """Give each loosely trimmed clip an event, so that all windows show the same moments.

    Events are found as by :func:`find_repetitions`, and the clips that have one are the examples.
    No label is used. The clips are judged together, so align those of one camera position in one
    call. Of several motions in a clip, the one most like the others is taken, and one with an
    impact before one without.

    Parameters
    ----------
    X : sequence of length n
        Paths, clips, tracks or arrays. A clip that has an event is returned as it is. The others
        keep their `before`, `roi`, `fps`, `mirror` and `follow`.
    after : float, default=0
        Seconds from each new event to its window's end.
    body : "auto", True or False, default="auto"
        As for :func:`find_repetitions`.
    n_jobs : int, optional
        The number of clips to read at once.

    Returns
    -------
    list of Clip, of length n
        Each new event has its `found_by` and `confidence`.

    Examples
    --------
    >>> from sktwmhi import align_clips
    >>> from sktwmhi.events.synthetic import make_practice
    >>> (impact,) = make_practice("forehand.mp4", n_strokes=1, fps=60, random_state=0)
    >>> (clip,) = align_clips(["forehand.mp4"])
    >>> bool(abs(clip.event - impact) < 0.02)
    True
    """
    clips = [as_clip(item) for item in clip_items(X, keep_untimed=True)]
    if not (loose := [index for index, clip in enumerate(clips) if clip.event is None]):
        return clips
    examples: dict[Any, tuple[Clip, list[float]]] = {}
    for clip in clips:
        if clip.event is not None and not clip.doubtful:
            time = clip.phases[1] if clip.phases and clip.found_by == BY_END else clip.event
            key = clip.path or id(clip.source), clip.roi, clip.fps
            examples.setdefault(key, (whole_of(clip), []))[1].append(time)
    marked = [Marked(clips[index], single=True) for index in loose]
    marked += [Marked(clip, times, single=len(times) == 1) for clip, times in examples.values()]
    found = find_events(marked, after=after, body=body, n_jobs=n_jobs)
    for index, (clip,) in zip(loose, all_or_raise(found[: len(loose)]), strict=True):
        clips[index] = clip
    return clips
