"""What the server holds in memory: the work that is running, the undoing, and suggested labels."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from cachetools import FIFOCache, LRUCache

from .._base.caller import caller
from .._base.errors import InputError
from ..output.edits import EditError, Records, Undoing, digest, typed
from ..workflows.project.finding import find, improve
from ..workflows.project.folder import SETTINGS_FILE, Project
from ..workflows.project.state import State
from ..workflows.results.groups import ProjectMap, changing_map, make_map
from ..workflows.results.report import make_report
from ..workflows.results.suggesting import suggestions
from ..workflows.results.trying import try_new_clips
from .jobs import Job, explain

# Each kind of work, and the type of each option that a page may give it.
WORK: dict[str, tuple[Callable[..., None], dict[str, Any]]] = {
    "find": (find, {}),
    "report": (make_report, {"across_athletes": bool}),
    "map": (
        make_map,
        {"n_groups": int | None} | dict.fromkeys(("use_labels", "anonymous", "resume"), bool),
    ),
    "try": (try_new_clips, {"model": str | None}),
    "convert": (Project.convert_table, {"encoding": str}),
}
PAUSE = 0.7  # seconds without an edit before labels are learned from, so that none has to wait


def _is_running(job: Job | None) -> bool:
    return job is not None and job.is_running


class Session:
    """One project, for any number of tabs.

    A page's records belong to a scope: ``clips``, ``new``, or ``map-`` and the map's lineage.
    """

    def __init__(self, folder: Path, n_jobs: int | None) -> None:
        self.project, self.n_jobs = Project(folder), n_jobs
        self.areas = {"clips": self.project, "new": self.project.new}
        self.project.remove_leftovers()
        if (folder / SETTINGS_FILE).exists():
            with suppress(InputError, OSError):  # the first page says what is wrong
                self.project.settle()
        self.job: Job | None = None
        self._improver: Job | None = None
        self._suggester: Job | None = None
        self._must_improve, self._n_improved = False, 0
        self._suggested: dict[str, str] = {}
        self._suggested_for: State | None = None
        self._made: FIFOCache[str, bool] = FIFOCache(100_000)  # two tabs may send one edit
        self._steps: LRUCache[str, Undoing] = LRUCache(5000)
        self._views: LRUCache[str, Records] = LRUCache(16)  # what the tabs have, by version
        self._lock = threading.RLock()

    def start(self, kind: str, options: dict[str, Any]) -> dict[str, Any]:
        """Start a kind of `WORK`, and return its status."""
        function, kinds = WORK[kind]
        work = partial(function, self.project, n_jobs=self.n_jobs, **typed(options, kinds))

        def in_turn() -> None:
            if self._improver:  # it is about to change the table
                self._improver.thread.join()
            work()

        with self._lock:
            if _is_running(self.job):
                raise InputError("Other work is running. Wait for it, or cancel it.")
            self.stop_suggesting()
            self.improvement()
            self.job = Job(kind, in_turn)
            return self.job.status()

    def cancel(self) -> None:
        """Stop the work at its next clip."""
        for job in filter(None, (self.job, self._improver)):
            job.cancelled.set()

    def close(self) -> None:
        """Stop all work, and give it a moment to remove its unfinished files."""
        self.cancel()
        self.stop_suggesting()
        for job in filter(None, (self.job, self._improver, self._suggester)):
            job.thread.join(5)

    def _changing(self, scope: str) -> AbstractContextManager[State | ProjectMap]:
        if scope in self.areas:
            return self.areas[scope].changing()
        return changing_map(self.project, scope.removeprefix("map-"))

    def _make(self, entry: dict[str, Any]) -> bool:
        """Make an entry's `edits`, or `undo` a step, and tell whether all of it could be done."""
        with self._changing(entry["scope"]) as target:
            old, undone = target.records(), self._steps.get(entry.get("undo", ""))
            if "undo" in entry and undone is None:
                raise EditError("That step is too long ago to be taken back.")
            edits = undone.edits(old) if undone else entry["edits"]
            lessons = target.lessons if isinstance(target, State) else dict
            taught = lessons()
            target.apply(edits)
            step = self._steps.get(entry["step"], Undoing({}, {}))
            step = step.adding(edits, old, target.records())
        self._steps[entry["step"]] = step
        self._must_improve |= entry["scope"] == "clips" and lessons() != taught
        return undone is None or len(edits) == len(undone.after)

    def save(self, entries: list[dict[str, Any]]) -> dict[str, Any]:
        """Make edits in order. Return the tokens that are `done`, and any `fault` or `refusal`."""
        result: dict[str, Any] = {"done": []}
        with self._lock:
            for entry in entries:
                try:
                    if entry["token"] not in self._made and not self._make(entry):
                        result["refusal"] = "What has been changed again since is left as it is."
                except EditError as error:
                    result["refusal"] = str(error)
                except (InputError, OSError) as error:
                    return result | {"fault": explain(error)}
                self._made[entry["token"]] = True
                result["done"].append(entry["token"])
        return result

    def view(self, scope: str, known: str | None = None) -> dict[str, Any]:
        """Return a scope's `version`, and its `records` or else their `changes` since `known`."""
        view: dict[str, Any] = {}
        with self._lock:
            if area := self.areas.get(scope):
                stamps, state = area.current()
                version, read = digest(scope, stamps), state.records
            elif saved := ProjectMap.of(self.project):
                version, read = saved.version(), saved.records
                view["revision"] = saved.saved.revision
            else:
                return {"revision": None}
            view["version"] = version
            old = self._views.get(known or "")
            new = self._views[version] = self._views.get(version) or read()
        if old is None:
            return view | {"records": new}
        changes = {id_: one for id_, one in new.items() if one != old.get(id_)}
        return view | {"changes": changes | dict.fromkeys(old.keys() - new.keys())}

    def improvement(self) -> dict[str, Any] | None:
        """Learn from any new marks and drops, and say how that stands."""
        with self._lock:
            if self._must_improve and not (_is_running(self._improver) or _is_running(self.job)):
                self._must_improve, self._improver = False, Job("improve", self._improve)
            if (job := self._improver) is None:
                return None
            state = "running" if self._must_improve else job.state
            return {"id": job.id, "state": state, "fault": job.fault, "count": self._n_improved}

    def _improve(self) -> None:
        self._n_improved = improve(self.project, self.n_jobs)

    def suggestions(self, ids: list[str]) -> dict[str, Any]:
        """Return some rows' suggested labels so far, and start anew if the table has changed."""
        with self._lock:
            is_idle = not any(map(_is_running, (self._suggester, self.job, self._improver)))
            if is_idle and self._suggested_for is not (state := self.project.read()):
                self._suggested_for = state
                self._suggester = Job("suggest", partial(self._suggest, state))
            labels = {id_: self._suggested[id_] for id_ in ids if id_ in self._suggested}
            return {"labels": labels, "running": _is_running(self._suggester)}

    def stop_suggesting(self) -> None:
        """Forget the suggestions, and stop making them."""
        if self._suggester:
            self._suggester.cancelled.set()
        self._suggested, self._suggested_for = {}, None

    def _suggest(self, state: State) -> None:
        if caller().cancelled.wait(PAUSE) or state is not self.project.read():
            return
        found = {}
        for id_, label in suggestions(self.project):
            found[id_] = self._suggested[id_] = label
            if state is not self.project.read():  # the newest labels teach more
                return
        self._suggested = found
