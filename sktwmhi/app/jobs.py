"""Long work on a thread of its own, which a page can watch and cancel."""

import threading
import traceback
import uuid
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from .._base.caller import Caller
from .._base.errors import Cancelled, InputError
from .._base.files import DISK_FULL

T = TypeVar("T")

# What the library's messages call the things that one does on a page.
NAMES = {
    "follow": "“Pick the athlete”",
    "roi": "a box under “Pick the athlete”",
    "before": "the window",
    "event": "the event",
    "fps": "“Filmed at”",
    "whole": "“The whole movement”",
    "n_groups": "“Number of groups”",
    "resume": "“Start afresh”",
    "ignore_labels": "Unticking “Start from my labels”",
    "anonymous": "“Show names and footage”",
    "after": "the time after the event",
    "mirror": "“Left-handed”",
    "predict": "“Try a clip”",
    "place": "“Try a clip”",
    "across_athletes": "“Pool the athletes”",
    "split": "“Many repetitions”",
    "find_repetitions": "“Many repetitions”",
    "align_clips": "“Find the repetitions”",
    "map": "the Groups page",
    "table": "“Review”",
}


def explain(error: InputError | OSError) -> str:
    """Return an error as a sentence."""
    if not isinstance(error, OSError):
        return str(error)
    if error.errno in DISK_FULL:
        return "The disk is full. Free some space."
    return f"{error.filename}: {error.strerror}." if error.filename else str(error)


class Job(Caller):
    """One piece of work. Its `state` is running, done, cancelled or failed."""

    is_technical = False

    def __init__(self, kind: str, work: Callable[[], object]) -> None:
        super().__init__(NAMES)
        self.kind, self.id, self.state = kind, uuid.uuid4().hex, "running"
        self.fault, self.notes = "", dict[str, None]()
        self._stages: dict[object, dict[str, Any]] = {}
        self.thread = threading.Thread(target=self._run, args=[work], daemon=True)
        self.thread.start()

    def _run(self, work: Callable[[], object]) -> None:
        try:
            with self.serving():
                work()
            self.state = "done"
        except Cancelled:
            self.state = "cancelled"
        except (InputError, OSError) as error:
            self.fault, self.state = explain(error), "failed"
        except Exception as error:
            traceback.print_exc()
            self.fault = f"This is a fault in sktwmhi, and the terminal has its details: {error!r}"
            self.state = "failed"

    @property
    def is_running(self) -> bool:
        """Whether it has yet to end."""
        return self.state == "running"

    def track(self, items: Iterable[T], title: str, total: int | None) -> Iterator[T]:
        """Yield `items`, and count them."""
        stage = self._stages[token := object()] = {"title": title, "done": 0, "total": total}
        try:
            for count, item in enumerate(items, 1):
                yield item
                stage["done"] = count
        finally:
            del self._stages[token]

    def announce(self, text: str) -> None:
        """Leave it to the page, which says what the work is about."""

    def note(self, text: str) -> None:
        """Keep a note, once."""
        self.notes[text] = None

    def status(self) -> dict[str, Any]:
        """Return what a page shows of it."""
        stages = [stage for stage in list(self._stages.values()) if stage["total"] != 1]
        facts = {name: getattr(self, name) for name in ("kind", "id", "state", "fault")}
        return facts | {
            "stages": stages[:2],
            "notes": list(self.notes),
            "stopping": self.cancelled.is_set(),
        }
