"""Whether clips show a person, and who the athlete is, in one clip and across a set."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from .._base.errors import ClipError, NoAthleteError
from .._base.parallel import try_clips
from ..datasets.inputs import check_clips
from ..video import Clip
from ..video.clip import whole_of
from ..video.source import FrameSource
from .frames import LONG, Extent, is_from_recording
from .people import Person, find_people, survey_sampling

EQUAL = 0.5  # with this share of another's score, someone is as likely to be the athlete
RIVAL = 0.2  # with less than this, they are a bystander
NEARER = 1.3  # this many times another's size is nearer, not just taller
# The tracker's certainty passes the second for most filmed people, and for no synthetic athlete.
# Between the two lie people at night and a few drawn figures, which only shading tells apart.
LIKELY, CERTAIN = 0.84, 0.9
FLAT = 0.75  # the share of a body in four even tones from which it looks drawn
MOST_CLIPS, FEWEST_CLIPS = 40, 5  # that are looked at to choose the athlete, and to find anyone
GLANCE = 2.0  # seconds, at each of three places in a recording, that show who is in it

Follow = str | tuple[float, float] | None
Roles = tuple[str | None, ...]


def pick(people: Sequence[Person], follow: Follow, source: FrameSource) -> Person:
    """Return the one of a window's people, the likeliest first, whom a `follow` means."""
    if follow is None:
        return people[0]
    if isinstance(follow, str):
        # A side is taken among the two likeliest and their equals, so not among the spectators.
        least = EQUAL * people[:2][-1].score
        players = [person for person in people if person.score >= least]
        places = [p.x if follow in ("left", "right") else p.size for p in players]
        return players[np.argmin(places) if follow in ("left", "far") else np.argmax(places)]
    extent = Extent.of(source)
    point = (complex(*follow) - extent.corner) / extent.factor
    radii = [abs(p.joints - point).min(axis=1) / p.size for p in people]
    late = [np.array([seen.time - extent.start for seen in p.sightings]) for p in people]
    misses = [np.where(r < 0.5, r + t, np.inf).min() for r, t in zip(radii, late, strict=True)]
    if np.isinf(min(misses)):
        x, y = follow
        raise NoAthleteError(f"{source.clip.name}: nobody is found at ({x:g}, {y:g}) to follow.")
    return people[int(np.argmin(misses))]


def glances(recording: Clip) -> list[Clip]:
    """Return the stretches of a whole recording that decide who is followed in it."""
    info = FrameSource(recording).info
    if info.duration - info.start < LONG:
        return [recording]
    times = np.linspace(info.start, info.duration, 5)[1:-1]
    return [replace(recording, event=time, before=GLANCE) for time in times]


def _people(clip: Clip) -> list[Person]:
    source = FrameSource(clip)
    source.held.add(survey_sampling(Extent.of(source)))
    return find_people(source).people


def _is_chosen(clip: Clip) -> bool:
    """Tell whether a person, a track or the search of a recording has said who the athlete is."""
    with suppress(ClipError):
        return clip.is_track or clip.follow is not None or is_from_recording(FrameSource(clip))
    return False


def deciding_clips(clips: Sequence[Clip]) -> Sequence[Clip]:
    """Return the clips by which `choose_athletes` decides."""
    return [] if any(map(_is_chosen, clips)) else clips[:: math.ceil(len(clips) / MOST_CLIPS)]


def _roles(pairs: Sequence[Sequence[Person]]) -> Roles:
    """Name the athletes of some clips, given the one or two likeliest people of each."""
    rivals = [pair for pair in pairs if len(pair) == 2 and pair[1].score >= RIVAL * pair[0].score]
    if 2 * len(rivals) <= len(pairs):
        return (None,)
    in_depth = np.median([abs(np.log(a.size / b.size)) for a, b in rivals]) > np.log(NEARER)
    sides = ("near", "far") if in_depth else ("left", "right")
    ordered = [sorted(pair, key=lambda p: -p.size if in_depth else p.x) for pair in rivals]
    leads = np.array([np.log((a.score + 1e-9) / (b.score + 1e-9)) for a, b in ordered])
    if abs(np.median(leads)) < -np.log(EQUAL):
        return sides
    # One side acts. Naming it mends the few clips in which the other happens to move more.
    side = np.sign(np.median(leads))
    return (sides[int(side < 0)],) if np.mean(side * leads > 0) >= 0.8 else (None,)


def choose_athletes(X: Any, n_jobs: int | None = None) -> Roles:
    """Decide whom to follow throughout a set of clips, without labels.

    Parameters
    ----------
    X : sequence of clips
        Up to 40 of them are looked at. Those that cannot be read or show nobody have no say.
    n_jobs : int, optional
        Threads.

    Returns
    -------
    tuple of one or two values of `follow`
        ``(None,)`` if each clip has one plain athlete, or any clip has a `follow` of its own;
        such as ``("near",)`` if two people move and that one usually does more; and
        ``("left", "right")`` or ``("near", "far")`` if two are equally likely.
        :func:`track_athletes` applies it to any clip.

    Examples
    --------
    >>> from sktwmhi import Clip
    >>> from sktwmhi.body import choose_athletes
    >>> choose_athletes([Clip("rally.mp4", follow="near")])
    (None,)
    """
    found = try_clips(_people, deciding_clips(check_clips(X)), n_jobs, "Finding people")
    return _roles([people[:2] for people in found if not isinstance(people, ClipError)])


def _certainty(person: Person) -> float:
    """Return the tracker's certainty, of which a figure without shading needs more."""
    is_doubtful = person.flatness > FLAT and person.certainty <= CERTAIN
    return min(person.certainty, LIKELY) if is_doubtful else person.certainty


def shows_person(X: Any) -> bool:
    """Return whether the tracker takes a set of clips for camera footage of a person.

    It looks at up to five clips. It must find someone in half of them, and be certain of them in
    one, or fairly sure in all of someone shaded. It finds nobody in a depth map, and stays
    unsure of a drawn figure. A clip that cannot be read has no say.

    Parameters
    ----------
    X : sequence of clips

    Returns
    -------
    bool

    Raises
    ------
    BodyUnavailableError
        If the model's files cannot be had.

    Examples
    --------
    >>> from sktwmhi import make_swings
    >>> from sktwmhi.body import shows_person
    >>> shows_person(make_swings(6, random_state=0).clips)
    False
    """
    clips = check_clips(X)
    if all(clip.is_track for clip in clips):  # whoever made them found someone
        return True
    sample = clips[:: math.ceil(len(clips) / FEWEST_CLIPS)]
    certainties: list[float] = []  # of each clip that can be read; 0 where nobody is found
    for number, clip in enumerate(sample):
        try:
            is_part = is_from_recording(FrameSource(clip))
            people = _people(glances(whole_of(clip))[number % 3] if is_part else clip)
            certainties.append(max(map(_certainty, people)))
        except NoAthleteError:
            certainties.append(0)
        except ClipError:
            continue
        if 2 * certainties.count(0) > len(sample):
            return False
        if max(certainties) > CERTAIN and 2 * certainties.count(0) < len(certainties):
            return True
    seen = [certainty for certainty in certainties if certainty]
    return 2 * len(seen) >= len(certainties) > 0 and (max(seen) > CERTAIN or min(seen) > LIKELY)
