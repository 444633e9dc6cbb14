"""What a joint's name means, in the words of any tracker, marker set or animation rig."""

import re
from collections.abc import Sequence
from typing import NamedTuple

SIDES = "left", "right"

# Patterns match a name in lower case, without its side, its separators and `_FILLERS`.
_FILLERS = re.compile(
    r"study|marker|joint|jnt|jc|cent(er|re)|pos(ition|e)?|landmark|keypoint|kp|lm|body"
)
_LATERAL, _MEDIAL = "(l|lat|lateral)?", "(m|med|medial)"


def _around(stem: str) -> str:
    """Return the patterns of the markers on either side of a joint."""
    return f"{_LATERAL}({stem})({_LATERAL}|out) {_MEDIAL}({stem})|({stem})({_MEDIAL}|in)"


# Each joint's part of the body and its patterns, the best first. The later ones are markers that
# stand in for it when it is absent.
_PAIRED = {
    "inner eye": ("head", "innereye|eyeinner"),
    "eye": ("head", "eye"),
    "outer eye": ("head", "outereye|eyeouter"),
    "ear": ("head", "ear"),
    "mouth corner": ("head", "mouth(corner)?"),
    "hip": ("hips", "hip|hjc (greater)?troch(anter)?|gtr?|ftc asis?|ias|fwt|waistfront"),
    "shoulder": ("shoulder", "shoulder|sjc sho|shld?r?|acr?(om(ion)?)?|cae|shouldertop"),
    "elbow": ("elbow", f"elbow|ejc {_around('elb(ow)?')} hle|le(pi)? hme|me(pi)?"),
    "wrist": (
        "hand",
        f"wrist|wjc wra|rsp|rad {_around('wr|wri(st)?')} wrb|usp|uln hand|palm(base)?",
    ),
    "little finger": ("hand", r"(hand)?(little|pinky)(finger)? (hand)?(little|pinky)\D*(1|mcp).*"),
    "index finger": ("hand", r"(hand)?index(finger)? (hand)?index\D*(1|mcp).* fin|finger|handtip"),
    "thumb": ("hand", r"(hand)?thumb (hand)?thumb\D*(4|tip).*"),
    "knee": ("knee", f"knee|kjc {_around('knee?')} fle|lk|lfc fme|mk|mfc"),
    "ankle": ("foot", f"ankle|ajc {_around('ank(le)?|mal(leolus)?')} fal|la tam|ma foot"),
    "heel": ("foot", "heel hee|cal(c|caneus)?|fcc"),
    "toe": ("foot", "toes? bigtoe|footindex|toebase|toe0|hallux toetip|foottip|forefoot|foot"),
}
_SINGLE = {
    "nose": ("head", "nose|snout"),
    "head": ("head", "head headtop|tophead|vertex|forehead"),
    "neck": ("neck", "neck spineshoulder|shoulders?(mid)?|midshoulders?|neck(base|1) thorax|cv?7"),
    "mid hip": ("hips", "(mid|c)hips?|hips?(mid)?|pelvis spinebase|root|v?sacr(um|al)?"),
}
# A rig names each joint after the bone that starts there. Its "shoulder" is the collarbone.
_RIG = {
    "shoulder": "upperarm|uparm|arm|humerus",
    "elbow": "forearm|lowerarm|lowarm|radius",
    "hip": "upperleg|upleg|thigh|femur",
    "knee": "lowerleg|lowleg|leg|shin|shank|calf|tibia",
}
# The other points of each part.
_NEARBY = {
    "head": r"[fb]hd|(front|back|rear)?head.*|face.*|chin|jaw|skull",
    "neck": r"neck\d*|clav|sjn",
    "trunk": r"spine.*|(upper)?chest\d*|torso|trunk|stern(um)?|strn|xiph.*"
    r"|ba[ck]|sxs|tv?\d\d?|lv?[1-5]",
    "hips": r"psis?|ips|bwt|waist.*|iliac.*|hip(front|back)",
    "shoulder": r"clavicle|collar(bone)?|scap(ula)?|shoulder.+",
    "upper arm": r"(upperarm|arm|upa|uarm|humerus)(high|\d*)",
    "forearm": r"(forearm|lowerarm|fr[ma]|farm)\d*",
    "hand": r"(hand|palm|thu?mb|index|pinky|finger).*|(middle|ring|little)(finger|\d).*|hm\d",
    "thigh": r"(thigh|thi?|upperleg)\d*",
    "shin": r"(shi?n|shank|ttc|fax|tib(ia)?|lowerleg)\d*|s[hk]\d",
    "foot": r"((fore)?foot|heel|(big|small|little)?toe).*|\d?meta\w*|(mt|fm)h?\d",
}
_JOINTS = _PAIRED | _SINGLE
_PARTS = [(part, ranked.replace(" ", "|")) for part, ranked in _JOINTS.values()]
_PARTS += _NEARBY.items()
_KNOWN = re.compile("|".join(pattern for _, pattern in [*_PARTS, *_RIG.items()]))
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_SIDE_WORDS = {"left": "right", "lt": "rt", "l": "r"}
_OTHER_SIDE = _SIDE_WORDS | {right: left for left, right in _SIDE_WORDS.items()}
_WHOLE_PARTS = "head", "neck", "trunk", "hips"


