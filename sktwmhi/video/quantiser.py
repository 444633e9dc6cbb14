"""How coarsely a file was compressed."""

from typing import Any

import numpy as np

from .clip import Clip
from .container import open_video

STILL = 0.1  # the finest blocks are the still ones, whose quantiser owes nothing to the motion


def quantiser(clip: Clip) -> float:
    """Return the quantiser of a file's first frame, or 0 where the source or codec states none."""
    if clip.path is None or clip.is_track or not clip.path.is_file():
        return 0.0
    with open_video(clip.path, clip.name) as (container, stream):
        stream.codec_context.options = {"export_side_data": "venc_params"}
        frame = next(container.decode(stream), None)
        stated: Any = frame and frame.side_data.get("VIDEO_ENC_PARAMS")
        blocks = getattr(stated, "nb_blocks", 0)
        chosen = np.linspace(0, blocks - 1, min(blocks, 200)).astype(int).tolist()
        offsets = [stated.block_params(index).delta_qp for index in chosen] or [0]
        return float(stated.qp + np.quantile(offsets, STILL)) if stated else 0.0
