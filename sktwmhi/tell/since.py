"""Did coaching work? An earlier tell, measured again at its place and moment in new clips."""

from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import t as student

from .._base.caller import spell
from .._base.errors import InputError
from ..classifier.held_out import span_of
from ..classifier.inputs import ClipFeatures, read_features
from ..classifier.registration import register
from ..features.moments import STEPS
from ..motion.record import ALL_STEPS, LAST_STEP
from ..observation import map_observed, with_athletes
from ..validation.dataset import Dataset
from .cue import Cue, gap, index_of, is_seen, mean_posture, readings
from .lag import in_step, lag_of_bodies, lag_of_pixels, later, likeness
from .result import Tell
from .scale import Bodies, measure_bodies
from .statistics import halves, response
from .time_axis import UNEVEN, TimeAxis
from .verdict import percent

ALIKE = 0.9  # the correlation between two sets' mean motion, if they were filmed alike
# The earlier response came from the folds' filters, and the new one comes from the final filter.
# On one and the same tell, the two differ by about this share.
REFIT = 0.1


class Earlier(NamedTuple):
    """What is needed of an earlier result: its ``to_dict()`` and its model."""

    results: dict[str, Any]
    model: Any


@dataclass(frozen=True)
class Change:
    """How an earlier tell shows in new clips. :func:`compare_since` makes it.

    Attributes
    ----------
    verdict : str
    remaining : float or None
        Its size now, as a share of its earlier size. None if the two can't be compared.
    interval : (float, float) or None
        The 95% interval of `remaining`, which allows for the errors of both sets. Without
        `shares` it is wider, since the picture doesn't change in proportion to a tell.
    shrunk : bool
        Whether that interval lies below 1.
    centimetres : (float, float) or None
        The same two sizes as `shares`, if either set gives the athlete's height.
    shares : (float, float) or None
        The earlier and the present size as shares of the athlete's height, where the body's track
        gave one.

    Examples
    --------
    >>> from sktwmhi import Change
    >>> Change("It has halved.", 0.5, (0.3, 0.7)).shrunk
    True
    """

    verdict: str
    remaining: float | None = None
    interval: tuple[float, float] | None = None
    centimetres: tuple[float, float] | None = None
    shares: tuple[float, float] | None = None

    @property
    def shrunk(self) -> bool:  # noqa: D102
        return self.interval is not None and self.interval[1] < 1

    def to_dict(self) -> dict[str, Any]:
        """Return every number, as JSON values."""
        return asdict(self) | {"shrunk": self.shrunk}


def ratio_interval(
    now: tuple[float, float], then: tuple[float, float]
) -> tuple[float, float] | None:
    """Return Fieller's 95% interval for the ratio of two independent estimates.

    Each comes with its margin: half of its own 95% interval, by Student's t.
    """
    if (a := then[0] ** 2 - then[1] ** 2) <= 0:
        return None
    b, c = now[0] * then[0], now[0] ** 2 - now[1] ** 2
    half = float(np.sqrt(max(b**2 - a * c, 0)))
    return float((b - half) / a), float((b + half) / a)


def size_from_response(share: float, low: float, high: float) -> tuple[float, float, float]:
    """Return the share of a tell's size and its interval, given those of a filter's response.

    A limb that moves less than its own width changes the pixels in proportion, and one that moves
    further by about the root. The interval takes in both, and the share lies between them.
    """
    ends = [end * abs(end) ** power for end in (low, high) for power in (0, 1)]
    return share * abs(share) ** 0.5, min(ends), max(ends)


def _in_words(what: str, share: float, low: float, high: float) -> str:
    size = f"{share:z.0%} of its earlier size (95% interval {low:z.0%} to {high:z.0%})"
    if high < 0:
        return f"The earlier tell, {what}, has turned round: it is now {size}."
    if high < 1 and low <= 0:
        return (
            f"The earlier tell, {what}, has shrunk so far that these clips don't show it. That "
            f"doesn't mean that it is gone: up to {percent(high)} of it may remain (95% interval)."
        )
    if high < 1:
        return f"The earlier tell, {what}, has shrunk but is still there, at {size}."
    if low > 0:
        how = "has grown" if low > 1 else "is still there, and was not shown to have shrunk"
        return f"The earlier tell, {what}, {how}: it is at {size}."
    return f"These clips can't say whether the earlier tell, {what}, has shrunk: it is at {size}."


def _values(results: dict[str, Any], data: Dataset) -> np.ndarray:
    """Return the new clips' measurements, or their indices among the earlier classes."""
    if results["measured"]:
        return data.values
    known = list(map(str, results["classes"]))
    if unknown := [name for name in map(str, data.classes) if name not in known]:
        raise InputError(
            f"The earlier results have no class {unknown[0]!r}. Label the new clips as those were: "
            f"{', '.join(known)}."
        )
    return np.array([known.index(str(name)) for name in data.target])


