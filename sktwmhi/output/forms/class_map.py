"""A class's map as a teacher has it: a fitted FormMap with names, advice and pictures."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.utils import Bunch

from ..._base.caller import spell
from ..._base.errors import InputError
from ...forms.estimator import FormMap
from ...video import Clip
from ..model_file import load_model, save_model
from .corrections import Corrections, Group, clip_ids

MAP_FILE, PAGE_FILE = "map.sktwmhi", "map.html"
_PLAIN_NOTES = "names", "ids", "sure", "anonymous"


def _new_group(key: str) -> Group:
    return Group(key, key.capitalize() if re.fullmatch(r"group \d+", key) else key)


def _given_labels(data: Bunch, anonymous: bool) -> list[str | None]:
    """Return the groups that a table or subfolders give the clips."""
    if data.target is None:
        return [None] * len(data.clips)
    if data.table is not None:
        return data.target.tolist()
    folders = sorted(set(data.target) - {None})
    if len(folders) in (1, len(data.clips)):  # one for the class, or one for each pupil
        return [None] * len(data.clips)
    if anonymous:  # a folder's name is part of a file's, and may be a pupil's
        return [label and f"group {folders.index(label) + 1}" for label in data.target]
    return data.target.tolist()


@dataclass(frozen=True)
class ClassMap:
    """The lists `names`, `ids` and `sure` follow the order of the map's clips."""

    form_map: FormMap
    groups: list[Group]
    names: list[str]
    ids: list[str]
    sure: list[bool]
    anonymous: bool
    typical_media: dict[str, Any]  #: of a saved map: by group key, its typical clip's pictures

    @property
    def summary(self) -> str:
        """A sentence or two on the map's size, and on how distinct its groups are."""
        n_groups = len(self.form_map.groups_)
        text = f"{len(self.names)} clips in {n_groups} group{'s' * (n_groups > 1)}."
        if n_groups > 1 and not self.form_map.distinct_:
            text += " The groups shade into one another, so treat their borders as a suggestion."
        return text

    @property
    def scene_caution(self) -> str | None:
        """A warning, if the groups follow the scene."""
        if not self.form_map.follows_scene_:
            return None
        return (
            "The groups follow the scene: clips with like surroundings share a group, so the "
            "groups may show the room, the person or the camera, and not the form. Check them."
        )

    @property
    def cautions(self) -> list[str]:
        """All that someone who relies on the map must know."""
        return [text for text in (self.form_map.body_.note, self.scene_caution) if text]

    def key_of(self, label: Any) -> str:
        """Return the key of the group that the FormMap calls `label`."""
        is_numbered = self.form_map.groups_.dtype.kind in "iu"
        return f"group {label + 1}" if is_numbered else str(label)

    def group_of(self, label: Any) -> Group:
        """Return the group that the FormMap calls `label`."""
        return next(group for group in self.groups if group.key == self.key_of(label))

    def label_named(self, name: str) -> Any:
        """Return the FormMap's label of the one group with this name or number."""
        names = {label: self.group_of(label).name for label in self.form_map.groups_.tolist()}
        spellings = name.strip().casefold(), f"group {name.strip()}"
        found = [label for label in names if names[label].casefold() in spellings]
        if len(found) != 1:
            listing = ", ".join(map(repr, names.values()))
            raise InputError(f"Expected the name of one group, got {name!r}. They are {listing}.")
        return found[0]

    def save(self, path: Path, media: Sequence[Any]) -> None:
        """Write the FormMap with all that placing an attempt needs, given each clip's `media`."""
        typical = {self.key_of(self.form_map.labels_[i]): media[i] for i in self.form_map.typical_}
        notes = {name: getattr(self, name) for name in _PLAIN_NOTES}
        notes["groups"] = list(map(asdict, self.groups))
        notes["media"] = np.frombuffer(json.dumps(typical).encode(), np.uint8)
        save_model(self.form_map.with_notes(notes), path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a saved map, or the one in a folder that ``sktwmhi map`` wrote."""
        path = Path(path)
        if path.is_dir():
            if not (path / MAP_FILE).exists():
                raise InputError(f"{path}: it holds no {MAP_FILE}, which {spell('map')} writes.")
            path /= MAP_FILE
        form_map = load_model(path)
        if not isinstance(form_map, FormMap):
            raise InputError(f"{path}: this is a classifier, not a map. Use {spell('predict')}.")
        if not (notes := form_map.notes_):  # it was fitted and saved from Python
            return cls._around(form_map, [], [""] * len(form_map.labels_), None, None)
        try:
            groups = [Group(**group) for group in notes["groups"]]
            media = json.loads(notes["media"].tobytes())
            return cls(form_map, groups, typical_media=media, **{k: notes[k] for k in _PLAIN_NOTES})
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise InputError(f"{path}: the map is damaged. Make it again.") from error

    @classmethod
    def _around(
        cls,
        form_map: FormMap,
        known: list[Group],
        ids: list[str],
        names: list[str] | None,
        sure: list[bool] | None,
    ) -> Self:
        shown = names or [f"Clip {number + 1}" for number in range(len(ids))]
        result = cls(form_map, list(known), shown, ids, sure or [False] * len(ids), not names, {})
        for key in map(result.key_of, form_map.groups_.tolist()):
            if all(group.key != key for group in known):
                result.groups.append(_new_group(key))
        return result

    @classmethod
    def learn(
        cls, form_map: FormMap, data: Bunch, corrections: Corrections, anonymous: bool
    ) -> tuple[Self, list[Clip], list[str]]:
        """Fit `form_map` to what `load_clips` gave; also return the clips and names in order."""
        ids = clip_ids(data.clips)
        # The order of the ids says nothing of the names, whereas an alphabetical one would.
        order = np.argsort(ids)
        ids, clips, names = ([column[i] for i in order] for column in (ids, data.clips, data.names))
        given = _given_labels(data, anonymous)
        labels = [given[i] for i in order]
        previous = [corrections.placed.get(id_) for id_ in ids]
        for index, id_ in enumerate(ids):
            if id_ in corrections.sure:
                labels[index], previous[index] = previous[index], corrections.mapped.get(id_)
            elif id_ in corrections.placed:
                labels[index] = None
        form_map.fit(clips, labels, previous=previous)
        sure = [label is not None for label in labels]
        result = cls._around(form_map, corrections.groups, ids, None if anonymous else names, sure)
        return result, clips, names
