"""A track as a table that `read_track` reads back."""

import numpy as np
import pandas as pd

from .track import Track


def track_table(track: Track) -> pd.DataFrame:
    """Return a row for each frame: its time on the source's clock, and each joint's numbers."""
    columns: dict[str, np.ndarray | str] = {"time_seconds": track.start + track.times}
    for joint, name in enumerate(track.names):
        columns |= zip((f"{name}_{axis}" for axis in "xyz"), track.joints[:, joint].T, strict=False)
        columns[f"{name}_confidence"] = track.confidence[:, joint]
        if track.world is not None:
            columns |= zip(
                (f"{name}_world_{a}" for a in "xyz"), track.world[:, joint].T, strict=True
            )
    return pd.DataFrame(columns | {"unit": track.unit, "up": track.up})