def _as_mirrored_then(results: dict[str, Any], data: Dataset) -> Dataset:
    """Return the clips mirrored as the earlier ones were, or left and right would be swapped."""
    then, now = {row["mirrored"] for row in results["clips"]}, {c.mirror for c in data.clips}
    if len(then) > 1 or len(now) > 1:  # several athletes, each mirrored or not by their own hand
        return data
    return replace(data, clips=[replace(clip, mirror=True in then) for clip in data.clips])


def _mean_motion(features: list[ClipFeatures]) -> np.ndarray | None:
    """Return the usual moving pixels at each moment, (21, 64, 64), unless the camera moves."""
    steady = [one.pixels.moments for one in features if one.pixels]
    if 2 * len(steady) <= len(features):
        return None
    return np.array([found.reference for found, _ in register(steady)])


def _filter_again(
    earlier: Earlier, features: list[ClipFeatures], values: np.ndarray, lag: float
) -> tuple[float, float] | None:
    """Return the response of the earlier filter, unless its pixels don't fit these."""
    ensemble, features = earlier.model.ensemble_, in_step(features, lag)
    moment = int(np.searchsorted(STEPS, earlier.results["peak"]))
    if ensemble.pixels and ensemble.body_share <= 0.8:
        now = _mean_motion(features)
        if now is None or likeness(ensemble.pixels.scan.references[moment], now[moment]) < ALIKE:
            return None
    scores = ensemble.scores(features, [span_of(moment)])[1]
    return response(scores, ensemble.outcome.targets(values))


def _in_shares(cue: dict[str, Any], bodies: Bodies) -> dict[str, Any]:
    """Return a stored cue in shares of the athlete's height.

    One without a `share` is in the metres of the tracker's standard body, as the new tracks are.
    """
    if "share" in cue:
        return cue
    stature = bodies.statures[cue["person"]]
    names = {"share": "size", "share_interval": "interval", "posture": "posture"}
    shares = {new: cue[old] and np.divide(cue[old], stature) for new, old in names.items()}
    return cue | shares | {"height": None}


def _margin(error: float, n_clips: int) -> float:
    """Return half of the 95% interval of a response."""
    return float(student.isf(0.025, n_clips - 2) * error)


def _sizes(
    shares: tuple[float, float], then: float | None, now: float | None
) -> tuple[tuple[float, float] | None, str]:
    """Return the two sizes' centimetres and a sentence, given each set's height if it has one."""
    if (known := then or now) is None:
        words = f" It was about {shares[0]:.1%} of body height, and is now about {shares[1]:z.1%}."
        return None, words
    sizes = 100 * (then or known) * shares[0], 100 * (now or known) * shares[1]
    return sizes, " It was about {:.0f} cm, and is now about {:z.0f} cm.".format(*sizes)


