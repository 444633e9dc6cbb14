"""From one long recording to its repetitions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..video import Clip, as_clip
from ..video.clip import BY_END, BY_MOTION, BY_SOUND
from .placing import place_events
from .signals import signals_of


@dataclass(frozen=True, eq=False)
class Repetitions(Sequence[Clip]):
    """The repetitions of a recording: a sequence of clips, which any estimator takes.

    Times are real seconds from the recording's first frame.

    Attributes
    ----------
    clips : list of Clip, of length n
        A window of the recording for each repetition.
    events : ndarray of shape (n,)
        Each impact, or the fastest moment where none is heard.
    starts, ends : ndarray of shape (n,)
        When each motion begins and ends.
    heard : bool ndarray of shape (n,)
        Whether the event comes from a sound.
    delay : float or None
        The seconds that the sound usually took to reach the camera, already taken off `events`.
    delay_cue : {"ball", "speed"} or None
        What in the picture showed the delay: the ball's turn, or the athlete's peak of speed.

    Examples
    --------
    >>> import numpy as np
    >>> from sktwmhi import find_repetitions
    >>> found = find_repetitions(np.zeros((60, 48, 64), np.uint8))  # nothing moves
    >>> len(found), found.events.shape, found.delay
    (0, (0,), None)
    """

    clips: list[Clip]
    events: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    heard: np.ndarray
    delay: float | None
    delay_cue: str | None

    def __len__(self) -> int:
        return len(self.clips)

    def __getitem__(self, index: Any) -> Any:
        return self.clips[index]


def find_repetitions(
    recording: Any, *, before: float | None = None, after: float = 0, whole: bool = False
) -> Repetitions:
    """Find each repetition in a long recording from a fixed camera, and its event.

    The event is the impact where one is heard, less the time that the sound took to arrive.
    Otherwise it is the fastest moment. The recording is read a few frames at a time.

    Parameters
    ----------
    recording : path, Clip or ndarray of shape (T, H, W) or (T, H, W, 3)
        All of it is searched. A `Clip` adds `roi`, to watch one athlete alone, `fps` and `mirror`.
    before : float, optional
        Seconds from each window's start to its event; 1 by default. No window starts before the
        recording does.
    after : float, default=0
        Seconds from the event to the window's end. At 0, the ball's flight cannot give the
        outcome away.
    whole : bool, default=False
        Make each window the whole motion instead, as suits a squat or a gesture.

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
    """
    source = as_clip(recording)
    model = replace(
        source, event=0, before=source.before if before is None else before, after=after
    )
    found = signals_of(source)
    (placed,), cue = place_events([found])
    starts, events, ends, _, delays = np.reshape(placed, (-1, 5)).T
    heard, clips = np.isfinite(delays), []
    for start, event, end, is_heard in zip(starts, events, ends, heard, strict=True):
        if whole:
            clip = replace(model, event=end, before=end - start, after=0, found_by=BY_END)
        else:
            clip = replace(model, event=event, before=min(model.before or 0, event) or None)
            clip = replace(clip, found_by=BY_SOUND if is_heard else BY_MOTION)
        clips.append(clip)
    delay = float(np.median(delays[heard])) if heard.any() else None
    return Repetitions(clips, events, starts, ends, heard, delay, cue)
