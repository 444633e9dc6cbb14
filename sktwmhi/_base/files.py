"""The one writer of output. It stages everything, swaps it in, and never replaces a user's file.

When a write returns, its files are on the disk.
"""

import errno
import hashlib
import itertools
import json
import os
import re
import shutil
import unicodedata
import uuid
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from time import sleep
from typing import Any, TypeVar

import xxhash
from filelock import FileLock

from .caller import stop_if_cancelled
from .errors import InputError

T = TypeVar("T")

_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.7)  # seconds between tries at a file that is held
_STAGE = ".sktwmhi-stage-"
DISK_FULL = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


def is_folder(path: Path) -> bool:
    """Tell whether a path is a folder. Where the system refuses to say, opening it tells why."""
    return os.path.isdir(path)  # noqa: PTH112 (Path's raises, as for a folder that is forbidden)


def unused(name: str, is_taken: Callable[[str], object], form: str = "{} ({})") -> str:
    """Return a name, or if that is taken, its `form` with the lowest free number from 2."""
    numbered = (form.format(name, number) for number in itertools.count(2))
    return next(itertools.filterfalse(is_taken, itertools.chain([name], numbered)))


def file_names(texts: Sequence[object]) -> list[str]:
    """Return a file name's stem for each text, valid on any system and distinct in any case."""
    names: dict[str, str] = {}
    for text in texts:
        words = re.findall(r"\w+", unicodedata.normalize("NFKC", str(text)))
        stem = "-".join(words).encode()[:60].decode(errors="ignore") or "unnamed"
        name = no_device(unused(stem, lambda name: no_device(name).casefold() in names, "{}-{}"))
        names[name.casefold()] = name
    return list(names.values())


