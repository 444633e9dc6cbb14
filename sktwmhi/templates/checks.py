"""The gate for templates that are given to an estimator."""

from typing import Any

import numpy as np

from .._base.errors import InputError
from .names import layout_of


def check_templates(templates: Any, n_channels: int | None = None) -> np.ndarray:
    """Return templates as float32 of shape (n, C, H, W), also from a DataFrame of their pixels."""
    if hasattr(templates, "columns"):
        size, channels = layout_of(templates.columns)
        templates = np.asarray(templates).reshape(-1, len(channels), size, size)
    expected = "Expected templates of shape (n, H, W) or (n, C, H, W) with values in [0, 1]"
    try:
        stack = np.asarray(templates, dtype=np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"{expected}. For clips, put MHI or TWMHI first in a pipeline.") from error
    if stack.ndim not in (3, 4) or stack.size == 0:
        raise InputError(f"{expected}, got shape {stack.shape}.")
    if not (stack.min() >= -1e-3 and stack.max() <= 1 + 1e-3):
        raise InputError(f"{expected}, got values from {stack.min():g} to {stack.max():g}.")
    stack = stack[:, None] if stack.ndim == 3 else stack
    if n_channels not in (None, stack.shape[1]):
        raise InputError(f"Expected {n_channels} channels, as in fit, got {stack.shape[1]}.")
    return stack
