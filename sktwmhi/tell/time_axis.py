"""Steps as people are shown them: seconds before the event, or percent of the motion."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..features.summary import Summary
from ..motion.record import LAST_STEP
from ..video.clip import Clip

UNEVEN = 0.1  # windows whose lengths spread by more than this share have no common seconds
ROUND_TIMES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)


@dataclass(frozen=True)
class TimeAxis:
    """The time axis of a set of clips.

    Attributes
    ----------
    duration : float
        The median window's length in seconds.
    after : float
        Seconds from the event to the window's end.
    fps : float
        The median frame rate.
    has_event : bool
        Whether time counts back from an event, and not merely from the clips' end.
    even : bool
        Whether the windows are equally long. If not, times are shown as percent of the motion.
    doubtful : bool
        Whether most events are doubtful, so that nothing can be said about reacting in time.
    reaction : float
        The seconds needed to react. No time before an event is rounded across it.
    """

    duration: float
    after: float
    fps: float
    has_event: bool
    even: bool
    doubtful: bool = False
    reaction: float = 0.0

    @classmethod
    def of(cls, clips: Sequence[Clip], summaries: Sequence[Summary], reaction: float = 0.0) -> Self:
        """Return the axis that these clips share."""
        low, duration, high = np.quantile([s.window for s in summaries], [0.1, 0.5, 0.9])
        fps = float(np.median([summary.rate for summary in summaries]))
        return cls(
            duration=float(duration),
            after=float(np.median([clip.after for clip in clips])),
            fps=fps,
            has_event=all(clip.event is not None for clip in clips),
            even=bool(high - low <= UNEVEN * duration + 1 / fps),
            doubtful=2 * sum(clip.doubtful for clip in clips) > len(clips),
            reaction=float(reaction),
        )

    @property
    def leads_up(self) -> bool:
        """Whether the windows lead up to an event in step, as any word of a tell or reacting needs.

        In other windows, what differs may be the follow-through.
        """
        return self.has_event and self.even

    @property
    def end(self) -> str:
        """What the seconds count back from."""
        return "the event" if self.has_event else "the clip's end"

    @property
    def label(self) -> str:
        """The title of a time axis."""
        return f"Seconds before {self.end}" if self.even else "Percent of the motion"

    def seconds(self, steps: ArrayLike) -> np.ndarray:
        """Return how many seconds before the event each step lies, in the median clip."""
        return (1 - np.asarray(steps) / LAST_STEP) * self.duration - self.after

    def axis(self, steps: ArrayLike) -> np.ndarray:
        """Return each step's value on the axis that `label` names."""
        return self.seconds(steps) if self.even else np.asarray(steps) * (100 / LAST_STEP)

    def leaves_time(self, seconds: ArrayLike) -> np.ndarray:
        """Tell whether so many seconds before the event are enough to react."""
        return np.asarray(seconds) >= self.reaction - 1e-9

    def in_time(self, steps: ArrayLike) -> np.ndarray:
        """Tell whether steps are known to leave an opponent the time to react."""
        return self.leaves_time(self.seconds(steps)) & (self.leads_up and not self.doubtful)

    def _rounded(self, step: float) -> tuple[float, float]:
        """Return a step's seconds before the event, no finer than a frame, and their unit."""
        finest = max(1 / self.fps, self.duration / LAST_STEP) * 0.99
        unit = next((time for time in ROUND_TIMES if time >= finest), math.ceil(finest))
        exact = float(self.seconds(step))
        seconds = unit * round(exact / unit)
        if self.has_event and (is_early := self.leaves_time(exact)) != self.leaves_time(seconds):
            return (math.ceil if is_early else math.floor)(100 * exact) / 100, 0.01
        return seconds, unit

    def mark(self, step: float) -> float:
        """Return the value on the `axis` that `say` gives a step, so that a chart agrees."""
        return self._rounded(step)[0] if self.even else 5 * round(step * 20 / LAST_STEP)

    def say(self, step: float) -> str:
        """Put a step into words."""
        if not self.even:
            share = round(self.mark(step))
            return {0: "at the start", 100: "at the end"}.get(share, f"{share}% of the way through")
        seconds, unit = self._rounded(step)
        if seconds == 0:
            return f"at {self.end}"
        side = "before" if seconds > 0 else "after"
        return f"{abs(seconds):.{2 if unit < 0.1 else 1}f} s {side} {self.end}"
