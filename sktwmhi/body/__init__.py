"""From frames to a tracked athlete."""

from ..tracks.skeleton import BONES, JOINTS, PARTS, SWAP
from ..tracks.track import Track
from .choice import choose_athletes, shows_person
from .files import BodyUnavailableError, model_files
from .tracking import iter_track, track_athlete, track_athletes

__all__ = [
    "BONES",
    "JOINTS",
    "PARTS",
    "SWAP",
    "BodyUnavailableError",
    "Track",
    "choose_athletes",
    "iter_track",
    "model_files",
    "shows_person",
    "track_athlete",
    "track_athletes",
]
