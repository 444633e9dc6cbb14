"""The answer in two plain sentences."""

import numpy as np
from scipy.ndimage import label

from ..motion.record import LAST_STEP
from .clues import MATERIAL
from .confounds import Confound
from .measurements import Measurements

THROUGHOUT = 0.6  # if this share of the moments shows a difference, no single one is the tell
_PEOPLE = "let the same athletes perform every class, and name them in an athlete column"


def join(parts: list[str]) -> str:
    """Return "a, b and c"."""
    return " and ".join([", ".join(parts[:-1]), parts[-1]] if len(parts) > 1 else parts)


def percent(share: float) -> str:
    """Return a share in whole percent, without rounding a near miss up to perfection."""
    return f"{min(share, 0.99) if share < 1 - 1e-9 else share:.0%}"


def differs_throughout(tell: Measurements) -> bool:
    """Tell whether the difference shows at most moments, so that no single one is the tell."""
    differs = tell.when.p_values <= tell.settings["alpha"]
    return bool(np.bincount(label(differs)[0], differs).max() >= THROUGHOUT * len(differs))


def speaks_of_reacting(tell: Measurements) -> bool:
    """Tell whether the windows lead up to something that an opponent reacts to."""
    return tell.clock.leads_up and not tell.measured


def rivals(tell: Measurements) -> list[Confound]:
    """Return the confounds to warn of, strongest first. The athlete's own stance is not one."""
    clues = [clue for clue in tell.confounds if clue.confounds and not clue.posture]
    return sorted(clues, key=lambda clue: -(clue.auc or clue.accuracy or 0))


def name_clue(clue: Confound) -> str:
    """Return a clue in words, with its AUC."""
    if clue.name in ("timing", "person") or clue.auc is None:  # these are not judged by one
        return clue.description
    return f"{clue.description} ({percent(clue.auc)} of pairs right)"


def stance(tell: Measurements) -> Confound | None:
    """Return the check of the still picture, if the athlete's stance alone gives the class away."""
    return next((clue for clue in tell.confounds if clue.confounds and clue.posture), None)


def one_class_to_a_recording(tell: Measurements) -> bool:
    """Tell whether recordings of unnamed athletes go with the class, though they were held out."""
    shares = [clue.accuracy or 0 for clue in tell.confounds if clue.name == "recording"]
    is_high = bool(shares) and shares[0] - tell.majority >= MATERIAL * (1 - tell.majority)
    return is_high and not tell.settings["athlete_known"]


def _score(tell: Measurements) -> str:
    clips = (
        "clips of unseen athletes" if tell.settings["held_out"] == "athletes" else "unseen clips"
    )
    task = "of different classes, the model could say which was which"
    if tell.measured:
        task = f"of different {tell.settings['outcome']}, the model picked the higher"
    return f"given two {clips} {task} {percent(tell.auc)} of the time, where guessing gets 50%"


def say_known(tell: Measurements) -> str:
    """Return a clause on what the motion adds to the covariates, or nothing."""
    if (known := tell.known) is None:
        return ""
    return (
        f"{join(known.names)} alone get{'s' * (len(known.names) == 1)} {percent(known.auc)} of "
        f"pairs right, and {percent(known.auc_with_motion)} with the motion"
    )


def say_elsewhere(tell: Measurements) -> str:
    """Return a clause on what differs besides the athlete, or nothing."""
    if (other := tell.elsewhere) is None:
        return ""
    return (
        f"something other than the athlete, such as a bystander or the ball, gives the "
        f"{tell.settings['outcome']} away ({percent(other.auc or 0)} of pairs right), at the "
        f"{other.place} of the picture, {tell.clock.say(other.step)}"
    )


def _when(tell: Measurements) -> str:
    """Return when it first shows, whether that leaves time to react, and when to watch for it."""
    assert tell.earliest is not None
    reaction, clock = f"{tell.settings['reaction']:g} s", tell.clock
    first, peak = (clock.say(step) for step in (tell.earliest, (tell.peaks or [tell.earliest])[0]))
    words = f"{'It' if tell.clock.leads_up else 'The difference'} first shows {first}"
    if tell.usable and speaks_of_reacting(tell):
        words += ", early enough for an opponent to use"
        is_in_time = bool(tell.peaks) and clock.in_time(tell.peaks[0])
        watch = "the moment to watch is" if is_in_time else "is clearest"
        words += f", and {watch} {peak}" * (peak != first)
        rate = percent(tell.early_auc or 0)
        return f"{words}: with {reaction} left to react, {rate} of pairs are right"
    words += f", and is clearest {peak}" * (peak != first)
    if clock.even and not (clock.has_event or tell.measured):
        return f"{words}, but without event times that may be before or after the impact"
    if not speaks_of_reacting(tell):
        return words
    if clock.doubtful:
        return (
            f"{words}, but most events are doubtful, so check them before judging the time to react"
        )
    return (
        f"{words}: that leaves less than {reaction}, so it is the stroke itself, too late for an "
        "opponent to use"
    )


