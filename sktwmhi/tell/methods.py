"""The paragraph on methods that a paper needs, with this result's own settings."""

from .. import __version__
from .result import Tell
from .scale import ANKLE_TO_SHOULDER

REFERENCES = {
    "tracker": "Bazarevsky et al. (2020), BlazePose: on-device real-time body pose tracking, "
    "arXiv:2006.10204.",
    "space": "Grishchenko et al. (2022), BlazePose GHUM Holistic: real-time 3D human landmarks and "
    "pose estimation, arXiv:2206.11678.",
    "flow": "Kroeger, Timofte, Dai and Van Gool (2016), Fast optical flow using dense inverse "
    "search, ECCV.",
    "weights": "MacKay (1992), Bayesian interpolation, Neural Computation 4(3).",
    "shuffles": "Nichols and Holmes (2002), Nonparametric permutation tests for functional "
    "neuroimaging, Human Brain Mapping 15(1).",
    "templates": "Time-weighted motion history image for human activity classification in sports "
    "(2023), Sports Engineering, doi:10.1007/s12283-023-00437-1.",
    "interval": "Wilson (1927), Probable inference, the law of succession, and statistical "
    "inference, Journal of the American Statistical Association 22.",
}


def references(tell: Tell) -> list[str]:
    """Return the works that `methods` cites."""
    is_filmed = tell.classifier.body_ and not tell.clips[0].is_track
    unused = ["tracker", "space", "flow"] * (not is_filmed)
    return [text for topic, text in REFERENCES.items() if topic not in unused]


def _members(tell: Tell) -> str:
    """Return what the fitted model took from each clip."""
    ensemble, mask, sentences = tell.classifier.ensemble_, tell.classifier.mask, []
    templates = "time-weighted motion history images (doi:10.1007/s12283-023-00437-1)"
    if ensemble.body and not tell.clips[0].is_track:
        sentences.append(
            "The athlete was tracked with BlazePose (Bazarevsky et al., 2020; Grishchenko et al., "
            "2022), and the brief motions of 12 parts of the body were measured by optical flow "
            "(Kroeger et al., 2016)."
        )
    if ensemble.body:
        sentences.append(
            f"The {len(ensemble.body.names)} joints were superimposed on the median pose "
            "(Procrustes), and their places and the directions between parts of the body were "
            "compared by a Gaussian kernel"
            + ", also after subtracting each recording's median" * ensemble.uses_recordings
            + "."
        )
    if ensemble.pixels:
        described = f", and described by {templates}" * (not ensemble.body)
        auto = mask.threshold == "auto"
        threshold = "set by the noise" if auto else f"of {mask.threshold:g} grey levels"
        sentences.append(
            f"The athlete's moving pixels were found by frame differences over {mask.interval:.3g} "
            f"s, with a threshold {threshold}{described}."
        )
    if ensemble.body and ensemble.pixels:
        sentences.append(
            "Pixels counted only where the camera was still, and the body's share of the scores "
            f"was {ensemble.body_share:.0%} in the final model."
        )
    return " ".join(sentences)


def _sizes(tell: Tell) -> str:
    if not (tell.found and tell.cue and tell.cue.share):
        return ""
    given = f", and converted to centimetres for {tell.cue.height:.2f} m" if tell.cue.height else ""
    return (
        " Sizes were expressed as shares of body height, of which the tracked trunk, thigh and "
        f"shank together were taken to be {ANKLE_TO_SHOULDER:.0%}{given}."
    )


def methods(tell: Tell) -> str:
    """Return what was done, in the past tense."""
    clock, settings = tell.clock, tell.settings
    end = f"{clock.after:.2f} s after {clock.end}" if clock.after else f"at {clock.end}"
    repeats = f", repeated {settings['repeats']} times" * (settings["repeats"] > 1)
    score = "concordance" if tell.measured else "area under the ROC curve (AUC)"
    known = f" within the values of {', '.join(tell.known.names)}" if tell.known else ""
    return (
        f"{len(tell.clips)} clips at {clock.fps:.0f} frames a second were analysed with sktwmhi "
        f"{__version__}, in windows of {'' if clock.even else 'typically '}{clock.duration:.2f} s "
        f"that ended {end}. {_members(tell)} Ridge regressions on the whole motion, and on each "
        "place at each of 21 moments, were weighted by their marginal likelihoods (MacKay, 1992) "
        f"to predict the {settings['outcome']}. The {score} and the accuracy come from "
        f"{settings['folds']}-fold cross-validation that held out {settings['held_out']}{repeats}, "
        "with every choice made inside each fold, and with 95% intervals after Wilson (1927). The "
        f"labels were shuffled {settings['n_permutations']} times{known}. A finding needed both "
        "that score, one-sided, and a max-statistic test (Nichols and Holmes, 2002) over all "
        f"places and moments to reach p ≤ {settings['alpha']}.{_sizes(tell)}"
    )
