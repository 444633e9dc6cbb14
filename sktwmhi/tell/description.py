"""The sentence to coach with."""

import re
from dataclasses import replace

from ..tracks.skeleton import Skeleton
from .cue import Cue
from .measurements import Measurements
from .verdict import join

# For each axis, the words for less and more of it: as a place, and as a way to move.
PLACES = {
    "left": ("further to the athlete's right", "further to the athlete's left"),
    "up": ("lower", "higher"),
    "forward": ("further back", "further forward"),
    "right in the picture": ("further to the picture's left", "further to the picture's right"),
    "up in the picture": ("lower", "higher"),
    "up from the head": ("lower", "higher"),
}
WAYS = {
    "right in the picture": ("to the picture's left", "to the picture's right"),
    "up in the picture": ("downward", "upward"),
}


def _is_mirrored(tell: Measurements) -> bool:
    return 2 * sum(clip.mirror for clip in tell.clips) > len(tell.clips)


def filmed_name(tell: Measurements, part: str) -> str:
    """Return a part's name as the athlete has it, if most clips were mirrored."""
    if not _is_mirrored(tell):
        return part
    return re.sub(r"\w[^()]*\w", lambda name: Skeleton((name[0],)).mirrored()[0].names[0], part)


def as_filmed(tell: Measurements) -> Cue | None:
    """Return the cue with left and right as the athlete has them."""
    if (cue := tell.cue) is None or not _is_mirrored(tell):
        return cue
    part = cue.part and filmed_name(tell, cue.part)
    turn = -1 if cue.axis in ("left", "right in the picture") else 1
    mean = None if cue.mean is None else turn * cue.mean
    return replace(cue, part=part, sign=turn * cue.sign, mean=mean)


def name_part(tell: Measurements, cue: Cue) -> str:
    """Return the cue's part as a sentence names it, such as "the near person's left wrist"."""
    return f"the {tell.classifier.body_.possessives[cue.person]}{cue.part}"


def _sides(tell: Measurements, cue: Cue) -> tuple[str, str]:
    """Return the words for the cue's class, and for the rest."""
    label = cue.label
    if tell.measured:
        outcome = tell.settings["outcome"]
        return f"In the half of the clips with the {tell.classes[label]} {outcome}", "in the others"
    names = [str(name) for name in tell.classes]
    is_before = tell.clock.leads_up and tell.clock.seconds(cue.step or 0) >= 0
    own, *others = (f'{"before" if is_before else "in"} "{n}"' for n in [names.pop(label), *names])
    return own[0].upper() + own[1:], others[0] if len(others) == 1 else "in the other classes"


def origin_of(cue: Cue) -> str:
    """Return what the cue's part is measured from."""
    return "head" if cue.axis == "up from the head" else "ankles" if cue.part == "hips" else "hips"


def _is_placed(tell: Measurements, cue: Cue) -> str:
    origin = f", measured from the {origin_of(cue)}," * (origin_of(cue) != "hips")
    verb = "are" if cue.part == "hips" else "is"
    return f"{name_part(tell, cue)}{origin} {verb}{' briefly' * cue.brief}"


def _difference(tell: Measurements, cue: Cue, rest: str) -> str:
    if cue.part is None:
        if cue.axis is None:
            return f"the part at the marked place moves differently than {rest}"
        return f"the part at the marked place moves more {WAYS[cue.axis][cue.sign > 0]} than {rest}"
    part, is_plural = name_part(tell, cue), cue.part == "hips"
    if cue.axis is None:
        return f"{part} move{'s' * (not is_plural)} differently than {rest}"
    if cue.share is None or cue.share_interval is None:
        return (
            f"{part} flick{'s' * (not is_plural)} {WAYS[cue.axis][cue.sign > 0]} more than {rest}"
        )
    scale = 100 * (cue.height or 1)
    sizes = sorted(abs(scale * value) for value in (cue.share, *cue.share_interval))
    digits = int(sizes[0] < 1 or sizes[1] - sizes[0] < 1)
    low, size, high = (f"{value:.{digits}f}" for value in sizes)
    subject = _is_placed(tell, cue)
    way = f"{PLACES[cue.axis][cue.sign > 0]} than {rest}"
    if cue.height:
        return f"{subject} about {size} cm {way} (95% interval {low} to {high} cm)"
    return f"{subject} {way}, by about {size}% of body height (95% interval {low} to {high}%)"


def describe(tell: Measurements) -> str:
    """Return what differs, by how much and when, or why there is nothing to say."""
    if not tell.found:
        cause = "These clips are confounded" if tell.confounded else "No difference was found"
        return f"{cause}, so there is nothing to tell the athlete."
    if (cue := as_filmed(tell)) is None:
        return "The motion differs as a whole, and no one part of the body stands out."
    own, rest = _sides(tell, cue)
    when = "on average over the motion" if cue.step is None else tell.clock.say(cue.step)
    sentence = f"{own}, {_difference(tell, cue, rest)}, {when}."
    if others := [f"the {filmed_name(tell, part)}" for part in tell.other_parts]:
        sentence += (
            f" T{join(others)[1:]} add{'s' * (others == others[:1] != ['the hips'])} to that."
        )
    if cue.hidden:
        sentence += " That part was often out of the camera's sight, so no size is given."
    n_mirrored = sum(clip.mirror for clip in tell.clips)
    if 0 < n_mirrored < len(tell.clips) and re.search("left|right", f"{cue.part} {cue.axis}"):
        whom = "not mirrored" if 2 * n_mirrored > len(tell.clips) else "mirrored"
        sentence += f" For those who were {whom}, left and right change places."
    return sentence


def say_rule(tell: Measurements) -> str | None:
    """Return the rule with its held-out counts, if there is one."""
    if not (tell.found and (rule := tell.rule) and tell.cue and (cue := as_filmed(tell))):
        return None
    is_further = rule.sign * cue.sign * tell.cue.sign > 0
    margin = round(100 * (cue.height or 1) * rule.margin)
    least = f"at least {margin}{' cm' if cue.height else '% of body height'} " * (margin > 0)
    subject = _is_placed(tell, cue)
    usual = (
        "usual that day" if tell.alone and tell.settings["held_out"] == "recordings" else "usual"
    )
    name = tell.classes[rule.label]
    outcome = (
        f"the {tell.settings['outcome']} is in the {name} half"
        if tell.measured
        else f'it is "{name}"'
    )
    return (
        f"When {subject} {least}{PLACES[str(cue.axis)][is_further]} than {usual}, "
        f"{tell.clock.say(cue.step or 0)}, {outcome} {rule.yes[0]} times in {rule.yes[1]}; "
        f"otherwise {rule.no[0]} in {rule.no[1]}."
    )
