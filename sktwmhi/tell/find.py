"""Finding whether, when and where an athlete gives the outcome away."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from .._base.caller import spell
from .._base.checks import check_number
from .._base.docs import fill_doc
from .._base.errors import InputError
from .._base.parallel import one_blas_thread
from ..classifier.base import fit_to_features
from ..classifier.estimator import MotionClassifier, MotionRegressor
from ..classifier.held_out import HeldOut
from ..classifier.inputs import read_features
from ..classifier.outcome import outcome_of
from ..features.moments import LAG, REACH, STEPS, filled, filmed_moments
from ..features.summary import Summary, summary_of
from ..motion.record import ALL_STEPS, LAST_STEP
from ..observation import BodyUse, Needs, Observation, map_observed, with_athletes
from ..observation.athlete_mask import AthleteDifference
from ..observation.masks import FrameDifference, check_mask
from ..validation.dataset import Dataset
from ..validation.folds import Folds
from ..video.clip import Clip
from ..video.window import short_clips
from .clues import Trials
from .coaching import Coaching, coaching_of
from .elsewhere import find_elsewhere, to_avoid
from .explanations import other_explanations
from .known import check_covariates, known_strata, what_is_added
from .locate import typical_clips
from .looks import Looks, looks_of, report_needs
from .permutation import permutation_test
from .result import Tell
from .scoring import Scorer
from .sheet import extents
from .statistics import classes_of, detectable, n_independent, response, scarce, shuffled_values
from .time_axis import TimeAxis
from .verdict import caution
from .when import find_times, led_by

HALVES = np.array(["lower", "higher"])
JUDGEMENTS, MOST_REPEATS = 120, 3  # the folds are drawn again until so many clips have been judged


def check_settings(reaction: float, n_permutations: int, alpha: float, cv: int) -> None:
    """Refuse numbers that `find_tell` can't work with."""
    check_number(reaction, "reaction", at_least=0)
    check_number(alpha, "alpha", above=0, at_most=0.5)
    check_number(n_permutations, "n_permutations", at_least=round(1 / alpha) - 1, whole=True)
    check_number(cv, "cv", at_least=2, whole=True)


def body_of(clips: Sequence[Clip], body: Any, n_jobs: int | None, needs: Needs) -> BodyUse:
    """Decide whether the body is used. Of tracks it must be, since their pixels are only drawn."""
    if not (use := BodyUse.of(clips, body, n_jobs, needs)) and clips[0].is_track:
        raise InputError(f"Joint files hold only a body, so leave out {spell('body', False)}.")
    return use


def _athlete_mask(mask: FrameDifference | None) -> AthleteDifference:
    if not isinstance(checked := check_mask(mask), FrameDifference):
        raise InputError(
            "mask must be a FrameDifference: a background is made from later frames too, which "
            "would make a tell seem earlier than it is."
        )
    return AthleteDifference(**checked.get_params())


def _moving(summaries: Sequence[Summary], looks: Sequence[Looks]) -> np.ndarray:
    """Return where the athlete moves, and where others do, shape (2, n, 21, 32, 32)."""
    moving = np.array([one.moving for one in looks], np.float32)
    for moment, filmed in enumerate(np.transpose([filmed_moments(one) for one in summaries])):
        moving[:, :, moment] = filled(moving[:, :, moment], filmed)
    return moving.swapaxes(0, 1)


def _among_equally_short(trials: Trials, data: Dataset, summaries: Sequence[Summary]) -> Trials:
    """Return trials in which labels move only between clips that lack about as many moments.

    Whose a moving pixel is depends on the whole window, and so on what a clip lacks of it.
    """
    lacking = np.array([np.ceil(np.sum(~filmed_moments(one)) / REACH) for one in summaries], int)
    if not np.ptp(lacking):
        return trials
    shuffles = shuffled_values(data, lacking, len(trials.shuffles) - 1, trials.rng)
    return replace(trials, shuffles=shuffles)


