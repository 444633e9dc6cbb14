"""The answer in two plain sentences."""

from .confounds import Confound
from .measurements import Measurements

THROUGHOUT = 0.6  # if this share of the moments shows a difference, no single one is the tell
EVERYWHERE = 0.9  # the same, where there are several peaks


def _join(parts: list[str]) -> str:
    """Return "a, b and c"."""
    return " and ".join([", ".join(parts[:-1]), parts[-1]] if len(parts) > 1 else parts)


def percent(share: float) -> str:
    """Return a share in whole percent, without rounding a near miss up to perfection."""
    return f"{min(share, 0.99) if share < 1 - 1e-9 else share:.0%}"


def differs_throughout(tell: Measurements) -> bool:
    """Tell whether the classes are different motions, and not one motion with a mannerism."""
    differs = tell.when.p_values <= tell.settings["alpha"]
    if tell.clock.even and len(tell.peaks) > 1:
        # Two short tells cover many moments between them, and must still show as two.
        between = (min(tell.peaks) < tell.when.steps) & (tell.when.steps < max(tell.peaks))
        return bool(differs[between].all() and differs.mean() >= EVERYWHERE)
    return bool(differs.mean() >= THROUGHOUT)


def is_about_a_tell(tell: Measurements) -> bool:
    """Tell whether "tell" and "opponent" are the right words for these clips.

    They are wrong for plainly different actions, and for windows of any length, which lead up to
    no common moment that someone could react to.
    """
    return tell.clock.even and not (tell.significant and differs_throughout(tell))


def rivals(tell: Measurements) -> list[Confound]:
    """Return the confounds to warn of, strongest first. The athlete's own stance is not one."""
    clues = [clue for clue in tell.confounds if clue.confounds and not clue.posture]
    return sorted(clues, key=lambda clue: (_is_only_listed(tell, clue), -(clue.accuracy or 0)))


def _is_only_listed(tell: Measurements, clue: Confound) -> bool:
    return clue.name == "order" and not tell.settings["order_known"]


def name_clue(tell: Measurements, clue: Confound) -> str:
    """Return a clue in words, with its accuracy."""
    if _is_only_listed(tell, clue):  # class folders make that order's accuracy perfect, and empty
        return "a drift along the order in which the clips are listed"
    return f"{clue.description} ({percent(clue.accuracy or 0)} right)"


def stance(tell: Measurements) -> Confound | None:
    """Return the check of the still picture, if the athlete's stance alone gives the class away."""
    return next((clue for clue in tell.confounds if clue.confounds and clue.posture), None)


def _score(tell: Measurements) -> str:
    clips = "unseen athletes' clips" if tell.settings["held_out"] == "athletes" else "unseen clips"
    return (
        f"{percent(tell.accuracy)} of {clips} were judged rightly, "
        f"where guessing gets {percent(tell.majority)}"
    )


def _when(tell: Measurements) -> str:
    if not tell.peaks:
        return "The difference is spread over the whole motion"
    if differs_throughout(tell):
        return (
            f"They differ through most of the motion, most clearly {tell.clock.say(tell.peaks[0])}"
        )
    moments = _join([tell.clock.say(peak) for peak in sorted(tell.peaks)])
    subject = "It" if is_about_a_tell(tell) else "The difference"
    if len(tell.peaks) == 1:
        return f"{subject} shows most clearly {moments}"
    return f"{subject} shows at {len(tell.peaks)} separate moments, {moments}"


def _use(tell: Measurements) -> str:
    """Return the end of the sentence that `_when` opens: whether there is time to react."""
    reaction, clock = f"{tell.settings['reaction']:g} s", tell.clock
    if not is_about_a_tell(tell):
        if clock.has_event and clock.even and tell.usable and tell.early_accuracy is not None:
            return f", and {percent(tell.early_accuracy)} are judged rightly with {reaction} left"
        return ""
    if clock.doubtful:
        return ", but most events are doubtful, so check them before judging the time to react"
    proviso = "" if clock.has_event else "if the clips end at the impact, "
    if tell.earliest is None:
        return ", and no single moment gives an opponent a cue"
    if not tell.usable or tell.early_accuracy is None:
        return (
            f", but nothing shows until less than {reaction} before {clock.end}: {proviso}that is "
            "the stroke itself, too late for an opponent to use"
        )
    # The clearest moment may be the stroke itself, while an earlier one is the cue.
    is_late = bool(tell.peaks) and clock.seconds(max(tell.peaks)) < tell.settings["reaction"]
    start = f", and first shows {clock.say(tell.earliest, cautious=True)}" if is_late else ""
    return (
        f"{start}{f'; {proviso}that is' if proviso else ','} early enough for an opponent to use: "
        f"with {reaction} left to react, {percent(tell.early_accuracy)} are judged rightly"
    )


def _confounded(tell: Measurements) -> tuple[str, str]:
    clues = rivals(tell)
    named = _join([name_clue(tell, clue) for clue in clues])
    first = f"These clips are confounded: the class can be told without any motion, from {named}."
    remedy = "film the classes mixed, in one session from one fixed place"
    right = f"{percent(tell.accuracy)} right"
    if tell.found:
        return first, (
            f"The motion ({right}) says more than that, so a real difference is likely, but "
            f"{remedy}, to be sure."
        )
    if tell.significant:
        cause = "drift or fatigue" if clues[0].drift else "an echo of that"
        return first, (
            f"What the motion shows ({right}) may be only {cause}, so don't trust it: {remedy}."
        )
    return first, f"They give no evidence of a difference in the motion: {remedy}."


def verdict(tell: Measurements) -> tuple[str, str]:
    """Return whether there is a tell, and what follows from that."""
    if rivals(tell):
        return _confounded(tell)
    posture = ""
    if (clue := stance(tell)) is not None:
        posture = (
            f"the stance alone gives the class away ({percent(clue.accuracy or 0)} right), which "
            "is a real difference unless the clothes or the day differed too"
        )
    if tell.found:
        answer = "There is a tell" if is_about_a_tell(tell) else "The classes move differently"
        return (
            f"{answer}: {_score(tell)}.",
            f"{_when(tell)}{_use(tell)}{posture and f'; {posture}'}.",
        )
    thing = "tell" if is_about_a_tell(tell) else "difference in the motion"
    first = f"No {thing} was found: {_score(tell)}"
    if tell.accuracy > tell.majority:
        first += ", but with this many clips that could be luck"
    if posture:
        return f"{first}.", f"But {posture}."
    if tell.detectable is None:
        too_few = "clips, or their recordings, are too few to show even a clear one"
        if tell.settings["held_out"] == "clips":
            too_few = "clips are too few to show even a clear one"
        return f"{first}.", f"These {len(tell.clips)} {too_few}, so film more."
    return f"{first}.", (
        f"These {len(tell.clips)} clips would usually reveal one that gives the class away "
        f"{percent(tell.detectable)} of the time or more; a weaker one needs more clips."
    )


def caution(tell: Measurements) -> str | None:
    """Return what anyone who uses the model must know, if there is a reason to doubt it."""
    if clues := rivals(tell):
        return (
            "the model's clips were confounded: the class could be told from "
            f"{_join([name_clue(tell, clue) for clue in clues])}. Its labels may follow that, and "
            "not the motion."
        )
    if not tell.found:
        return (
            f"no difference was found in the model's clips ({_score(tell)}), so its labels may be "
            "no better than guesses."
        )
    return None
