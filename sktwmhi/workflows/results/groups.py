"""A project's map: making it, keeping the teacher's work on it, and sharing it."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from filelock import Timeout

from ..._base.errors import InputError
from ..._base.files import write_text
from ...observation.use import NO_MODEL, NOT_ASKED
from ...output.edits import EditError, Records
from ...output.forms import CORRECTIONS_FILE, MAP_FILE, PAGE_FILE
from ...output.forms.class_map import ClassMap
from ...output.forms.pages import map_page, viewer_data
from ...output.page import data_of
from .. import map
from ..project.folder import Project
from ..project.state import stamp_of


def _own(project: Project, name: str) -> Path | None:
    return project.own_file(project.map_folder / name)


def make_map(
    project: Project,
    n_groups: int | None = None,
    use_labels: bool = False,
    anonymous: bool | None = None,
    resume: bool = True,
    n_jobs: int | None = None,
) -> None:
    """Group the repetitions by form, and learn from the teacher's work on the last map."""
    if len(project.settle().kept) < 2:
        raise InputError("Groups need at least two clips.")
    last = _loaded(path, stamp_of(path)).form_map if (path := _own(project, MAP_FILE)) else None
    map.map(
        project.table,
        project.map_folder,
        n_groups=n_groups,
        n_components=last.n_components if last else 2,
        ignore_labels=not use_labels,
        anonymous=anonymous,
        resume=resume,
        body=False if last and last.body_.note == NOT_ASKED else "auto",
        skip_bad=True,
        n_jobs=n_jobs,
    )
    with project.changing() as state:
        state.made["map"] = {"n_groups": n_groups}


@functools.lru_cache(1)
def _loaded(path: Path, stamp: str) -> ClassMap:
    return ClassMap.load(path)


class ProjectMap:
    """A project's map, and the corrections beside it, which ``sktwmhi map`` reads too."""

    def __init__(self, path: Path) -> None:
        self.folder, self.saved = path.parent, _loaded(path, stamp_of(path))

    @classmethod
    def of(cls, project: Project) -> Self | None:
        """Return the project's map, if it has one."""
        path, _, page = (_own(project, name) for name in (MAP_FILE, CORRECTIONS_FILE, PAGE_FILE))
        return cls(path) if path and page else None

    def version(self) -> str:
        """Return a text that changes when the `records` may have."""
        return stamp_of(self.folder / MAP_FILE, self.folder / CORRECTIONS_FILE)

    def records(self) -> Records:
        """Return what the page edits."""
        return self.saved.latest_work(self.folder).records()

    def apply(self, edits: Records) -> None:
        """Make a page's edits, and have them on disk before returning."""
        work = self.saved.latest_work(self.folder).edited(edits)
        write_text(self.folder / CORRECTIONS_FILE, work.to_json())

    @property
    def lacked_model(self) -> bool:
        """Whether it is of pixels for want of the body model."""
        return self.saved.form_map.body_.note == NO_MODEL

    @property
    def uses_labels(self) -> bool:
        """Whether its groups started from the clips' labels."""
        work = self.saved.work
        return not work.ignores_labels and any(clip.given for clip in work.clips.values())

    def data(self) -> dict[str, Any]:
        """Return the clips and their pictures, which the saved page holds."""
        try:
            clips = data_of((self.folder / PAGE_FILE).read_text("utf-8"))["clips"]
        except (ValueError, LookupError) as error:
            raise InputError(f"{self.folder / PAGE_FILE}: it is damaged. Move it away.") from error
        return viewer_data(self.saved, clips)

    def shared(self, anonymous: bool) -> str:
        """Return a page of the groups as they are now."""
        work = self.saved.latest_work(self.folder)
        return map_page(self.saved, work, self.data()["clips"], anonymous)


@contextmanager
def changing_map(project: Project, lineage: str) -> Iterator[ProjectMap]:
    """Yield the map, for edits that were made on one of this lineage."""
    _own(project, MAP_FILE)
    try:
        with map.lock_of(project.map_folder, timeout=0.5):
            if not (found := ProjectMap.of(project)):
                raise EditError("The map is gone, so a change to it is left out.")
            if lineage != found.saved.lineage:
                raise EditError(
                    "The groups were found afresh, so a change to the old ones is left out."
                )
            yield found
    except Timeout as error:  # the page keeps the edits, and sends them again
        raise InputError("The groups are being worked on.") from error
