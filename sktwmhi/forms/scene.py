"""Whether a map's groups follow the surroundings, and so perhaps not the form."""

from collections.abc import Sequence

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_mutual_info_score

from ..motion.summary import Summary
from ..validation.scenes import scene_vectors

_ANOTHER_SCENE = 0.45  # between `scene_vectors`; who stands where in one scene makes less
_MOSTLY = 0.5


def distinct_scenes(summaries: Sequence[Summary]) -> np.ndarray:
    """Return a code for each clip's scene, shape (n,). Unlike `scene_groups`, it splits none."""
    scenes = AgglomerativeClustering(None, linkage="average", distance_threshold=_ANOTHER_SCENE)
    return scenes.fit_predict(scene_vectors(summaries))


def follows_scene(summaries: Sequence[Summary], groups: np.ndarray) -> bool:
    """Tell whether the scenes mostly give away the groups, or the groups the scenes."""
    scenes = distinct_scenes(summaries)
    if not all(1 < len(set(codes)) < len(codes) for codes in (scenes, groups)):
        return False
    return bool(adjusted_mutual_info_score(scenes, groups, average_method="min") >= _MOSTLY)
