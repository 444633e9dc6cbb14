"""Finding clips on disk: all those in a folder, or the one that a cell names."""

import glob
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from os import PathLike
from os.path import abspath, commonprefix, expanduser, normpath, realpath
from pathlib import Path, PureWindowsPath

from natsort import natsorted, ns

from .._base.caller import spell
from .._base.errors import InputError
from .._base.files import is_folder
from ..tracks.reading import is_joint_file
from ..video import PICTURE_SUFFIXES, VIDEO_SUFFIXES
from .cells import fold

SEARCH_DEPTH = 4

_SYSTEM_FOLDERS = {"__macosx", "$recycle.bin", "system volume information", "@eadir", "lost+found"}


def list_folder(folder: Path) -> list[Path]:
    """Return a folder's entries in natural order, without what systems and editors leave there."""
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}.") from error
    return [
        entry
        for entry in natsorted(entries, key=lambda entry: entry.name, alg=ns.IGNORECASE)
        if not entry.name.startswith((".", "~$")) and entry.name.lower() not in _SYSTEM_FOLDERS
    ]


def is_video(path: Path) -> bool:
    """Tell whether a path is named like a video file."""
    return path.suffix.lower() in VIDEO_SUFFIXES and not is_folder(path)


def is_source(path: Path) -> bool:
    """Tell whether a path is one video or one track, unlike a table or a folder of clips."""
    return is_video(path) or is_joint_file(path)


def expand(paths: Iterable[str | PathLike[str]]) -> list[Path]:
    """Fill in ``~`` and ``*``, which Python and the shells of Windows leave as they are."""
    found: list[Path] = []
    for path in (Path(expanduser(path)) for path in paths):  # noqa: PTH111 (Path's raises on "~$a")
        pattern = glob.escape(str(path)).replace("[*]", "*")
        matches = glob.glob(pattern) if "*" in str(path) else []  # noqa: PTH207 (may be absolute)
        found += [path] if not matches or path.exists() else map(Path, natsorted(matches))
    return found


def _are_frames(entries: Sequence[Path]) -> bool:
    pictures = [entry.stem for entry in entries if entry.suffix.lower() in PICTURE_SUFFIXES]
    series = Counter(re.sub(r"\d+", "0", stem) for stem in pictures)
    return 2 * max(series.values(), default=0) > max(len(entries), 2)


def find_clips(folder: Path, depth: int = 16) -> list[Path]:
    """Return the videos and folders of frames under a folder, or else its tracks.

    Trackers leave their files beside the videos, which are then not clips of their own.
    """
    return _find(folder, depth, is_video) or find_tracks(folder, depth)


def find_tracks(folder: Path, depth: int = 16) -> list[Path]:
    """Return the joint files under a folder, or itself if it holds a file for each frame."""
    return [folder] if is_joint_file(folder) else _find(folder, depth, is_joint_file)


def _find(
    folder: Path, depth: int, is_wanted: Callable[[Path], bool], above: tuple[Path, ...] = ()
) -> list[Path]:
    real = folder.resolve()
    if real in above:  # a link back to a folder above
        return []
    entries = list_folder(folder)
    clips = []
    for entry in entries:
        if is_wanted(entry):
            clips.append(entry)
        elif depth and entry.is_dir():
            clips += _find(entry, depth - 1, is_wanted, (*above, real))
    return [folder] if not clips and is_wanted is is_video and _are_frames(entries) else clips


def _is_clip(path: Path) -> bool:
    try:
        if not path.is_dir():
            return path.is_file()
        return _are_frames(list_folder(path)) or is_joint_file(path)
    except OSError:  # a name that the system refuses
        return False


def _upwards(parts: Sequence[str]) -> list[str]:
    """Return the folders above a file, the nearest first."""
    return [fold(part) for part in parts[-2::-1]]


class FileFinder:
    """Finds the clip that a cell names, though the table was typed on another computer."""

    def __init__(self, root: Path) -> None:
        self.root, self._index = root, cache(self._by_name)

    def _by_name(self, find: Callable[[Path, int], list[Path]]) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for clip in find(self.root, SEARCH_DEPTH):
            for name in {clip.name} if clip.is_dir() else {clip.name, clip.stem}:
                index[fold(name)].append(clip)
        return index

    def _matches(self, cell: PureWindowsPath) -> Iterator[tuple[tuple[bool, int], Path]]:
        """Yield each clip whose path ends as the cell does, with a measure of the fit."""
        written, name = _upwards(cell.parts[1 if cell.anchor else 0 :]), fold(cell.name)
        for clip in self._index(find_clips).get(name) or self._index(find_tracks).get(name, []):
            actual = _upwards(Path(abspath(clip)).parts)  # noqa: PTH100 (links must stay)
            shared = len(commonprefix([written, actual]))  # noqa: RUF071 (of lists)
            covers_clip = shared >= len(clip.relative_to(self.root).parts) - 1
            # "anna/1.mp4" must never stand for "ben/1.mp4". Only the part of an absolute path
            # above the root may differ, since that is the other computer's.
            if shared == len(written) or (covers_clip and cell.anchor):
                yield (covers_clip, shared), clip

    def find(self, text: str, full_path: str = "") -> Path:
        """Return the clip, or raise an error that says why there is not exactly one.

        `full_path` is where the file was when the table was made, if that is known.
        """
        text = text.removeprefix('["').removesuffix('"]')  # a list of one
        text = text.strip('"')  # as Windows's "Copy as path" leaves them
        direct = self.root / text.replace("\\", "/")
        goes_up = ".." in direct.parts and "\0" not in text
        if goes_up and realpath(normpath(direct)) == realpath(direct):
            direct = Path(normpath(direct))  # "Downloads/../a.mp4" would puzzle in a message
        original = Path(full_path)
        if full_path and original.name == direct.name and _is_clip(original):
            if not _is_clip(direct):
                return original
            if direct.stat().st_size != original.stat().st_size:
                raise InputError(
                    f"{direct} is not the video that the table was made from, {original}. Give "
                    f"the right folder with {spell('root')}."
                )
        if _is_clip(direct):
            return direct
        matches = list(self._matches(PureWindowsPath(text)))
        best = [clip for fit, clip in matches if fit == max(fit for fit, _ in matches)]
        if not best:
            raise InputError(f"found no clip {text!r} in {self.root.absolute()}.")
        if len(best) > 1:
            raise InputError(
                f"{text!r} could be {best[0]} or {best[1]}. Write more of its path, or give the "
                f"clips' folder with {spell('root')}."
            )
        return best[0]