def _repeats(data: Dataset, cv: int, rng: np.random.RandomState) -> tuple[list[Folds], str]:
    """Return different draws of the folds, and what they hold out."""
    draws: dict[frozenset[bytes], Folds] = {}
    for _ in range(min(-(-JUDGEMENTS // len(data.clips)), MOST_REPEATS)):
        folds, held_out = data.folds(cv, int(rng.randint(2**31)))
        draws.setdefault(frozenset(test.tobytes() for _, test in folds), folds)
    if data.groups is not None and np.ptp(data.groups) and held_out != "athletes":
        raise InputError(
            "Athletes can't be held out, because too many classes come from one athlete alone."
        )
    return list(draws.values()), held_out


def _how_accurate(data: Dataset, held: HeldOut, scorer: Scorer, alpha: float) -> dict[str, Any]:
    """Return the fields of a `Tell` that the held-out judgements decide."""
    score, alone = scorer.score(held.judged), scorer.score(held.alone)
    predictions, width = scorer.predictions(held.judged), max(len(scorer.counts), 2)
    # As many clips of equally common classes would be as much evidence.
    even = scorer.trials if data.measured else width**2 / np.sum(1 / scorer.counts)
    return {
        "auc": score.auc,
        "auc_interval": (score.auc_low, score.auc_high),
        "alone": None
        if np.array_equal(held.judged, held.alone)
        else {"accuracy": alone.accuracy, "auc": alone.auc},
        "accuracy": score.accuracy,
        "interval": (score.low, score.high),
        "majority": scorer.guessing,
        "detectable": detectable(
            round(even * n_independent(data) / len(data.clips)), 1 / width, alpha
        ),
        "classes": HALVES if data.measured else data.classes,
        "target": data.target,
        "predictions": predictions if data.measured else data.classes[predictions],
        "probabilities": None if data.measured else held.judged,
        "fold": held.fold,
    }


@one_blas_thread()
@fill_doc
def find_tell(
    X: Any,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    recordings: ArrayLike | None = None,
    order: ArrayLike | None = None,
    covariates: Any = None,
    names: Sequence[str] | None = None,
    reaction: float = 0.2,
    n_permutations: int = 999,
    alpha: float = 0.05,
    cv: int = 5,
    mask: FrameDifference | None = None,
    body: Any = "auto",
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Tell:
    """Find whether the class can be read from the motion, when, how early and where.

    :class:`MotionClassifier`, or :class:`MotionRegressor`, is cross-validated on the athlete's own
    motion, with every choice made inside each fold. A finding needs both a max-statistic
    permutation test [1]_ over all moments and places, and a held-out AUC that beats the same
    shuffles, so it doesn't depend on how common the classes are. Intervals are Wilson's [2]_. Other
    clues, such as the still picture, are tried too. Of copies of a clip, one is used, or none if
    their labels differ.

    Parameters
    ----------
    X : sequence of n clips
    y : array-like of shape (n,)
        Two classes or more, or a measured outcome such as the ball's speed. The name of a pandas
        Series is what the result calls that outcome.
    groups : array-like of shape (n,), optional
        Each clip's athlete. Whole athletes are then held out, which asks whether they share a
        tell. For each athlete's own, use :func:`analyze`. One name for all clips says that the
        classes don't come from different people.
    recordings : array-like of shape (n,), optional
        Each clip's day or take. Whole recordings are held out, labels are shuffled only
        within one, and each one's own usual pose is allowed for.
    order : array-like of shape (n,), optional
        When each clip was filmed, as ranks or times. Without it, drift can't be checked: the order
        of `X` is no evidence.
    covariates : array-like or DataFrame of shape (n,) or (n, k), optional
        What an opponent knows already, such as the count. Labels are then shuffled only between
        clips with the same values, or nearly the same of a continuous one, so a tell must add to
        them. The result's `known` says how much it adds.
    names : sequence of n str, optional
        What the result calls the clips.
    reaction : float, default=0.2
        The seconds that an opponent needs in order to react.
    n_permutations : int, default=999
    alpha : float, default=0.05
        How often an athlete with no tell may be given one.
    cv : int, default=5
        The number of folds. Few clips mean fewer. Up to twice as many athletes or recordings, if
        each has every class, are held out one at a time. Under 120 clips, the folds are drawn two
        or three times, and each clip's probabilities are averaged.
    mask : FrameDifference, optional
        Its settings go into an :class:`AthleteDifference`.
        Background subtraction is refused: its background would let later frames reach earlier
        moments.
    {body}
    random_state : int, RandomState or None, default=0
    n_jobs : int, optional
        The number of threads. -1 uses every core.

    Returns
    -------
    Tell

    Warns
    -----
    UserWarning
        If some clips are shorter than the window. It names them.

    References
    ----------
    .. [1] T. E. Nichols and A. P. Holmes, "Nonparametric permutation tests for functional
       neuroimaging: a primer with examples", Human Brain Mapping 15(1), 2002.
    .. [2] E. B. Wilson, "Probable inference, the law of succession, and statistical inference",
       Journal of the American Statistical Association 22, 1927.

    Examples
    --------
    >>> from sktwmhi import find_tell, make_swings
    >>> swings = make_swings(30, tell=10, random_state=0)
    >>> tell = find_tell(swings.clips, swings.target)
    >>> tell.found, abs(tell.peak - 10) <= 3
    (True, True)
    """
    check_settings(reaction, n_permutations, alpha, cv)
    own, rng = _athlete_mask(mask), check_random_state(random_state)
    given = Dataset.of(X, y, names, None, groups=groups, recordings=recordings, order=order)
    table = check_covariates(covariates, len(given.clips))
    use = body_of(given.clips, body, n_jobs, needs := report_needs(own))

    def read(observation: Observation) -> tuple[Summary, Looks]:
        return summary_of(observation, own), looks_of(observation, own)

    seen = map_observed(read, given.clips, with_athletes(use, needs), n_jobs, "Reading clips")
    twins = given.twins([summary for summary, _ in seen])
    kept = np.flatnonzero(twins == np.arange(len(twins)))
    data, (summaries, looks) = given.take(kept), zip(*(seen[i] for i in kept), strict=True)
    for note in short_clips(data.names, [summary.held for summary in summaries]):
        warnings.warn(note, stacklevel=3)

    (repeats, held_out), known = _repeats(data, cv, rng), known_strata(table := table.iloc[kept])
    shuffles = shuffled_values(data, known, n_permutations, rng)
    trials = Trials(outcome_of(data), shuffles, repeats[0], alpha, rng)
    elsewhere = None
    if looks[0].moving.size:
        moving, equal = _moving(summaries, looks), _among_equally_short(trials, data, summaries)
        elsewhere = find_elsewhere(moving[1], equal, trials.scorer)
        # A tracked body is cut out in each clip, so only what passes over it is left to avoid.
        if own.avoid is None and (elsewhere or not use):
            own.set_params(
                avoid=to_avoid(moving[0], moving[1], trials.targets if elsewhere else None)
            )

    features = read_features(data.clips, own, use, n_jobs)
    kind = MotionRegressor if data.measured else MotionClassifier
    model = kind(own, body="auto" if body is use else body)
    held, designs = fit_to_features(model, data, use, features, repeats, held_out, True, n_jobs)
    test = permutation_test(designs, model.ensemble_, shuffles, known, n_jobs)
    clock = TimeAxis.of(data.clips, summaries, reaction)
    lag = LAG + max(own.interval, 1 / clock.fps) / 2 * LAST_STEP / clock.duration
    times = find_times(trials.scorer, held, test, lag, alpha, clock.in_time(STEPS))
    significant = times.earliest is not None

    labels = classes_of(data)
    clearness = np.einsum("nc,nc->n", held.scores, trials.targets)
    is_steady = np.isin(range(len(labels)), (designs.pixels or designs.main).clips)
    is_whole = np.array([not summary.held.any() for summary in summaries])
    typical = typical_clips(designs.main.rows, labels, clearness, 2 * is_steady + is_whole)
    coaching, strength, peak = Coaching(), None, next(iter(times.peaks), None)
    tracked: list[Observation] = []
    if times.earliest is not None:
        tracked = map_observed(lambda one: one, data.clips, with_athletes(use), n_jobs, "Measuring")
        steps = ALL_STEPS[clock.in_time(ALL_STEPS) & (times.earliest <= ALL_STEPS)]
        coaching = coaching_of(
            data, tracked, designs.body, test, trials, known, peak, steps, typical[0]
        )
    if (cue := coaching.cue) and cue.step is not None and cue.step != peak:
        times = times._replace(peaks=led_by(peak := cue.step, times.peaks[1:]))
    if peak is not None:
        strength = response(held.around_scores[np.searchsorted(STEPS, peak)], trials.targets)
    passed = test if significant else None
    confounds, lags = other_explanations(
        data, summaries, looks, trials, held, held_out, designs, passed, tracked
    )

    count, unit = scarce(data, held_out)
    tell = Tell(
        significant=significant,
        p_value=float(times.early.p_values[-1]),
        **_how_accurate(data, held, trials.scorer, alpha),
        known=what_is_added(table, held, trials) if table.shape[1] else None,
        **times._asdict(),
        **extents(data.clips, looks),
        **coaching._asdict(),
        response=strength,
        typical=typical,
        confounds=confounds,
        elsewhere=elsewhere,
        lags=None if lags is None else np.bincount(labels, lags) / np.bincount(labels),
        clock=clock,
        clips=data.clips,
        names=data.names,
        twins={given.names[i]: given.names[twin] for i, twin in enumerate(twins) if twin != i},
        classifier=model,
        settings={
            "reaction": float(reaction),
            "alpha": float(alpha),
            "n_permutations": int(n_permutations),
            "folds": len(repeats[0]),
            "repeats": len(repeats),
            "held_out": held_out,
            "evidence": {"count": count, "of": unit},
            "order_known": data.order is not None,
            "athlete_known": data.groups is not None,
            "mask": repr(FrameDifference(own.threshold, own.interval, own.stabilize)),
            "outcome": str(getattr(y, "name", None) or "outcome") if data.measured else "class",
        },
    )
    return replace(tell, classifier=model.with_caution(caution(tell)))
