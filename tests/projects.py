"""Working on a project as the app's pages do."""

import uuid
from dataclasses import replace

import numpy as np
from clip_folders import put, video_bytes

from sktwmhi.events.result import Repetitions
from sktwmhi.observation import BodyUse
from sktwmhi.workflows.project.table import follow_cell
from sktwmhi.workflows.results.groups import changing_map


def put_videos(folder, *names):
    """Write videos that look alike, and differ in their bytes as copies don't."""
    return [put(folder, name, video_bytes(handler=name)) for name in names]


def entry(edits, scope="clips", token=None, **more):
    token = token or uuid.uuid4().hex
    return {"edits": edits, "scope": scope, "token": token, "step": token, **more}


def edit_map(project, lineage, edits):
    with changing_map(project, lineage) as found:
        found.apply(edits)


STROKES = {"left": [1.2, 3.4, 5.6, 7.8, 10.0], "right": [1.3, 4.5, 5.6, 9.0]}
PLACES = {"left": (12, 30), "right": (52, 30)}
#: Whom each choice means.
PLAYERS = dict.fromkeys(("", "near", "left", "12,30"), "left")
PLAYERS |= dict.fromkeys(("far", "right", "52,30"), "right")


def put_rally(folder, name, take=""):
    """Write 12 s of video, in which `Finder` sees two players."""
    return put(folder, name, video_bytes(0.1, ticks=tuple(range(360)), handler=name + take))


class Finder:
    """Takes the place of the search for events. It is up to `slip` seconds off, anew each time.

    Given examples, it is as early or late as they are, and given a drop, it leaves out the last.
    """

    def __init__(self, monkeypatch, slip=0.12):
        self.rng, self.slip, self.asked = np.random.default_rng(0), slip, []
        self.meanwhile = lambda: None
        monkeypatch.setattr("sktwmhi.workflows.project.finding.find_events", self)

    def __call__(self, marked, **options):
        self.asked.append(marked)
        self.meanwhile()
        return list(map(self.search, marked))

    def search(self, one):
        player = PLAYERS[follow_cell(one.clip.follow)]
        times = np.array(STROKES[player])
        gaps = [time - times[abs(times - time).argmin()] for time in one.examples]
        times += np.median([gap for gap in gaps if abs(gap) < 0.2] or [0])
        times += self.rng.uniform(-self.slip, self.slip, len(times))
        times = times[[2]] if one.single else times[: len(times) - bool(one.dropped)]
        how = {"found_by": "limbs", "confidence": 0.9}
        clips = [replace(one.clip, event=t, phases=(t - 0.5, t, t + 0.5), **how) for t in times]
        path = np.c_[[0, 12], [PLACES[player]] * 2]
        found = times, times - 0.5, times + 0.5, times < 0, None, None
        return Repetitions(clips, *found, {one.clip.follow: path}, BodyUse((None,)))
