"""The two files of the body model: fetched once, or read from a folder that the user names."""

import functools
import hashlib
import os
import threading
from importlib.util import find_spec
from pathlib import Path

from .._base.cache import cache_folder
from .._base.errors import InputError

ADDRESS = "https://storage.googleapis.com/mediapipe-assets/"
DETECTOR, LANDMARKS = "pose_detection.tflite", "pose_landmark_full.tflite"
GENERATIONS = {DETECTOR: 1661875889147923, LANDMARKS: 1661875894245786}
SHA256 = {
    DETECTOR: "9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c",
    LANDMARKS: "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
}
TIMEOUT = 5  # seconds without an answer

_lock = threading.Lock()


class BodyUnavailableError(InputError):
    """The body model's files, or the library that runs them, cannot be had on this machine.

    Examples
    --------
    >>> from sktwmhi import BodyUnavailableError, ClipError
    >>> issubclass(BodyUnavailableError, ClipError)  # no clip is at fault
    False
    """


def model_files() -> dict[str, bytes]:
    """Return the checked contents of the model's files, by name. A process tries only once.

    Raises
    ------
    BodyUnavailableError
    """
    with _lock:
        found = _obtain(os.environ.get("SKTWMHI_MODELS", ""))
    if isinstance(found, str):
        raise BodyUnavailableError(f"The body model is not available: {found}")
    return found


@functools.cache
def _obtain(named: str) -> dict[str, bytes] | str:
    """Return the files' contents, or why there are none."""
    if find_spec("ai_edge_litert") is None:
        return "it needs ai-edge-litert, which is not installed and is not made for every machine."
    contents = {}
    for name, digest in SHA256.items():
        try:
            path = Path(named).expanduser() / name if named else _fetch(name)
            contents[name] = path.read_bytes()
        except (OSError, ValueError) as error:
            if named:
                return f"SKTWMHI_MODELS names {named}, and {name} cannot be read there."
            return (
                f"{_url(name)} could not be fetched ({type(error).__name__}). Put "
                f"{' and '.join(SHA256)} in a folder, and set SKTWMHI_MODELS to it."
            )
        if hashlib.sha256(contents[name]).hexdigest() != digest:
            return f"{path} is damaged or another version. Replace it with {_url(name)}"
    return contents


def _url(name: str) -> str:
    return f"{ADDRESS}{name}?generation={GENERATIONS[name]}"


def _fetch(name: str) -> Path:
    import pooch

    folder = cache_folder().parent / "models"
    download = pooch.HTTPDownloader(timeout=TIMEOUT)
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel("WARNING")
    try:
        return Path(pooch.retrieve(_url(name), SHA256[name], name, folder, downloader=download))
    finally:
        logger.setLevel(level)
