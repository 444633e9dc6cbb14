"""From a decoded frame to grey or RGB levels of 0 to 255."""

import functools
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, ColorTrc, VideoReformatter

from .view import Resize

_LUMA_PLANE_FORMATS = {
    f"yuv{j}{chroma}p" for j in ("", "j") for chroma in (411, 420, 422, 440, 444)
} | {"nv12", "nv21"}
_LUMA_PLANE_FORMATS_10 = {"yuv420p10le", "yuv422p10le", "yuv444p10le"}
_HDR = (ColorTrc.ARIB_STD_B67, ColorTrc.SMPTE2084)
_REFERENCE_WHITE_NITS = 203  # ITU-R BT.2408
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


def _hdr_light(signal: np.ndarray, transfer: int) -> np.ndarray:
    """Return the light that an HDR signal in [0, 1] shows, in reference whites (ITU-R BT.2100)."""
    if transfer == ColorTrc.SMPTE2084:
        power = signal ** (1 / 78.84375)
        ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
        nits = 10000 * ratio ** (1 / 0.1593017578125)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    return nits / _REFERENCE_WHITE_NITS


def _tone_map(light: np.ndarray) -> np.ndarray:
    """Return levels in [0, 1]: mid-tones as they are, highlights squeezed instead of clipped."""
    knee = 0.5
    light = np.maximum(light, 0)
    excess = np.maximum(light - knee, 0)
    return (np.minimum(light, knee) + (1 - knee) * excess / (excess + 1 - knee)) ** (1 / 2.4)


@functools.cache
def _grey_levels(bits: int, full_range: bool, transfer: int) -> np.ndarray:
    codes = np.arange(2**bits)
    signal = (
        codes / codes[-1] if full_range else np.clip((codes / 2 ** (bits - 8) - 16) / 219, 0, 1)
    )
    if transfer in _HDR:
        signal = _tone_map(_hdr_light(signal, transfer))
    return np.rint(255 * signal).astype(np.uint8)


@functools.cache
def _rgb48_light(transfer: int) -> np.ndarray:
    return _hdr_light(np.linspace(0, 1, 2**16), transfer).astype(np.float32)


def _luma_plane(frame: av.VideoFrame, dtype: type) -> np.ndarray:
    plane: Any = frame.planes[0]
    return np.frombuffer(plane, dtype).reshape(frame.height, -1)[:, : frame.width]


def to_picture(
    frame: av.VideoFrame, view: Resize, color: bool, reformatter: VideoReformatter
) -> np.ndarray:
    """Return uint8 of shape (H, W), or (H, W, 3) with `color`, that owns its memory."""
    stored, transfer = frame.format.name, frame.color_trc
    if not color:
        full_range = frame.color_range == ColorRange.JPEG or stored.startswith("yuvj")
        if stored in _LUMA_PLANE_FORMATS:
            return cv2.LUT(
                view(_luma_plane(frame, np.uint8)), _grey_levels(8, full_range, transfer)
            )
        if stored in _LUMA_PLANE_FORMATS_10:
            levels = _grey_levels(10, full_range, transfer)
            return levels.take(view(_luma_plane(frame, np.uint16)), mode="clip")
    if transfer in _HDR:
        signal = view(reformatter.reformat(frame, format="rgb48le", threads=1).to_ndarray())
        light = cv2.transform(_rgb48_light(transfer)[signal], _BT2020_TO_BT709)
        rgb = np.rint(255 * _tone_map(light)).astype(np.uint8)
    else:
        rgb = view(reformatter.reformat(frame, format="rgb24", threads=1).to_ndarray())
    return rgb.copy() if color else cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
