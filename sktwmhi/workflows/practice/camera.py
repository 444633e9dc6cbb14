"""A practice in front of the browser's camera, with a project's model or map."""

import io
import tempfile
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from sklearn.base import is_regressor

from ..._base.caller import Caller
from ..._base.errors import InputError
from ...body.frames import MAX_SIDE
from ...output.forms import MAP_FILE
from ...video import Clip, write_video
from ...video.live import FPS, keeping_up
from ..project.folder import RESULTS, Project
from ..results.groups import ProjectMap
from ..results.trying import models_of
from .feed import Feed
from .judging import Judge

LEAD = 0.5  # seconds before an attempt's window that are kept with it
Picture = tuple[float, bytes]  # a frame's time, and its JPEG file


def judges_of(project: Project) -> dict[str, str]:
    """Return what can answer in a project, by its file's name, with the words that offer it."""
    judges = {}
    for name in models_of(project):
        athlete = name.removesuffix(".sktwmhi").removeprefix("model").removeprefix("-")
        judges[name] = f"The report: {athlete}" if athlete else "The report"
    return judges | ({MAP_FILE: "The groups"} if ProjectMap.of(project) else {})


def _decoded(picture: bytes) -> np.ndarray:
    try:
        with Image.open(io.BytesIO(picture), formats=["JPEG"]) as image:
            if max(image.size) <= MAX_SIDE:
                return np.asarray(image.convert("RGB"))
    except (OSError, SyntaxError, Image.DecompressionBombError):
        pass
    raise InputError(f"Expected each frame as a JPEG picture of at most {MAX_SIDE} pixels a side.")


def _keep(project: Project, pictures: Sequence[Picture], name: str) -> None:
    """Add an attempt to the project as a video, in which a missing frame repeats its neighbour."""
    times = np.array([time for time, _ in pictures])
    rows = np.interp(np.arange(times[0], times[-1], 1 / FPS), times, np.arange(len(times)))
    with tempfile.TemporaryDirectory() as folder:
        frames = (_decoded(pictures[round(row)][1]) for row in rows)
        write_video(path := Path(folder, name), frames, FPS)
        project.receive(name, [path.read_bytes()])


class Practice(Caller):
    """Answers the frames of one page, and hears the notes that the page should show."""

    is_technical = False

    def __init__(self, project: Project, judge: str, follow: str | None = None) -> None:
        super().__init__()
        if judge not in judges_of(project):
            raise InputError("The project has no such report or groups now. Reload this page.")
        folder = project.map_folder if judge == MAP_FILE else project.folder / RESULTS
        self.project, self.judge = project, Judge(folder / judge)
        if self.judge.window.joints:
            raise InputError("These results were made from joint files, so they can't judge video.")
        who = Clip("the camera", follow=follow).follow
        self._feed = Feed(self.judge, who, mirror=self.judge.window.mirror)
        self._notes: list[str] = []
        self._recent: deque[Picture] = deque()
        self._writer, self._writing, self._n_kept = ThreadPoolExecutor(1), list[Future](), 0

    def note(self, text: str) -> None:
        """Keep a note for the page."""
        self._notes.append(text)

    def take(self, pictures: Sequence[Picture], keep: bool) -> dict[str, Any]:
        """Answer as many of some frames as there is time for. `keep` records the attempts."""
        feed, answers = self._feed, []
        self._recent.extend(pictures)
        with self.serving():
            for time, picture in keeping_up(pictures):
                answers += feed.add_frame(time, _decoded(picture))
        # An attempt's video has one shape, so it starts anew when the camera is turned.
        oldest = max(feed.time - feed.seconds - LEAD, feed.since)
        while self._recent and (not keep or self._recent[0][0] < oldest):
            self._recent.popleft()
        for answer in answers:
            own = [one for one in self._recent if one[0] >= (answer.start or 0) - LEAD]
            if own and own[0][0] < answer.event:
                name = f"practice {datetime.now():%Y-%m-%d %H.%M.%S}.mp4"
                self._writing.append(self._writer.submit(_keep, self.project, own, name))
        rows = [asdict(one) | {"measured": is_regressor(self.judge.model)} for one in answers]
        return {"answers": rows, "in_view": feed.is_in_view, "is_slow": feed.is_slow} | self._news()

    def _news(self) -> dict[str, Any]:
        for done in [one for one in self._writing if one.done()]:
            self._writing.remove(done)
            try:
                done.result()
                self._n_kept += 1
            except (InputError, OSError) as error:
                self.note(f"An attempt was not kept: {getattr(error, 'strerror', None) or error}")
        notes, self._notes = self._notes, []
        return {"notes": notes, "n_kept": self._n_kept}

    def finish(self) -> dict[str, Any]:
        """Wait until the attempts that are to be kept are written."""
        self._writer.shutdown()
        return self._news()