def no_device(stem: str) -> str:
    """Return a stem that Windows doesn't take for a device, as it does "con" with any suffix."""
    return stem + "_" * bool(re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", stem))


def _retrying(action: Callable[..., T], *arguments: Any) -> T:
    """Call `action`, and try again while it is refused.

    Windows refuses a file for the moment that a virus scanner or OneDrive has it open.
    """
    for pause in _PAUSES:
        with suppress(PermissionError):
            return action(*arguments)
        sleep(pause)
    return action(*arguments)


def _sync_file(path: Path) -> None:
    """Wait until a file is on the disk. Windows does so only for one that is open for writing."""
    descriptor = _retrying(os.open, path, os.O_RDWR)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # as some network drives answer
            raise
    finally:
        os.close(descriptor)


def _sync_folder(folder: Path) -> None:
    """Wait until a folder's names are on the disk, where the system can: Windows can't."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _make_folder(folder: Path) -> None:
    new = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    for path in new:
        _sync_folder(path.parent)


def check_writable(folder: Path) -> None:
    """Raise the system's error unless a file can be made in `folder`.

    `tempfile` won't do: on Windows it takes a refusal for a name in use, and tries billions more.
    """
    probe = folder / f".sktwmhi-probe-{uuid.uuid4().hex}"
    probe.touch(exist_ok=False)
    _retrying(probe.unlink)


@contextmanager
def _holding(stage: Path) -> Iterator[None]:
    """Hold a stage's lock, which the system frees if the process is killed, and then remove it."""
    lock = FileLock(f"{stage}.lock", blocking=False)
    lock.acquire()
    try:
        yield
    finally:
        shutil.rmtree(stage, ignore_errors=True)
        lock.release()
        with suppress(OSError):  # a held lock file is no reason to call the work unsaved
            Path(lock.lock_file).unlink()


def remove_leftovers(folder: Path) -> None:
    """Remove the unfinished files that killed runs left in a folder."""
    for left in folder.glob(_STAGE + "?" * 32):
        with suppress(OSError), _holding(left):  # a lock that is taken belongs to a living run
            pass


@contextmanager
def _stage_in(folder: Path) -> Iterator[Path]:
    """Yield an empty hidden folder on the same disk, after removing those of killed runs."""
    _make_folder(folder)
    remove_leftovers(folder)
    stage = folder / f"{_STAGE}{uuid.uuid4().hex}"
    try:
        with _holding(stage):
            stage.mkdir()
            yield stage
    except OSError as error:
        if error.errno not in DISK_FULL:
            raise
        reason = f"{os.strerror(error.errno)}, so nothing was written or replaced"
        raise OSError(error.errno, reason, str(folder)) from error


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path with the same name, which replaces `path` if the block succeeds."""
    target = Path(path)
    with _stage_in(target.parent) as stage:
        yield stage / target.name
        _sync_file(stage / target.name)
        _retrying((stage / target.name).replace, target)
        _sync_folder(target.parent)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def _move_all(moves: Sequence[tuple[Path, Path]]) -> None:
    """Make every move or none. One can fail, as when a spreadsheet has the file open."""
    done = []
    try:
        for source, target in moves:
            _make_folder(target.parent)
            done.append((_retrying(source.replace, target), source))
    except BaseException:
        for target, source in reversed(done):
            _retrying(target.replace, source)
        raise
    for folder in {target.parent for _, target in moves}:
        _sync_folder(folder)


class OutputFolder:
    """Writes a set of files, and notes their digests in a hidden file named after `kind`.

    A file counts as generated only while it has a noted digest, so an edited one is the user's.
    A folder where `names` can't be written is refused at once, before the long work. With
    `keep_others`, the generated files of other names stay.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        kind: str,
        names: Collection[str] = (),
        keep_others: bool = False,
    ) -> None:
        self.path, self.keep_others = Path(path), keep_others
        self.record = self.path / f".sktwmhi-{kind}.json"
        self._check(names)

    def _entry(self, folder: Path, name: str) -> tuple[str, str]:
        with (folder / name).open("rb") as file:
            digest = hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()
        # A kept entry outlasts its file, whose name may be a pupil's.
        return xxhash.xxh3_64_hexdigest(os.fsencode(name)) if self.keep_others else name, digest

    def _noted(self) -> set[tuple[str, str]]:
        try:
            return {(str(name), digest) for name, digest in json.loads(self.record.read_bytes())}
        except (FileNotFoundError, ValueError, TypeError):
            return set()

    def _check(self, names: Collection[str]) -> set[str]:
        """Refuse a folder where these files can't be written, and return what they replace."""
        for folder in {self.path, *((self.path / name).parent for name in names)}:
            try:
                nearest = next(p for p in (folder, *folder.parents) if p.is_symlink() or p.exists())
                check_writable(nearest)
            except OSError as error:
                message = f"{folder}: cannot write there: {error.strerror}. Choose another folder."
                raise InputError(message, parameter="out") from error
        noted = self._noted()
        generated = {
            name
            for name in (names if self.keep_others else dict(noted))
            if (file := self.path / name).is_file()
            and file.resolve().is_relative_to(self.path.resolve())
            and self._entry(self.path, name) in noted
        }
        for name in names:
            if name not in generated and os.path.lexists(file := self.path / name):
                raise InputError(
                    f"{file} would be replaced, but it is not as an earlier run left it, and may "
                    "hold your labels or notes. Move it, or write elsewhere.",
                    parameter="out",
                )
        return generated

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield an empty folder. If the block succeeds, its files replace the generated ones."""
        with _stage_in(self.path) as stage:
            (staged := stage / "new").mkdir()
            yield staged
            stop_if_cancelled()
            names = [f.relative_to(staged).as_posix() for f in staged.rglob("*") if f.is_file()]
            new = {self._entry(staged, name) for name in names}
            old = self._check(names)  # once more, since the user may have saved a file meanwhile
            # Both sets are noted first and the old one goes whole, so that a run that is killed
            # here leaves no mix of two, and nothing that the next run would take for the user's.
            both = new | self._noted()
            (stage / "record").write_text(json.dumps(sorted(both if self.keep_others else new)))
            for file in (stage / "record", *(staged / name for name in names)):
                _sync_file(file)
            write_text(self.record, json.dumps(sorted(both)))
            _move_all(
                [(self.path / name, stage / str(number)) for number, name in enumerate(old)]
                + [(staged / name, self.path / name) for name in sorted(names)]
                + [(stage / "record", self.record)]
            )
