"""From a file to frames, as a player shows them."""

from .clip import Clip, as_clip, check_clips
from .container import VIDEO_SUFFIXES
from .identity import PICTURE_SUFFIXES
from .probing import VideoInfo, frame_times, probe
from .reading import Frames, iter_frames, read_clip, read_shot
from .window import Window
from .writing import encode_preview, write_video

__all__ = [
    "PICTURE_SUFFIXES",
    "VIDEO_SUFFIXES",
    "Clip",
    "Frames",
    "VideoInfo",
    "Window",
    "as_clip",
    "check_clips",
    "encode_preview",
    "frame_times",
    "iter_frames",
    "probe",
    "read_clip",
    "read_shot",
    "write_video",
]
