"""What a file, a folder or a track is known by: its whole content, wherever that lies."""

import os
from collections.abc import Sequence
from dataclasses import fields
from functools import partial
from pathlib import Path

import numpy as np
import xxhash

from .._base.cache import Arrays, as_arrays, fetch, from_arrays, key_of
from .._base.parallel import progress
from ..tracks.reading import is_joint_file
from ..tracks.track import Track

LARGE = 2**22  # bytes, from which looking a digest up on disk is quicker than reading them again
HUGE = 2**27  # bytes, from which opening a video is far quicker than reading it through
BLOCK = 2**20  # bytes that are read at once
PICTURE_SUFFIXES = frozenset(
    [".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"]
)


def is_picture(path: Path) -> bool:
    """Tell whether a folder's entry may be a frame, unlike what a file manager leaves there."""
    return path.suffix.lower() in PICTURE_SUFFIXES and path.name[0] != "." and path.is_file()


def is_huge(path: Path) -> bool:
    """Tell whether a user would wait for a file to be read through."""
    return os.path.isfile(path) and path.stat().st_size > HUGE  # noqa: PTH113 (Path's may raise)


def _stamps(files: Sequence[Path]) -> str:
    """Return a text that changes when a file is written to or replaced, without reading any.

    Small files may share their size and times on a drive without inodes, so their folder counts.
    """
    stats = [file.stat() for file in files]
    names = [f.name if s.st_size > HUGE else f for f, s in zip(files, stats, strict=True)]
    return ascii((names, [(s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in stats]))


def _digest(files: Sequence[Path]) -> str:
    """Return a digest of the files' bytes. They are read again only if their stamps change."""

    def read() -> Arrays:
        digest = xxhash.xxh3_128()
        for file in filter(Path.is_file, files):  # a pipe would never end
            with file.open("rb") as stream:
                blocks = iter(partial(stream.read, BLOCK), b"")
                if is_huge(file):
                    blocks = progress(blocks, "Reading the file", -(-file.stat().st_size // BLOCK))
                for block in blocks:
                    digest.update(block)
        return as_arrays(digest.hexdigest())

    is_large = sum(file.stat().st_size for file in files) > LARGE
    return from_arrays(fetch(key_of(_digest, _stamps(files)), read, is_large))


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


def quick_identity(path: Path) -> str:
    """Return `source_identity`, or a huge file's name and times, for what is quick to measure."""
    return _stamps([path]) if is_huge(path) else source_identity(path)


def track_identity(track: Track) -> str:
    """Return a text that changes with anything in a track."""
    digest = xxhash.xxh3_128()
    for field in fields(track):
        if isinstance(value := getattr(track, field.name), np.ndarray):
            digest.update(value.tobytes())
            value = value.shape, value.dtype.str
        digest.update(ascii(value).encode())
    return digest.hexdigest()
