import pickle
import threading
import weakref

import cv2
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from sktwmhi import BadClipsError, ClipError, InputError, MotionClassifier, make_swings
from sktwmhi._base import parallel
from sktwmhi._base.caller import Caller, spell
from sktwmhi._base.checks import check_number
from sktwmhi._base.errors import Cancelled
from sktwmhi._base.parallel import map_clips, progress
from sktwmhi.classifier import ridge


@pytest.mark.parametrize("n_jobs", [None, 2, -1])
def test_results_keep_their_order(n_jobs):
    assert map_clips(lambda n: n * n, range(9), n_jobs, "") == [n * n for n in range(9)]


def test_workers_run_at_once_with_one_thread_each(monkeypatch):
    def cores(_):
        both.wait()
        return map_clips(lambda _: parallel.free_cores(), "c", 1, "")[0], told[-1]

    both, told = threading.Barrier(2, timeout=20), []
    monkeypatch.setattr(cv2, "setNumThreads", told.append)
    monkeypatch.setattr(cv2, "getNumThreads", lambda: 6)  # whatever was set, as on a Mac
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert map_clips(cores, "ab", 2, "") == [(1, 1), (1, 1)]
    assert told == [1, 6]
    assert map_clips(lambda _: parallel.free_cores(), "a", 2, "") == [6]


def test_every_bad_clip_is_named_in_order():
    def read(name):
        if name != "b":
            raise ClipError(f"{name}: bad")

    with pytest.raises(BadClipsError) as error:
        map_clips(read, "abc", 2, "")
    copy = pickle.loads(pickle.dumps(error.value))
    assert copy.problems == ["a: bad", "c: bad"]
    assert [one.clip for one in copy.errors] == ["a", "c"]


def test_bars_are_at_most_two_deep_and_never_a_workers(monkeypatch):
    shown = []
    monkeypatch.setattr("tqdm.auto.tqdm", lambda items, desc, **_: shown.append(desc) or items)
    for _ in progress([1], "outer"):
        map_clips(lambda n: list(progress([n], "third")), [1], 1, "inner")
    map_clips(lambda n: list(progress([n], "worker")), [1, 2], 2, "next")
    assert shown == ["outer", "inner", "next"]


def test_the_callers_names_reach_the_workers_and_end_with_the_block():
    with Caller({"cv": "--folds"}).serving():
        assert map_clips(spell, ["cv"] * 20 + ["y"], 2, "") == ["--folds"] * 20 + ["`y`"]
        with pytest.raises(InputError, match=r"^--folds must be") as error:
            check_number(1, "cv", at_least=2)
    assert (error.value.parameter, spell("cv", 3)) == ("cv", "`cv=3`")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_caller_sees_progress_and_can_cancel(n_jobs):
    class Watcher(Caller):
        def track(self, items, title, total):
            seen.append((title, total))
            return iter(items)

    seen, done = [], []
    with Watcher().serving() as watcher:
        with pytest.raises(Cancelled):
            map_clips(lambda n: (done.append(n), watcher.cancelled.set()), range(50), n_jobs, "a")
        with pytest.raises(Cancelled):
            list(progress("xyz", "b"))
    assert seen == [("a", 50), ("b", 3)] and 1 <= len(done) <= n_jobs


def test_prefetching_keeps_the_order_the_error_and_a_bound(monkeypatch):
    monkeypatch.setattr(parallel, "free_cores", lambda: 2)
    made = []

    def numbers():
        for number in range(20):
            made.append(threading.get_ident())
            yield number
        raise ClipError("damaged")

    items = parallel.prefetched(numbers(), 3)
    assert next(items) == 0
    items.close()
    assert len(made) == 4 and threading.get_ident() not in made
    seen = []
    with pytest.raises(ClipError, match="damaged"):
        seen.extend(parallel.prefetched(numbers(), 3))
    assert seen == [*range(20)]


@pytest.mark.parametrize(("limit", "expected"), [("", 6), ("2", 2), ("16", 6), ("4,2", 6)])
def test_a_worker_process_keeps_to_its_share_of_the_cores(monkeypatch, limit, expected):
    monkeypatch.setattr(cv2, "getNumThreads", lambda: 6)
    monkeypatch.setenv("OMP_NUM_THREADS", limit)
    assert parallel.free_cores() == expected


def test_a_refused_clip_s_frames_are_let_go():
    class Frames:
        pass

    def read(frames):
        raise OSError

    def refuse(_):
        alive.add(frames := Frames())
        try:
            read(frames)
        except OSError as error:
            raise ClipError("nobody can be found") from error

    alive = weakref.WeakSet()
    errors = parallel.try_clips(refuse, "abc", None, "")
    assert len(errors) == 3
    assert not alive


def test_a_fit_solves_on_one_thread_and_gives_the_others_back(monkeypatch):
    def counts():
        return {one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"}

    seen, cholesky, swings = set(), ridge.cholesky, make_swings(4, size=32, random_state=0)
    monkeypatch.setattr(ridge, "cholesky", lambda *a: seen.update(counts()) or cholesky(*a))
    with threadpool_limits(2, "blas"):
        before = counts()
        MotionClassifier(body=False).fit(swings.clips, swings.target)
        assert seen == {1} and counts() == before != seen
