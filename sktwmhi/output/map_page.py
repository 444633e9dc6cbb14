"""The offline pages of a class's map and of one new attempt on it."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from plotly.offline import get_plotlyjs

from .._base.parallel import map_clips
from ..forms.difference import Difference
from ..forms.layout import Placement
from ..plotting.forms import GROUP_COLORS
from ..video import Clip
from .class_map import ClassMap
from .corrections import FORMAT
from .map_media import COLUMNS, media_of
from .page import render_page

_MODEL_KEY = ""  # no group has this key


def _footage_side(n_clips: int) -> int:
    return 240 if n_clips <= 60 else 144  # so that a large page stays under about 50 MB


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
    return {"against": key, "text": text, **place}


def _render(template: str, class_map: ClassMap, clips: list[Any], **context: Any) -> str:
    groups = [asdict(group) | {"style": index} for index, group in enumerate(class_map.groups)]
    models = context.pop("models", {})
    if _MODEL_KEY in models:
        groups.append({"key": _MODEL_KEY, "name": "the model performance", "style": 0})
    data = {
        "format": FORMAT,
        "anonymous": class_map.anonymous,
        "colors": GROUP_COLORS,
        "columns": COLUMNS,
        "groups": [group | {"model": models.get(group["key"])} for group in groups],
        "clips": clips,
    }
    return render_page(template, data=data, plotly=get_plotlyjs(), **context)


def map_page(class_map: ClassMap, clips: Sequence[Clip]) -> str:
    """Return the teacher's page, and leave the typical clips' pictures in `class_map`."""
    form_map, side = class_map.form_map, _footage_side(len(clips))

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
            "media": media_of(clips[index], class_map.anonymous, side),
        }

    found = map_clips(details, range(len(clips)), form_map.n_jobs, "Making previews")
    class_map.typical_media = {found[i]["mapped"]: found[i]["media"] for i in form_map.typical_}
    return _render(
        "map.html",
        class_map,
        [point | more for point, more in zip(_points(class_map), found, strict=True)],
        summary=summary_of(class_map),
        unlike=[class_map.names[index] for index in np.flatnonzero(form_map.unlike_)],
    )


def summary_of(class_map: ClassMap) -> str:
    """Return a sentence or two on the size of a map, and on how distinct its groups are."""
    form_map = class_map.form_map
    n_groups = len(form_map.groups_)
    text = f"{len(class_map.names)} clips in {n_groups} group{'s' * (n_groups > 1)}."
    if n_groups > 1 and not form_map.distinct_:
        text += " The groups shade into one another, so treat their borders as a suggestion."
    return text


def verdict_of(class_map: ClassMap, placement: Placement) -> tuple[str, str]:
    """Return what to tell a pupil: the group, and its advice. A clip unlike any gets none."""
    group = class_map.group_of(placement.nearest_group)
    if placement.group is None:
        return f"Unlike any group (the nearest is {group.name})", ""
    return f"This attempt belongs with {group.name}", group.advice


def place_page(
    class_map: ClassMap, clip: Clip, name: str, placement: Placement, against: Any
) -> str:
    """Return the page of one attempt, compared with `against`: a group's label or a Clip."""
    form_map, points = class_map.form_map, _points(class_map)
    side = _footage_side(len(points))
    models = {
        point["group"]: point | {"media": class_map.typical_media[point["group"]]}
        for point in (points[index] for index in form_map.typical_)
        if point["group"] in class_map.typical_media
    }
    if isinstance(against, Clip):
        key, other = _MODEL_KEY, "the model performance"
        models[key] = {"name": "Model", "media": media_of(against, class_map.anonymous, side)}
    else:
        key, other = class_map.key_of(against), class_map.group_of(against).name
    attempt = {
        "name": name,
        "position": placement.position.round(4).tolist(),
        "group": None,
        "against": key,
        "unlike": placement.group is None,
        "difference": _finding(placement.difference, key, other),
        "media": media_of(clip, class_map.anonymous, side),
    }
    verdict, advice = verdict_of(class_map, placement)
    return _render(
        "map_place.html",
        class_map,
        [*points, attempt],
        models=models,
        verdict=verdict,
        advice=advice,
        neighbors=[class_map.names[index] for index in placement.neighbors[:3]],
    )
