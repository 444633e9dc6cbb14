"""Whoever asked for the work: their names for things, their progress display, their cancelling."""

import multiprocessing
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Self, TypeVar

from .errors import Cancelled

T = TypeVar("T")

MOST_BARS = 2  # the whole job, and its present part


class Caller:
    """A program on a terminal. A server subclasses this, and does its work inside `serving`.

    `names` holds its own words for the library's parameters and functions, such as ``--folds``
    for ``cv``. Setting the event `cancelled`, from any thread, stops the work at the next clip.
    """

    is_technical = True  #: whether they give options and tables, and so want to hear of those

    def __init__(self, names: Mapping[str, str] | None = None) -> None:
        self.names = names or {}
        self.cancelled = threading.Event()
        self._n_bars = 0

    @contextmanager
    def serving(self) -> Iterator[Self]:
        """Be the caller of all work in the block, and in the threads that it starts over clips."""
        token = _current.set(self)
        try:
            yield self
        finally:
            _current.reset(token)

    def track(self, items: Iterable[T], title: str, total: int | None) -> Iterator[T]:
        """Yield `items`, with a bar on a terminal once the work has lasted two seconds.

        Workers show none, because theirs would overwrite each other.
        """
        from tqdm.auto import tqdm

        is_main = threading.current_thread() is threading.main_thread()
        if not is_main or multiprocessing.parent_process() or self._n_bars >= MOST_BARS:
            yield from items
            return
        self._n_bars += 1
        try:
            yield from tqdm(items, desc=title, total=total, delay=2, leave=False, disable=None)
        finally:
            self._n_bars -= 1

    def announce(self, text: str) -> None:
        """Hear what the long work that now starts is about."""
        print(text, end="\n\n", flush=True)

    def note(self, text: str) -> None:
        """Hear one of a workflow's notes as soon as it is known."""
        print(text, file=sys.stderr, flush=True)


_current = ContextVar("caller", default=Caller())  # noqa: B039 (one for the whole program)
caller = _current.get


def stop_if_cancelled() -> None:
    """Raise `Cancelled` if the caller has asked for it."""
    if caller().cancelled.is_set():
        raise Cancelled


def spell(name: str, value: Any = None) -> str:
    """Return a parameter or a function, with any value, as the caller would type it.

    Examples
    --------
    >>> spell("sheet", "NAME")
    "`sheet='NAME'`"
    >>> with Caller({"sheet": "--sheet"}).serving():
    ...     spell("sheet", "NAME")
    '--sheet NAME'
    """
    if (word := caller().names.get(name)) is None:
        return f"`{name}`" if value is None else f"`{name}={value!r}`"
    if isinstance(value, dict):
        value = " ".join(f"{key}={item or ''}" for key, item in value.items())
    return word if value is None or value is True else f"{word} {value}"
