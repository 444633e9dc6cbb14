"""From frames to a tracked athlete."""

from .choice import Roles, choose_athletes, likely_athletes
from .files import BodyUnavailableError, model_files
from .people import NoAthleteError
from .presence import shows_person
from .skeleton import BONES, JOINTS, PARTS, SWAP
from .track import Track, iter_track, track_athlete, track_athletes
from .use import BodyUse

__all__ = [
    "BONES",
    "JOINTS",
    "PARTS",
    "SWAP",
    "BodyUnavailableError",
    "BodyUse",
    "NoAthleteError",
    "Roles",
    "Track",
    "choose_athletes",
    "iter_track",
    "likely_athletes",
    "model_files",
    "shows_person",
    "track_athlete",
    "track_athletes",
]
