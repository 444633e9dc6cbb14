"""Opening a local video file, and nothing else."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from .._base.errors import ClipError
from .completeness import check_complete, cut_short
from .limits import MAX_PIXELS, check_frame_size

_SUFFIXES = (
    ".264 .265 .3g2 .3gp .asf .avi .dv .flv .gif .h264 .h265 .hevc .m2t .m2ts .m4v .mkv .mov .mp4 "
    ".mpeg .mpg .mts .mxf .ogv .qt .ts .vob .webm .wmv .y4m"
)
VIDEO_SUFFIXES = frozenset(_SUFFIXES.split())
BARE_STREAMS = ("h264", "hevc", "mpegvideo", "m4v")
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,asf,dv,flv,gif,mxf,ogg,yuv4mpegpipe"
_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": ",".join([_CONTAINERS, *BARE_STREAMS]),
    "max_pixels": str(MAX_PIXELS),
}
# Before version 19, which needs Python 3.12, PyAV refuses a tag that is not UTF-8 unless told.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__ < "19" else {}
_NOT_FOOTAGE = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image


@contextmanager
def open_video(path: Path, name: str) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """Yield a file's container and its footage. FFmpeg's errors become `ClipError`."""
    if not path.is_file():  # opening a pipe or a device could wait for ever
        raise ClipError(f"{name}: {'not an ordinary file' if path.exists() else 'no such file'}.")
    if path.stat().st_size == 0:
        raise ClipError(f"{name}: the file is empty.")
    try:
        # The prefix keeps a colon in the name from being read as a protocol.
        container = av.open(f"file:{path.absolute()}", options=_OPTIONS, **_ANY_TAGS)
    except av.FFmpegError as error:
        if error.errno == errno.EACCES:
            raise ClipError(f"{name}: {error.strerror}.") from error
        with path.open("rb") as file:
            if file.read(8)[4:] == b"ftyp":
                raise cut_short(name, "its index of frames is missing or damaged") from error
        raise ClipError(f"{name}: not a video in a format that can be read.") from error
    with container:
        try:
            check_complete(path, name, container)
            yield container, _footage(container, name)
        except av.FFmpegError as error:
            raise ClipError(f"{name}: the video is damaged ({error.strerror}).") from error


def _footage(container: InputContainer, name: str) -> av.VideoStream:
    streams = [s for s in container.streams.video if not s.disposition & _NOT_FOOTAGE]
    if not streams:
        raise ClipError(f"{name}: the file holds no video.")
    stream = max(streams, key=lambda s: (s.frames != 1, bool(s.disposition & Disposition.default)))
    if (codec := stream.codec_context) is None:
        raise ClipError(f"{name}: the video's codec cannot be decoded. Export it as H.264.")
    check_frame_size(name, codec.width, codec.height)
    if not codec.width or not codec.height:
        raise ClipError(f"{name}: the video is damaged, or its frames are past the size limit.")
    return stream
