"""The offline pages of a class's map and of one new attempt on it."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np

from ..._base.parallel import map_clips
from ...forms.difference import Difference
from ...plotting.forms import GROUP_COLORS
from ...video import Clip
from ..page import render_page
from .class_map import ClassMap
from .corrections import NUMBERED, Corrections, Group
from .media import COLUMNS, detail_for, media_of, without_footage

_MODEL = Group("", "the model performance")  # no group has this key


def _media(class_map: ClassMap, clip: Clip, n_shown: int = 1) -> dict[str, Any]:
    form_map, detail = class_map.form_map, detail_for(n_shown, class_map.anonymous)
    return media_of(clip, form_map.body_, form_map.view_, detail)


def _points(class_map: ClassMap) -> list[dict[str, Any]]:
    form_map = class_map.form_map
    columns = class_map.names, form_map.embedding_, form_map.labels_, form_map.unlike_.tolist()
    return [
        {
            "name": name,
            "position": position.round(4).tolist(),
            "group": class_map.key_of(label),
            "unlike": unlike,
        }
        for name, position, label, unlike in zip(*columns, strict=True)
    ]


def _finding(difference: Difference, key: str, other: str) -> dict[str, Any] | None:
    if not difference.size:
        return None
    text = f"Largest difference from {other}: {difference}."
    names = "phase", "across", "down", "other_phase", "figures"
    place = {name: getattr(difference, name) for name in names}
    return {"against": key, "text": text, "part": difference.part_index, **place}


def viewer_data(class_map: ClassMap, clips: list[Any]) -> dict[str, Any]:
    """Return what the script of any page of a map is given, with the clips that it shows."""
    return {
        "anonymous": class_map.anonymous,
        "cautions": class_map.cautions,
        "view": None if class_map.form_map.window_.flat else class_map.form_map.view_,
        "colors": GROUP_COLORS,
        "columns": COLUMNS,
        "clips": clips,
    }


def previews_of(class_map: ClassMap, clips: Sequence[Clip]) -> list[dict[str, Any]]:
    """Return what the teacher's page shows of each clip of the map."""
    form_map, points = class_map.form_map, _points(class_map)

    def details(index: int) -> dict[str, Any]:
        label, key = form_map.labels_[index], points[index]["group"]
        mates = form_map.centrality_[form_map.labels_ == label]
        is_typical = index in form_map.typical_
        difference = None if is_typical else form_map.difference(clips[index], label, typical=True)
        return points[index] | {
            "id": class_map.ids[index],
            "mapped": key,
            "rank": -1 if difference is None else int(np.sum(mates > form_map.centrality_[index])),
            "neighbors": form_map.neighbors_[index, :3].tolist(),
            "difference": difference and _finding(difference, key, "the typical clip"),
            "media": _media(class_map, clips[index], len(clips)),
        }

    return map_clips(details, range(len(clips)), form_map.n_jobs, "Making previews")


def map_page(class_map: ClassMap, work: Corrections, clips: list[Any], hiding: bool = False) -> str:
    """Return a page to read, with the groups of `work`. `hiding` takes out names and footage."""
    groups, keys = work.groups, {group.key: group.key for group in work.groups}
    if hiding:  # a key may be a folder's name, and so may a name that nobody chose
        numbers = iter(work.new_keys())
        keys = {key: key if NUMBERED.fullmatch(key) else next(numbers) for key in keys}
        groups = [
            replace(g, key=keys[g.key], name=g.name if g.is_named else keys[g.key].capitalize())
            for g in groups
        ]
    shown = []
    for number, clip in enumerate(clips, 1):
        member, difference = work.clips[clip["id"]], clip["difference"]
        group = keys.get(member.group or "")
        clip = clip | {"group": group, "sure": member.sure, "unlike": member.unlike}
        if hiding:
            mapped, media = keys.get(clip["mapped"], ""), without_footage(clip["media"])
            clip.update(id="", name=f"Clip {number}", news="", mapped=mapped, media=media)
            clip["difference"] = difference and difference | {"against": mapped}
        shown.append(clip)
    data = viewer_data(class_map, shown)
    data |= {"groups": list(map(asdict, groups)), "anonymous": hiding or class_map.anonymous}
    is_as_made = {group.key for group in work.groups} == {group.key for group in class_map.groups}
    summary = class_map.summary if is_as_made else f"{len(clips)} clips."
    return render_page("map.html", data=data, summary=summary)


class Attempt(NamedTuple):
    """What to tell a pupil. An attempt that is unlike any group gets no advice."""

    verdict: str
    advice: str
    neighbors: list[str]
    difference: dict[str, Any] | None  #: its `text`, `phase` and place


def place_page(class_map: ClassMap, clip: Clip, name: str, against: Any) -> tuple[Attempt, str]:
    """Return an attempt and its page. `against` is a group's label, a Clip or None."""
    form_map, points = class_map.form_map, _points(class_map)
    (placement,) = form_map.place([clip], against)
    if not isinstance(against, Clip):  # the words are about the clip that the page shows
        label = placement.nearest_group if against is None else against
        placement = replace(placement, difference=form_map.difference(clip, label, typical=True))
    models = {
        point["group"]: point | {"media": class_map.typical_media[point["group"]]}
        for point in (points[index] for index in form_map.typical_)
        if point["group"] in class_map.typical_media
    }
    group, groups = class_map.group_of(placement.nearest_group), list(class_map.groups)
    if isinstance(against, Clip):
        groups.append(other := _MODEL)
        models[other.key] = {"name": "Model", "media": _media(class_map, against)}
    else:
        other = group if against is None else class_map.group_of(against)
    verdict = f"This attempt belongs with {group.name}", group.advice
    if placement.group is None:
        verdict = f"Unlike any group (the nearest is {group.name})", ""
    twin = placement.neighbors[0]
    is_typical = twin in form_map.typical_ and points[twin]["group"] == other.key
    is_itself = bool(is_typical and (placement.position == form_map.embedding_[twin]).all())
    whose = f"{other.name}'s typical clip" if other.key else other.name
    difference = None if is_itself else _finding(placement.difference, other.key, whose)
    attempt = Attempt(*verdict, [class_map.names[i] for i in placement.neighbors], difference)
    point = {
        "name": "New attempt" if class_map.anonymous else name,
        "position": placement.position.round(4).tolist(),
        "group": None,
        "against": other.key,
        "typicalOf": other.key if is_itself else None,
        "unlike": placement.group is None,
        "difference": difference,
        "media": _media(class_map, clip),
    }
    data = viewer_data(class_map, [*points, point])
    data["groups"] = [asdict(one) | {"model": models.get(one.key)} for one in groups]
    return attempt, render_page("map_place.html", data=data, **attempt._asdict())
