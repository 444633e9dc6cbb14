"""The offline pages of a class's map and of one new attempt on it."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
from plotly.offline import get_plotlyjs

from ..._base.parallel import map_clips
from ...forms.difference import Difference
from ...plotting.forms import GROUP_COLORS
from ...video import Clip
from ..page import render_page
from .class_map import ClassMap
from .corrections import FORMAT, Group
from .media import COLUMNS, media_of

_MODEL = Group("", "the model performance")  # no group has this key


def _media(class_map: ClassMap, clip: Clip) -> dict[str, Any]:
    form_map = class_map.form_map
    side = 240 if len(class_map.names) <= 60 else 144  # a large page stays under about 50 MB
    return media_of(clip, form_map.body_.roles, form_map.view_, class_map.anonymous, side)


def _points(class_map: ClassMap) -> list[dict[str, Any]]:
    form_map = class_map.form_map
    return [
        {"name": name, "position": position.round(4).tolist(), "group": class_map.key_of(label)}
        for name, position, label in zip(
            class_map.names, form_map.embedding_, form_map.labels_, strict=True
        )
    ]


def _finding(difference: Difference, key: str, other: str) -> dict[str, Any] | None:
    if not difference.size:
        return None
    text = f"Largest difference from {other}: {difference}."
    place = {name: getattr(difference, name) for name in ("phase", "across", "down")}
    return {"against": key, "text": text, "part": difference.part_index, **place}


def _render(
    template: str, class_map: ClassMap, clips: list[Any], models: dict[Any, Any], **context: Any
) -> str:
    groups = [asdict(group) | {"style": index} for index, group in enumerate(class_map.groups)]
    if _MODEL.key in models:
        groups.append(asdict(_MODEL) | {"style": 0})
    data = {
        "format": FORMAT,
        "anonymous": class_map.anonymous,
        "colors": GROUP_COLORS,
        "columns": COLUMNS,
        "groups": [group | {"model": models.get(group["key"])} for group in groups],
        "clips": clips,
    }
    context |= {"cautions": class_map.cautions, "view": class_map.form_map.view_}
    return render_page(template, data=data, plotly=get_plotlyjs(), **context)


def previews_of(class_map: ClassMap, clips: Sequence[Clip]) -> list[dict[str, Any]]:
    """Return what the teacher's page shows of each clip of the map."""
    form_map = class_map.form_map

    def details(index: int) -> dict[str, Any]:
        label = form_map.labels_[index]
        key = class_map.key_of(label)
        mates = form_map.centrality_[form_map.labels_ == label]
        return {
            "id": class_map.ids[index],
            "sure": class_map.sure[index],
            "mapped": key,
            "rank": int(np.sum(mates > form_map.centrality_[index])),
            "unlike": bool(form_map.unlike_[index]),
            "neighbors": form_map.neighbors_[index, :3].tolist(),
            "difference": _finding(form_map.difference(clips[index], label), key, "this group"),
            "media": _media(class_map, clips[index]),
        }

    return map_clips(details, range(len(clips)), form_map.n_jobs, "Making previews")


def map_page(class_map: ClassMap, previews: Sequence[dict[str, Any]]) -> str:
    """Return the teacher's page."""
    clips = [point | more for point, more in zip(_points(class_map), previews, strict=True)]
    unlike = [clip["name"] for clip in clips if clip["unlike"]]
    return _render("map.html", class_map, clips, {}, summary=class_map.summary, unlike=unlike)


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
    models = {
        point["group"]: point | {"media": class_map.typical_media[point["group"]]}
        for point in (points[index] for index in form_map.typical_)
        if point["group"] in class_map.typical_media
    }
    group = class_map.group_of(placement.nearest_group)
    if isinstance(against, Clip):
        other = _MODEL
        models[other.key] = {"name": "Model", "media": _media(class_map, against)}
    else:
        other = group if against is None else class_map.group_of(against)
    verdict = f"This attempt belongs with {group.name}", group.advice
    if placement.group is None:
        verdict = f"Unlike any group (the nearest is {group.name})", ""
    neighbors = [class_map.names[index] for index in placement.neighbors]
    attempt = Attempt(*verdict, neighbors, _finding(placement.difference, other.key, other.name))
    point = {
        "name": "New attempt" if class_map.anonymous else name,
        "position": placement.position.round(4).tolist(),
        "group": None,
        "against": other.key,
        "unlike": placement.group is None,
        "difference": attempt.difference,
        "media": _media(class_map, clip),
    }
    page = _render("map_place.html", class_map, [*points, point], models, **attempt._asdict())
    return attempt, page
