"""What a file or a folder of pictures is known by, in the cache and when a comparison resumes."""

import functools
from dataclasses import fields
from pathlib import Path

import numpy as np
import xxhash

from ..tracks.reading import JOINT_SUFFIXES, is_joint_file
from ..tracks.track import Track

BLOCK, N_BLOCKS = 2**16, 256  # up to 16 MB are read whole, and a long recording costs little more
END_BLOCKS = 64  # at each end of a video, where an editor may change a tag such as its rotation
PICTURE_SUFFIXES = frozenset(
    [".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"]
)


def is_picture(path: Path) -> bool:
    """Tell whether a folder's entry may be a frame, unlike what a file manager leaves there."""
    return path.suffix.lower() in PICTURE_SUFFIXES and path.name[0] != "." and path.is_file()


def source_identity(path: Path) -> str:
    """Return a text that changes with the content, and not when that is moved or copied.

    A file's place and times only say when to read it again.
    """
    files = [path]
    if path.is_dir():  # of pictures, or of each frame's joints
        files = sorted(filter(Path.is_file if is_joint_file(path) else is_picture, path.iterdir()))
    stats = [file.stat() for file in files]
    stamps = tuple((s.st_ino, s.st_mtime_ns, s.st_ctime_ns) for s in stats)
    # The names of pictures give their order, and a video's suffix may get it refused.
    names = [file.name for file in files] if path.is_dir() else path.suffix.lower()
    return _digest(tuple(files), tuple(s.st_size for s in stats), ascii(names), stamps)


def track_identity(track: Track) -> str:
    """Return a text that changes with anything in a track."""
    digest = xxhash.xxh3_128()
    for field in fields(track):
        if isinstance(value := getattr(track, field.name), np.ndarray):
            digest.update(value.tobytes())
            value = value.shape, value.dtype.str
        digest.update(ascii(value).encode())
    return digest.hexdigest()


def weights_identity(path: Path) -> str:
    """Return the same with the write time, since retraining may change only a few of the bytes."""
    return f"{source_identity(path)} {path.stat().st_mtime_ns}"


@functools.lru_cache(maxsize=8192)
def _digest(files: tuple[Path, ...], sizes: tuple[int, ...], names: str, _stamps: object) -> str:
    """Return a digest of the names and sizes, of whole pictures, and of blocks of other files."""
    digest = xxhash.xxh3_128(f"{names} {sizes}".encode())
    for file, size in zip(files, sizes, strict=True):
        if file.is_file():
            blocks = np.arange(count := -(-size // BLOCK))
            is_whole = is_picture(file) or file.suffix.lower() in JOINT_SUFFIXES
            stride = 1 if is_whole else count // (N_BLOCKS + 1) + 1
            is_near_end = np.minimum(blocks, blocks[::-1]) < END_BLOCKS
            with file.open("rb") as stream:
                for block in blocks[is_near_end | (blocks % stride == 0)].tolist():
                    stream.seek(block * BLOCK)
                    digest.update(stream.read(BLOCK))
    return digest.hexdigest()
