"""What a file or a folder of pictures is known by, in the cache and when a comparison resumes."""

import functools
from pathlib import Path

import numpy as np
import xxhash

BLOCK, N_BLOCKS = 2**16, 64  # up to 4 MB are read whole, and a long recording costs no more
PICTURE_SUFFIXES = frozenset(
    [".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"]
)


def is_picture(path: Path) -> bool:
    """Tell whether a folder's entry may be a frame, unlike what a file manager leaves there."""
    return path.suffix.lower() in PICTURE_SUFFIXES and path.name[0] != "." and path.is_file()


def source_identity(path: Path) -> str:
    """Return a text that changes when the content does, but not with a permission or an attribute.

    Sizes and write times alone would miss a copy that keeps both. The change time would notice it,
    but also moves when macOS notes that a file was played. So it only says when to read again.
    """
    files = sorted(filter(is_picture, path.iterdir())) if path.is_dir() else [path]
    stats = [file.stat() for file in files]
    facts = tuple((s.st_ino, s.st_size, s.st_mtime_ns) for s in stats)
    return _digest(tuple(map(str, files)), facts, tuple(s.st_ctime_ns for s in stats))


@functools.lru_cache(maxsize=8192)
def _digest(files: tuple[str, ...], facts: tuple[tuple[int, ...], ...], _changed: object) -> str:
    """Return a digest of the files' names and facts, and of blocks spread evenly over each."""
    digest, n_blocks = (
        xxhash.xxh3_128(ascii((files, facts)).encode()),
        N_BLOCKS // (len(files) or 1),
    )
    for file, (_, size, _) in zip(map(Path, files), facts, strict=True):
        if file.is_file():
            starts = np.linspace(0, max(size - BLOCK, 0), min(-(-size // BLOCK), max(n_blocks, 3)))
            with file.open("rb") as stream:
                for start in starts.astype(int).tolist():
                    stream.seek(start)
                    digest.update(stream.read(BLOCK))
    return digest.hexdigest()
