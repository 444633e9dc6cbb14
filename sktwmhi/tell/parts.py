"""Which further parts of the body add something to the one that shows a tell most plainly."""

import numpy as np

from ..classifier.body import BodyDesign
from ..classifier.kernel import Kernels, distances
from ..classifier.ridge import evidence_of
from ..features.moments import STEPS
from .cue import Cue, points_of
from .locate import near

MOST = 2
ADDS = 3  # the log Bayes factor by which a part must improve on those before it


def other_parts(design: BodyDesign, cue: Cue, targets: np.ndarray, freedom: int) -> list[str]:
    """Return their names, by forward selection on the joints' curves up to the cue's moment.

    A part must show the outcome by itself too, or it might only help to cancel the first's noise.
    """
    skeleton, last = design.skeleton, len(STEPS) if cue.step is None else near(cue.step)[-1] + 1
    moments, size = design.scale.moments(design.views[-1][:, [cue.person]]), design.usual[0, 0].size
    rows = np.stack([moment[..., :size] for moment in moments[:last]], axis=2)
    rows = rows.reshape(*rows.shape[:3], -1, 3)
    squares = [distances(rows[..., list(own), :]) for own in skeleton.parts.values()]

    def evidence(*parts: int) -> float:
        kernels = Kernels.of(np.sum([squares[part] for part in parts], axis=0))
        return float(evidence_of(kernels.ridges, targets[:, None], freedom).max())

    chosen = [points_of(skeleton)[str(cue.part)].part]
    telling = [part for part in range(len(squares)) if evidence(part) > ADDS + np.log(len(squares))]
    while len(chosen) <= MOST and (left := [part for part in telling if part not in chosen]):
        found = [evidence(*chosen, part) for part in left]
        if max(found) < evidence(*chosen) + ADDS:
            break
        chosen.append(left[np.argmax(found)])
    return [list(skeleton.parts)[part] for part in chosen[1:]]