def measure_again(earlier: Earlier, data: Dataset, n_jobs: int | None) -> Change:
    """Return how the earlier tell shows in the new clips."""
    results, model = earlier
    if not results.get("found") or results["peak"] is None:
        return Change("The earlier results have no tell at any one moment, so none can be tested.")
    body, cue, clock = model.body_, results["cue"], TimeAxis(**results["clock"])
    data = _as_mirrored_then(results, data)
    if data.clips[0].is_track and (names := model.window_.joints):
        data = replace(data, clips=[replace(clip, joints=names) for clip in data.clips])
    features = read_features(data.clips, model.mask, body, n_jobs, model.ensemble_.body_kind)
    kept = data.distinct([one.summary for one in features])
    data, features = data.take(kept), [features[index] for index in kept]
    values, now = _values(results, data), TimeAxis.of(data.clips, [f.summary for f in features])
    slack = UNEVEN * clock.duration + 1 / now.fps
    if clock.even and max(abs(now.duration - clock.duration), abs(now.after - clock.after)) > slack:
        raise InputError(
            f"The earlier windows lasted {clock.duration:.2f} s and the new ones last "
            f"{now.duration:.2f} s, so their moments don't match. Give the earlier "
            f"{spell('before')} and {spell('after')}."
        )
    what, shares, centimetres = clock.say(results["peak"]), None, None
    what = f"of the {results['body_part']} {what}" if results["body_part"] else what
    if body:
        tracked = map_observed(
            lambda one: one, data.clips, with_athletes(body), n_jobs, "Measuring"
        )
        bodies, skeleton = measure_bodies(tracked), tracked[0].athletes[0].skeleton
        courses, cue = bodies.courses, _in_shares(cue, bodies)
        lag = lag_of_bodies(
            np.array(cue["posture"]), mean_posture(courses, cue["person"], skeleton)
        )
    else:
        usual = _mean_motion(features)
        assert usual is not None  # without a body, a moving camera is refused
        lag = lag_of_pixels(model.ensemble_.pixels.scan.references, usual)
    if lag is None or not 0 <= results["peak"] + lag <= LAST_STEP:
        return Change(
            "The new clips can't be compared with the earlier ones, because the motion comes at "
            "another time in the window. Mark the events as they were marked then."
        )
    if body and cue["share"] is not None:  # the body's own measure holds from any side
        labels = halves(values, values) if data.measured else values
        part, axis = index_of(Cue(0, cue["part"], cue["person"], cue["axis"]), skeleton)
        own = courses[:, :, part, axis]
        places = readings(later(own.T, ALL_STEPS, lag).T, cue["step"], cue["brief"])
        if cue["label"] not in labels:
            return Change("The new clips lack the class that had the tell, so it can't be tested.")
        if not is_seen(courses, labels, cue["step"] + lag, cue["brief"])[part]:
            return Change(
                f"The earlier tell, {what}, can't be measured, because that part is often out of "
                "sight in the new clips. Film from a side that shows it."
            )
        found = gap(places, labels == cue["label"], data.strata)
        then = float(cue["share"]), float(np.ptp(cue["share_interval"])) / 2
        present = float(found.size), float(found.margin)
        shares = abs(then[0]), float(present[0] * np.sign(then[0]))
    else:
        if (again := _filter_again(earlier, features, values, lag)) is None:
            return Change(
                "The new clips can't be compared with the earlier ones, because the "
                "athlete's motion looks too different in the picture. Film from the same "
                "place, at the same zoom."
            )
        slope, error = results["response"]
        then = slope, _margin(np.hypot(error, REFIT * slope), results["n_clips"])
        present = again[0], _margin(again[1], len(values))
    if not np.isfinite(present[1]) or (interval := ratio_interval(present, then)) is None:
        return Change(f"The tell {what} is measured too roughly to say how it has changed.")
    share, low, high = present[0] / then[0], *interval
    if not shares:
        share, low, high = size_from_response(share, low, high)
    words = _in_words(what, share, low, high)
    if shares:
        centimetres, sizes = _sizes(shares, cue["height"], bodies.height)
        words += sizes
    if abs(seconds := lag * clock.duration / LAST_STEP) >= 0.005:
        words += (
            f" The whole motion comes {abs(seconds):.2f} s {'later' if lag > 0 else 'earlier'} in "
            "the new clips, as when events are marked differently, and that was allowed for."
        )
    if any(row["mirrored"] for row in results["clips"]) and not any(c.mirror for c in data.clips):
        words += " Some earlier clips were mirrored, and none of these: mirror any left-handers."
    return Change(words, share, (low, high), centimetres, shares)


def compare_since(
    earlier: Tell,
    X: Any,
    y: ArrayLike,
    *,
    recordings: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> Change:
    """Test an earlier tell, at its own place and moment, on new clips of the same athlete.

    Nothing is searched for or fitted, so this shows a remainder that :func:`find_tell` would miss.
    Where the earlier tell had a size on the body, that is measured again. Otherwise the earlier
    model's filter for that moment is applied, and the new clips must be filmed alike. The interval
    is Fieller's [1]_.

    Parameters
    ----------
    earlier : Tell
    X : sequence of n clips
        With the same window as the earlier ones. They are mirrored if those were, and brought
        into step with them.
    y : array-like of shape (n,)
        The same classes, or the same measurement.
    recordings : array-like of shape (n,), optional
    n_jobs : int, optional

    Returns
    -------
    Change

    References
    ----------
    .. [1] E. C. Fieller, "Some problems in interval estimation", Journal of the Royal Statistical
       Society B 16(2), 1954.

    Examples
    --------
    >>> from sktwmhi import compare_since, find_tell, make_swings
    >>> before, after = (make_swings(20, strength=s, size=64, random_state=0) for s in (40, 10))
    >>> tell = find_tell(before.clips, before.target, n_permutations=99)  # synthetic
    >>> compare_since(tell, after.clips, after.target).shrunk
    True
    """
    if not isinstance(earlier, Tell):
        raise InputError(f"Expected the result of find_tell, got {type(earlier).__name__}.")
    data = Dataset.of(X, y, None, earlier.measured, recordings=recordings)
    return measure_again(Earlier(earlier.to_dict(), earlier.classifier), data, n_jobs)
