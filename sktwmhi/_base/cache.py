"""The one store of what was measured in clips, in memory and on disk, keyed by their content."""

import functools
import io
import json
import os
import shutil
import sqlite3
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import safetensors.numpy
import xxhash
from cachetools import LRUCache
from diskcache import Cache, Disk
from diskcache.core import MODE_BINARY
from filelock import FileLock
from platformdirs import user_cache_path

from .errors import InputError
from .files import check_writable

Arrays = dict[str, np.ndarray]

MEMORY_LIMIT = 400 * 2**20
DEFAULT_DISK_LIMIT_MB = 2048
#: What these layers measure stays valid while only the code above them changes.
MEASURING = "tracks", "video", "body", "motion", "observation"

_memory: LRUCache[str, Arrays] = LRUCache(
    MEMORY_LIMIT, getsizeof=lambda arrays: 1024 + sum(a.nbytes for a in arrays.values())
)
_memory_lock = threading.Lock()
_scratch = ContextVar[dict[str, Arrays] | None]("scratch", default=None)


def cache_folder() -> Path:
    """Return the folder of the disk cache."""
    return Path(os.environ.get("SKTWMHI_CACHE") or user_cache_path("sktwmhi")) / "clips"


def folds_folder() -> Path:
    """Return the folder, within the private cache, from which `compare` resumes."""
    with suppress(OSError):  # whoever writes there says so
        _make_private(cache_folder())
    return cache_folder() / "folds"


def clear_cache() -> None:
    """Forget every cached result, in memory and on disk.

    Examples
    --------
    >>> from sktwmhi import clear_cache
    >>> clear_cache()
    """
    with _memory_lock:
        _memory.clear()
    with _disk_may_fail():
        _disk().clear(retry=True)
    shutil.rmtree(folds_folder(), ignore_errors=True)


def _disk() -> Cache:
    megabytes = os.environ.get("SKTWMHI_CACHE_MB") or DEFAULT_DISK_LIMIT_MB
    try:
        limit = int(float(megabytes) * 2**20)
    except (ValueError, OverflowError) as error:
        raise InputError(f"SKTWMHI_CACHE_MB must be a number, got {megabytes!r}.") from error
    return _open_disk(cache_folder(), limit)


@contextmanager
def _disk_may_fail() -> Iterator[None]:
    """Go on without the disk cache if it fails: it only saves time."""
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        _open_disk.cache_clear()  # the folder may have been deleted, and can be made again
        _warn_once(cache_folder(), getattr(error, "strerror", None) or str(error))
    except sqlite3.DatabaseError:  # the index is damaged, so the cache starts afresh
        _open_disk.cache_clear()
        folder = cache_folder()
        for path in [*folder.glob("cache.db*"), *folder.glob("??/??/*.val")]:
            with suppress(OSError):
                path.unlink()


@functools.cache
def _warn_once(folder: Path, cause: str) -> None:
    warnings.warn(
        f"The cache in {folder} can't be used ({cause}), so clips may be decoded again. "
        "Set SKTWMHI_CACHE to another folder.",
        stacklevel=1,
    )


class _BytesOnly(Disk):
    """Reads only entries of plain bytes. diskcache would unpickle others, which can run code."""

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> Any:
        return super().fetch(mode, filename, value, read) if mode == MODE_BINARY else None


def _make_private(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.stat().st_mode & 0o077:  # it holds outlines of people, whoever made it
        folder.chmod(0o700)


@functools.cache
def _open_disk(folder: Path, limit: int) -> Cache:
    _make_private(folder)
    check_writable(folder)  # or on Windows a refused lock would be waited for
    return Cache(str(folder), size_limit=limit, disk=_BytesOnly)


@functools.cache
def code_version(sources: tuple[str, ...]) -> str:
    """Return a digest of some of the package's folders, and of the decoder's version."""
    digest = xxhash.xxh3_128(f"{version('av')} {cv2.__version__} {np.__version__}".encode())
    for source in sources:
        for file in sorted((Path(__file__).parents[1] / source).rglob("*.py")):
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _pack(arrays: Arrays) -> io.BytesIO:
    body = safetensors.numpy.save({name: np.asarray(a, order="C") for name, a in arrays.items()})
    return io.BytesIO(xxhash.xxh3_64_digest(body) + body)


def _unpack(stored: bytes | None) -> Arrays | None:
    """Return an entry's arrays, or None if it is absent or damaged and must be made again."""
    if not stored or xxhash.xxh3_64_digest(body := stored[8:]) != stored[:8]:
        return None
    return safetensors.numpy.load(body)


def _spelled_out(setting: Any) -> Any:
    """Return a setting in a form whose `repr` is whole, unlike an estimator's or an array's."""
    if isinstance(identity := getattr(setting, "identity", None), str):  # an observation's
        return identity
    if hasattr(setting, "get_params"):
        kind = type(setting)
        return kind.__module__, kind.__qualname__, _spelled_out(sorted(vars(setting).items()))
    if isinstance(setting, np.ndarray):
        return setting.shape, setting.dtype.str, xxhash.xxh3_128_hexdigest(setting.tobytes())
    return (
        [_spelled_out(part) for part in setting] if isinstance(setting, tuple | list) else setting
    )


def key_of(function: Callable[..., Any], *settings: Any) -> str:
    """Return the key of a function's result. It changes with the settings and with the code."""
    name = f"{function.__module__}.{function.__qualname__}"
    sources = MEASURING if name.removeprefix("sktwmhi.").split(".")[0] in MEASURING else ("",)
    text = ascii((code_version(sources), _spelled_out(settings)))
    return f"{name}-{xxhash.xxh3_128_hexdigest(text.encode())}"


def _remember(key: str, arrays: Arrays) -> Arrays:
    for array in arrays.values():
        array.flags.writeable = False
    with _memory_lock:
        if _memory.getsizeof(arrays) <= MEMORY_LIMIT:
            _memory[key] = arrays
    return arrays


@contextmanager
def forgetting() -> Iterator[None]:
    """Keep the block's measurements of arrays only until it ends, since a stream never repeats."""
    token = _scratch.set({})
    try:
        yield
    finally:
        _scratch.reset(token)


def fetch(key: str, compute: Callable[[], Arrays], on_disk: bool = True) -> Arrays:
    """Return the arrays under a key, and compute them only if no process has done so yet.

    They are shared, so they are read-only.
    """
    if not on_disk and (scratch := _scratch.get()) is not None:
        return scratch[key] if key in scratch else scratch.setdefault(key, compute())
    with _memory_lock:
        if (arrays := _memory.get(key)) is not None:
            return arrays
    if not on_disk:
        return _remember(key, compute())
    with ExitStack() as locks:
        with _disk_may_fail():
            disk = _disk()
            # The system frees the lock of a killed process. Each function has locks of its own,
            # named by two digits of the digest, so one function can call another.
            locks.enter_context(FileLock(cache_folder() / "locks" / key[:-30]))
            if (stored := _unpack(disk.get(key, retry=True))) is not None:
                return _remember(key, stored)
        arrays = compute()
        with _disk_may_fail():
            _disk().set(key, _pack(arrays), read=True, retry=True)
        return _remember(key, arrays)


def as_arrays(value: Any) -> Arrays:
    """Return JSON values in the form that the store takes. Times become text."""
    text = json.dumps(value, default=datetime.isoformat)
    return {"json": np.frombuffer(text.encode(), np.uint8)}


def from_arrays(arrays: Arrays) -> Any:
    """Return the values that `as_arrays` was given."""
    return json.loads(arrays["json"].tobytes())