def _timing(tell: Measurements, lags: np.ndarray) -> tuple[str, str]:
    ahead, behind = (str(tell.classes[index]) for index in (lags.argmax(), lags.argmin()))
    seconds = np.ptp(lags) * tell.clock.duration / LAST_STEP
    frames = max(1, round(seconds * tell.clock.fps))
    return (
        f'These clips are confounded: the classes differ only in timing, with "{ahead}" about '
        f'{frames} frame{"s" * (frames > 1)} further on in the same motion than "{behind}".',
        "The marking can cause that, if one class's events are set a little later, so mark every "
        "clip by the same rule before taking it for a tell.",
    )


def _confounded(tell: Measurements) -> tuple[str, str]:
    clues, outcome = rivals(tell), tell.settings["outcome"]
    named = join([name_clue(clue) for clue in clues])
    first = (
        f"These clips are confounded: the {outcome} can be told without any motion, from {named}."
    )
    what, causes = "them" if tell.measured else "the classes mixed,", {clue.name for clue in clues}
    remedy = f"film {what} with the same athletes, in one session from one fixed place"
    if causes <= {"clothes", "person"}:
        remedy = _PEOPLE
    elif causes <= {"grain", "person"}:  # coarse video changes how the athlete looks, too
        remedy = "export every clip with the same settings"
    if causes == {"person"} and not tell.classifier.body_:
        first = (
            "These clips may be confounded: they show one motion that differs a little in every "
            "part of the body, as it does between different people."
        )
    right = f"{percent(tell.auc)} of pairs right"
    if tell.found:
        return first, f"That leaves some of the motion ({right}) unexplained; to be sure, {remedy}."
    if tell.significant:
        cause = "drift or fatigue" if clues[0].drift else "an echo of that"
        cause = "a difference between people" if remedy == _PEOPLE else cause
        return first, (
            f"What the motion shows ({right}) may be only {cause}, so don't trust it: {remedy}."
        )
    return first, f"They give no evidence of a difference in the motion: {remedy}."


def _what_would_help(tell: Measurements) -> str:
    """Return what more evidence must consist of, since more clips of few athletes add little."""
    count, unit = tell.settings["evidence"]["count"], tell.settings["evidence"]["of"]
    if unit == "athletes":
        return (
            f"These {count} athletes show none that they share: that takes more athletes, or each "
            "one analyzed alone, who may have their own."
        )
    if tell.detectable is None:
        more = "more" if unit == "clips" else "on more days, with the classes mixed"
        return f"These {count} {unit} are too few to show even a clear one, so film {more}."
    return (
        f"These {count} {unit} would usually reveal one that gives the {tell.settings['outcome']} "
        f"away {percent(tell.detectable)} of the time or more; a weaker one needs more {unit}."
    )


def verdict(tell: Measurements) -> tuple[str, str]:
    """Return whether there is a tell, and what follows from that."""
    if tell.lags is not None:
        return _timing(tell, tell.lags)
    if rivals(tell):
        return _confounded(tell)
    remarks = list(filter(None, (say_known(tell), say_elsewhere(tell))))
    if (clue := stance(tell)) is not None:
        remarks.append(
            f"the stance alone gives the {tell.settings['outcome']} away "
            f"({percent(clue.auc or 0)} of pairs right), which is a real difference unless the "
            "person, the clothes or the day differed too"
        )
    if tell.found and one_class_to_a_recording(tell):
        remarks.append("most recordings hold one class, so different people may have added to that")
    if tell.found:
        answer = "There is a tell" if tell.clock.leads_up else "The classes move differently"
        answer = f"The motion predicts the {tell.settings['outcome']}" if tell.measured else answer
        return f"{answer}: {_score(tell)}.", "; ".join([_when(tell), *remarks]) + "."
    thing = "tell" if tell.clock.leads_up else "difference in the motion"
    thing = f"link from the motion to the {tell.settings['outcome']}" if tell.measured else thing
    first = f"No {thing} was found: {_score(tell)}{', but that could be luck' * (tell.auc > 0.5)}."
    if tell.known:
        first = f"No {thing} was found beyond what is known already: {remarks.pop(0)}."
    return first, f"But {'; and '.join(remarks)}." if remarks else _what_would_help(tell)


def caution(tell: Measurements) -> str | None:
    """Return what anyone who uses the model must know, if there is a reason to doubt it."""
    if clues := rivals(tell):
        return (
            f"the model's clips were confounded: the {tell.settings['outcome']} could be told from "
            f"{join([name_clue(clue) for clue in clues])}. Its labels may follow that, and "
            "not the motion."
        )
    if not tell.found:
        return (
            f"no difference was found in the model's clips ({_score(tell)}), so its labels may be "
            "no better than guesses."
        )
    return None
