"""A class's map as a teacher has it: a fitted FormMap with names, advice and pictures."""

import json
import re
import tempfile
from dataclasses import asdict, dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.utils import Bunch

from .._base.errors import InputError
from ..forms.estimator import FormMap
from ..video import Clip
from .corrections import Corrections, Group, clip_ids
from .model_file import load_model, save_model

MAP_FILE, PAGE_FILE = "map.sktwmhi", "map.html"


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


@dataclass
class ClassMap:
    """The lists `names`, `ids` and `sure` follow the order of the map's clips."""

    form_map: FormMap
    groups: list[Group]
    names: list[str]
    ids: list[str]
    sure: list[bool]
    anonymous: bool
    typical_media: dict[str, Any]  #: by group key, the pictures of its most typical clip
    settings: dict[str, Any] = field(default_factory=dict)  #: those that all the clips shared
    has_events: bool = False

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

    def to_bytes(self) -> bytes:
        """Return the FormMap's model file, with everything that placing a new attempt needs."""
        plain = "names", "ids", "sure", "anonymous", "settings", "has_events"
        notes = {name: getattr(self, name) for name in plain}
        pictures = np.frombuffer(json.dumps(self.typical_media).encode(), np.uint8)
        self.form_map.notes_ = notes | {"groups": list(map(asdict, self.groups)), "media": pictures}
        with tempfile.TemporaryDirectory() as folder:
            save_model(self.form_map, path := Path(folder) / MAP_FILE)
            return path.read_bytes()

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a saved map, or the one in a folder that ``sktwmhi map`` wrote."""
        path = Path(path)
        if path.is_dir():
            if not (path / MAP_FILE).exists():
                raise InputError(
                    f"{path}: it holds no {MAP_FILE}. Give the folder that `sktwmhi map` wrote."
                )
            path /= MAP_FILE
        form_map = load_model(path)
        if not isinstance(form_map, FormMap):
            raise InputError(f"{path}: this is a classifier, not a map. Use `sktwmhi predict`.")
        if not form_map.notes_:  # it was fitted and saved from Python
            return cls._around(form_map, [], [""] * len(form_map.labels_), None, None)
        try:
            notes = dict(form_map.notes_)
            groups = [Group(**group) for group in notes.pop("groups")]
            media = json.loads(notes.pop("media").tobytes())
            return cls(form_map, groups, typical_media=media, **notes)
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise InputError(f"{path}: the map is damaged. Run `sktwmhi map` again.") from error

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
        for name in ("before", "after", "roi", "fps", "mirror"):
            values = {getattr(clip, name) for clip in clips}
            if len(values) == 1 and (value := values.pop()):
                result.settings[name] = value
        result.has_events = all(clip.event is not None for clip in clips)
        return result, clips, names
