"""The largest frames and windows that are read."""

from .._base.caller import spell
from .._base.errors import ClipError

MAX_SIDE = 16384
MAX_PIXELS = 2**26
MAX_WINDOW_SECONDS = 600
MAX_WINDOW_BYTES = 4 * 2**30


def check_frame_size(name: str, width: int, height: int) -> None:
    """Refuse a frame that is far larger than 8K."""
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise ClipError(
            f"{name}: frames of {width}x{height} are past the limit of {MAX_SIDE} pixels a side "
            f"and {MAX_PIXELS / 1e6:.0f} megapixels. Export a smaller copy."
        )


def check_window_length(name: str, seconds: float) -> None:
    """Refuse a window that cannot be one motion."""
    if seconds > MAX_WINDOW_SECONDS:
        raise ClipError(
            f"{name}: a window of {seconds:.0f} s is past the limit of {MAX_WINDOW_SECONDS} s. "
            f"Give an event, or find the repetitions with {spell('find_repetitions')}."
        )


def check_window_bytes(name: str, n_bytes: float) -> None:
    """Refuse a window that would not fit in an ordinary computer's memory."""
    if n_bytes > MAX_WINDOW_BYTES:
        raise ClipError(
            f"{name}: the window's frames would take {n_bytes / 2**30:.1f} GiB, past the limit of "
            f"{MAX_WINDOW_BYTES / 2**30:.0f} GiB. Give an event or a shorter {spell('before')}, "
            f"or find the repetitions with {spell('find_repetitions')}."
        )
