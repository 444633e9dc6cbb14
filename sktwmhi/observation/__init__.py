"""What was measured in a clip, and the gate that measures it. No later layer opens a file."""

from ..datasets.inputs import check_clips
from ..video.source import FrameSource
from .estimator import ClipEstimator, training_clips
from .gate import map_observed, observe, try_observed
from .observation import ATHLETE, Extractor, Needs, Observation
from .use import BodyUse, with_athletes

__all__ = [
    "ATHLETE",
    "BodyUse",
    "ClipEstimator",
    "Extractor",
    "FrameSource",
    "Needs",
    "Observation",
    "check_clips",
    "map_observed",
    "observe",
    "training_clips",
    "try_observed",
    "with_athletes",
]
