"""The workflows as a server would run them: on a thread, watched, and cancelled."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from clip_folders import put
from toy_clips import sliding_bars

from sktwmhi._base.caller import Caller
from sktwmhi._base.errors import Cancelled
from sktwmhi.video import write_video
from sktwmhi.workflows.map import map as make_map


class Server(Caller):
    def __init__(self, cancel_at=None):
        super().__init__()
        self.cancel_at, self.titles, self.notes = cancel_at, [], []

    def track(self, items, title, total):
        self.titles.append(title)
        if title == self.cancel_at:
            self.cancelled.set()
        return iter(items)

    def note(self, text):
        self.notes.append(text)

    def run(self, *arguments, **options):
        with ThreadPoolExecutor() as pool:
            return pool.submit(self.serving()(make_map), *arguments, **options).result()


def test_a_job_reports_to_its_caller_alone_and_a_cancelled_one_changes_nothing(tmp_path, capsys):
    clips, out = tmp_path / "clips", tmp_path / "out"
    for index, frames in enumerate(sliding_bars(4)[0]):
        write_video(clips / f"{index}.mp4", frames, 30)
    put(clips, "broken.mp4", "no video")
    result = (server := Server()).run(clips, out, skip_bad=True, n_jobs=2)
    assert server.titles[0] == "Opening clips" and server.titles[-1] == "Making previews"
    assert "broken.mp4" in server.notes[0]
    assert capsys.readouterr() == ("", "")
    assert result.class_map.form_map.notes_ == result.class_map.typical_media == {}

    old = {path: path.read_bytes() for path in out.iterdir()}
    with pytest.raises(Cancelled):
        Server("Making previews").run(clips, out, skip_bad=True, anonymous=True, n_jobs=2)
    assert {path: path.read_bytes() for path in out.iterdir()} == old
