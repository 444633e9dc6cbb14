"""How coarsely a file was compressed."""

from typing import Any

import numpy as np

from .._base.cache import Arrays, cached
from .clip import Clip
from .container import open_video

STILL = 0.1  # the finest blocks are the still ones, whose quantiser owes nothing to the motion


@cached("video")
def _quantiser(clip: Clip) -> Arrays:
    assert clip.path is not None
    with open_video(clip.path, clip.name) as (container, stream):
        stream.codec_context.options = {"export_side_data": "venc_params"}
        frame = next(container.decode(stream), None)
        stated: Any = frame and frame.side_data.get("VIDEO_ENC_PARAMS")
        blocks = getattr(stated, "nb_blocks", 0)
        chosen = np.linspace(0, blocks - 1, min(blocks, 200)).astype(int).tolist()
        offsets = [stated.block_params(index).delta_qp for index in chosen] or [0]
        return {"value": np.array(stated.qp + np.quantile(offsets, STILL) if stated else 0.0)}


def quantiser(clip: Clip) -> float:
    """Return the quantiser of a file's first frame, or 0 where the source or codec states none."""
    is_file = clip.path is not None and clip.path.is_file()
    return float(_quantiser(Clip(clip.source))["value"]) if is_file else 0.0
