"""Work on each clip of a set: threads, progress, cancelling, and every failure at once."""

import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import partial
from numbers import Integral
from typing import Any, TypeVar

import cv2
from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend
from threadpoolctl import threadpool_limits

from .caller import caller, stop_if_cancelled
from .errors import BadClipsError, ClipError, InputError

T = TypeVar("T")
R = TypeVar("R")

MOST_THREADS = 4  # of one decoder or network, beyond which they gain little

# OpenCV can't be asked this: on a Mac, `getNumThreads` ignores what was set.
_side_by_side = ContextVar("side_by_side", default=False)


def progress(items: Iterable[T], title: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, show the caller how far the work is, and stop if they cancel it."""
    total = len(items) if isinstance(items, Sized) else total
    for item in caller().track(items, title, total):
        stop_if_cancelled()
        yield item


def free_cores() -> int:
    """Return how many threads the work on one clip may use: 1 while clips run side by side."""
    if _side_by_side.get():
        return 1
    limit = os.environ.get("OMP_NUM_THREADS", "")  # which joblib sets in its worker processes
    return max(1, min(cv2.getNumThreads(), int(limit) if limit.isdecimal() else sys.maxsize))


def prefetched(items: Iterator[T], count: int = 8) -> Generator[T, None, None]:
    """Yield `items`, none of which is None, while a free core makes the next `count`."""
    if free_cores() == 1:
        yield from items
        return
    step = partial(copy_context().run, next, items, None)
    with ThreadPoolExecutor(1) as pool:
        pending = deque(pool.submit(step) for _ in range(count))
        while (item := pending.popleft().result()) is not None:
            pending.append(pool.submit(step))
            yield item


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Solve small systems on one thread, in a block or a decorated function.

    NumPy and SciPy each bring their own threads, which spin against the other's in work that goes
    back and forth between the two.
    """
    with threadpool_limits(1, "blas"):
        yield


@contextmanager
def _one_thread_each(n_workers: int) -> Iterator[None]:
    if n_workers == 1:
        yield
        return
    previous, token = cv2.getNumThreads(), _side_by_side.set(True)
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            yield
    finally:
        cv2.setNumThreads(previous)
        _side_by_side.reset(token)


def try_clips(
    function: Callable[[T], R], clips: Sequence[T], n_jobs: int | None, title: str
) -> list[R | ClipError]:
    """Return `function` of each clip, or the `ClipError` that it raised.

    Threads do the work: decoding and OpenCV release the GIL, and threads share one cache.
    """

    def attempt(index: int) -> tuple[int, R | ClipError]:
        stop_if_cancelled()
        try:
            return index, function(clips[index])
        except ClipError as error:
            if not isinstance(clips[index], Integral):  # some work goes over the clips' numbers
                error.clip = clips[index]
            cause: BaseException | None = error
            while cause:  # a traceback would keep the clip's frames until all the clips are done
                cause = cause.with_traceback(None).__context__
            return index, error

    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(f"n_jobs must be None or a whole number but 0, got {n_jobs!r}.")
    # Processes that want the same clips start at different ones, so they share the decoding
    # instead of queueing for the same lock.
    first = int(len(clips) * (os.getpid() * 0.618 % 1))
    order = [*range(first, len(clips)), *range(first)]
    n_workers = max(1, min(effective_n_jobs(n_jobs), len(clips)))
    with _one_thread_each(n_workers):
        pool = Parallel(n_workers, backend="threading", return_as="generator")
        tasks = [delayed(copy_context().run)(attempt, index) for index in order]
        results = dict(caller().track(pool(tasks), title, len(clips)))
    return [results[index] for index in range(len(clips))]


def map_clips(
    function: Callable[[T], R], clips: Sequence[T], n_jobs: int | None, title: str
) -> list[R]:
    """Return `function` of each clip, or raise one error that names every bad clip."""
    return all_or_raise(try_clips(function, clips, n_jobs, title))


def all_or_raise(results: Sequence[R | ClipError]) -> list[R]:
    """Return the results, or raise one error for all the `ClipError`s among them."""
    errors = [result for result in results if isinstance(result, ClipError)]
    if len(errors) == 1:
        raise errors[0]
    if errors:
        raise BadClipsError(errors)
    return [result for result in results if not isinstance(result, ClipError)]


def on_workers() -> bool:
    """Tell whether the program has chosen a joblib backend of processes, such as Dask's."""
    backend, _ = get_active_backend(prefer="threads")
    return not (getattr(backend, "uses_threads", False) or backend.nesting_level)


def share_out(tasks: Iterable[Any], title: str, total: int) -> Iterator[Any]:
    """Yield the results of joblib's `delayed` tasks, in order, from that backend's workers."""
    if total:
        yield from progress(Parallel(return_as="generator")(tasks), title, total)
