"""Which moment of a repetition is a model's event, from the curves of its training clips."""

from collections import deque

import numpy as np
from sklearn.metrics import euclidean_distances

from ...classifier.body import BodyMember
from ...classifier.procrustes import superimpose
from ...features.curves import joint_curves, seen_mean
from ...tracks.track import Track
from ...video import Window
from ...video.joints import with_joints

EARLIEST, LATEST = -1.5, 0.5  # seconds from the fastest moment between which the event is sought
LAGS = np.arange(EARLIEST, LATEST + 0.01, 0.05).round(2)
NEAREST, RECENT = 3, 12  # training clips that a window is compared with, and repetitions that count
CLEAR = 0.4  # the log of the distance that a lag must save in one repetition; less in several


def _motion(places: np.ndarray) -> np.ndarray:
    """Return rows of length 1: how the joints (n, 21, J + 1, 3) depart from their mean places."""
    away = np.nan_to_num(places - seen_mean(places, 1))[:, :, :-1].reshape(len(places), -1)
    return away / (np.linalg.norm(away, axis=1, keepdims=True) + 1e-9)


class Timer:
    """Moves an event to where the window is most like the training clips.

    Those may have been marked at any moment, such as the top of a leg lift. One repetition shows
    that moment only roughly, so the last few decide on the lag together.
    """

    def __init__(self, member: BodyMember, window: Window, mirror: bool) -> None:
        self.member, self.window, self.mirror = member, window, mirror
        self._known = _motion(member.places[:, 0])
        self._misfits: deque[np.ndarray] = deque(maxlen=RECENT)

    def event(self, track: Track, found: float) -> float:
        """Return the model's event, given the track so far and the event that was found in it."""
        track = with_joints(track.mirrored() if self.mirror else track, self.member.names, "track")
        before, after, misfits = self.window.before or 0, self.window.after, np.zeros(len(LAGS))
        for index, time in enumerate(found + LAGS - track.start):
            part = track.between(time - before, time + after)
            if part.found.sum() < 3 or part.times[-1] < 0.7 * (before + after):
                misfits[index] = np.log(2) / 2  # as unlike as any other motion
                continue
            places = superimpose(joint_curves(part)[None], self.member.usual[0])[:, 0]
            distances = np.sort(euclidean_distances(_motion(places), self._known)[0])
            misfits[index] = np.log(distances[:NEAREST].mean() + 0.05)
        self._misfits.append(misfits)
        usual = np.mean(self._misfits, axis=0)
        is_clear = usual[LAGS == 0] - usual.min() > CLEAR / np.sqrt(len(self._misfits))
        return found + float(LAGS[usual.argmin()] * is_clear.item())
