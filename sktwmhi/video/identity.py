"""What a file, a folder or a track is known by: its whole content, wherever that lies."""

import hashlib
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

import numpy as np
import xxhash

from .._base.cache import Arrays, as_arrays, fetch, from_arrays, key_of
from ..tracks.reading import is_joint_file
from ..tracks.track import Track

LARGE = 2**22  # bytes, from which looking a digest up on disk is quicker than reading them again
PICTURE_SUFFIXES = frozenset(
    [".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"]
)


def is_picture(path: Path) -> bool:
    """Tell whether a folder's entry may be a frame, unlike what a file manager leaves there."""
    return path.suffix.lower() in PICTURE_SUFFIXES and path.name[0] != "." and path.is_file()


def _digest(files: Sequence[Path]) -> str:
    """Return a digest of the files' bytes. Their places and times only say when to read again."""

    def read() -> Arrays:
        digest = xxhash.xxh3_128()
        for file in filter(Path.is_file, files):  # a pipe would never end
            with file.open("rb") as stream:
                hashlib.file_digest(stream, lambda: digest)
        return as_arrays(digest.hexdigest())

    stats = [file.stat() for file in files]
    stamps = ascii((files, [(s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in stats]))
    return from_arrays(fetch(key_of(_digest, stamps), read, sum(s.st_size for s in stats) > LARGE))


def content_digest(path: Path) -> str:
    """Return a digest of a file, or of the files in a folder that are not hidden."""
    return _digest(sorted(filter(Path.is_file, path.glob("[!.]*"))) if path.is_dir() else [path])


def source_identity(path: Path) -> str:
    """Return a digest of a video, a joint file, or a folder of pictures or of each frame's joints.

    The names of frames give their order, and a file's suffix may get it refused, so both count.
    """
    files, names = [path], [path.suffix.lower()]
    if path.is_dir():
        files = sorted(filter(Path.is_file if is_joint_file(path) else is_picture, path.iterdir()))
        names = [file.name for file in files]
    return xxhash.xxh3_128_hexdigest(ascii((_digest(files), names)).encode())


def track_identity(track: Track) -> str:
    """Return a text that changes with anything in a track."""
    digest = xxhash.xxh3_128()
    for field in fields(track):
        if isinstance(value := getattr(track, field.name), np.ndarray):
            digest.update(value.tobytes())
            value = value.shape, value.dtype.str
        digest.update(ascii(value).encode())
    return digest.hexdigest()