class Meaning(NamedTuple):
    """What one name says. Whatever it doesn't say is empty."""

    side: str
    stem: str  # the same for a left point and its right counterpart
    opposite: str  # the name with the other side, in its own style
    joint: str = ""  # such as "wrist"
    part: str = ""  # such as "left hand"


def sided(side: str, word: str) -> str:
    """Return a word after its side, if it has one."""
    return f"{side} {word}".lstrip()


def _split(name: str, others: set[str], prefix: int) -> Meaning:
    """Return a name's side and stem. A subject's prefix, as in ``Ann:RELB``, is no part of it."""
    words = _WORD.finditer(name, max(prefix, name.rfind(":") + 1))
    kept = [at for word in words if not _FILLERS.fullmatch(word[0].lower()) for at in _at(word)]
    whole = "".join(name[at] for at in kept).lower()
    spans = [_at(word) for word in _WORD.finditer(name) if word.start() in kept]
    # The side is a word of its own, or else is joined to a known stem or has a counterpart.
    joined = [run for n in (5, 4, 1) for run in (kept[:n], kept[-n:])]
    for span in [*sorted(spans, key=lambda span: -len(span)), *joined]:
        word = name[span[0] : span[-1] + 1] if span else ""
        if (other := _OTHER_SIDE.get(word.lower())) is None or re.fullmatch(r"lv?[1-5]", whole):
            continue
        other = other.upper() if word.isupper() else other.title() if word.istitle() else other
        opposite = name[: span[0]] + other + name[span[-1] + 1 :]
        stem = "".join(name[at] for at in kept if at not in span).lower()
        is_side = any(span is one for one in spans) or opposite.lower() in others
        if is_side or (_KNOWN.fullmatch(stem) and not _is_word(whole)):
            return Meaning(SIDES[word[0] in "rR"], stem, opposite)
    return Meaning("", whole, name)


def _at(word: re.Match[str]) -> list[int]:
    return list(range(*word.span()))


def _is_word(stem: str) -> bool:
    """Tell whether a name that opens with l, or ends in l or r, is whole as it is."""
    return bool(_KNOWN.fullmatch(stem)) and not re.fullmatch(r"l(elb|wr|kne|ank|mal).*", stem)


def meanings(names: Sequence[str]) -> list[Meaning]:
    """Return what each name of one skeleton says. No joint is given to two names.

    Examples
    --------
    >>> from sktwmhi.tracks.names import meanings
    >>> [(one.side, one.joint, one.part) for one in meanings(["RWRA", "RWRB", "Front Paw L"])]
    [('right', 'wrist', 'right hand'), ('right', '', 'right hand'), ('left', '', '')]
    """
    # What all names open with, such as "Bip01_", is left out if that makes more of them known.
    first = re.match(r"[^\W_]*", names[0] if names else "")
    prefix = first[0] if first and all(name.startswith(first[0]) for name in names) else ""
    ways = [_meanings(names, length) for length in sorted({0, len(prefix)})]
    return max(ways, key=lambda found: sum(bool(one.joint) for one in found))


def _meanings(names: Sequence[str], prefix: int) -> list[Meaning]:
    lowered = {name.lower() for name in names}
    found = [_split(name, lowered, prefix) for name in names]

    def having(pattern: str, side: str | None = None) -> list[int]:
        free = [i for i, one in enumerate(found) if side in (None, one.side) and not one.joint]
        return [i for i in free if re.fullmatch(pattern, found[i].stem)]

    hinges = "|".join(_PAIRED[joint][1] for joint in ("elbow", "knee")).replace(" ", "|")
    is_rig = not having(hinges)
    # Filmed from the side, a body may have one of each joint, and then "hip" is no middle.
    sides = (*SIDES, "") if having(f"{hinges}|wrist|ankle", "") else SIDES
    wanted = [(side, joint) for joint in _PAIRED for side in sides] + [("", j) for j in _SINGLE]
    for side, joint in wanted:
        part, ranked = _JOINTS[joint]
        patterns = f"{_RIG.get(joint, '') if is_rig else ''} {ranked}".split()
        if best := next(filter(None, (having(pattern, side) for pattern in patterns)), None):
            found[best[0]] = found[best[0]]._replace(joint=joint, part=part)
    for index, one in enumerate(found):
        near = (part for part, pattern in _PARTS if re.fullmatch(pattern, one.stem))
        part = one.part or next(near, "")
        is_whole = not part or part in _WHOLE_PARTS
        found[index] = one._replace(part=part if is_whole else sided(one.side, part))
    return found
