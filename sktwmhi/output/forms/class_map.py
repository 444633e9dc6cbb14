"""A class's map as a teacher has it: a fitted FormMap with names, advice and pictures."""

import copy
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.utils import Bunch

from ..._base.caller import spell
from ..._base.errors import InputError
from ...forms.estimator import FormMap
from ...forms.labels import LOOSE
from ...video import Clip
from ..edits import digest
from ..model_file import load_model, save_model
from . import CORRECTIONS_FILE, MAP_FILE
from .corrections import Corrections, Group, Member, read_corrections
from .teaching import key_labels, labels_of, lessons

_PLAIN_NOTES = "names", "ids", "keys", "anonymous", "lineage"


def _as_array(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(), np.uint8)


def _numbered(n_clips: int) -> list[str]:
    return [f"Clip {number + 1}" for number in range(n_clips)]


@dataclass(frozen=True)
class ClassMap:
    """The lists `names` and `ids` follow the order of the map's clips."""

    form_map: FormMap
    work: Corrections
    names: list[str]
    ids: list[str]
    keys: list[str]  #: of the FormMap's `groups_`
    anonymous: bool
    typical_media: dict[str, Any]  #: of a saved map: by group key, its typical clip's pictures
    lineage: str = ""  #: maps share it as long as their keys mean the same groups

    @property
    def groups(self) -> list[Group]:
        """Every group, the empty ones too."""
        return self.work.groups

    @property
    def revision(self) -> str:
        """What tells this map's page from any other's, so that edits are never taken to it."""
        return digest(self.lineage, self.names, self.work.records())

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
        return self.keys[self.form_map.groups_.tolist().index(label)]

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

    def latest_work(self, folder: Path) -> Corrections:
        """Return the map's own corrections, or those beside it if they were made on its page."""
        if (path := folder / CORRECTIONS_FILE).is_file():
            beside = read_corrections(path)
            if beside.revision == self.revision:
                return beside
        return replace(self.work, revision=self.revision)

    def with_latest_advice(self, folder: Path) -> Self:
        """Return the map with the names and advice of `latest_work`. Moves need a new map."""
        latest = {group.key: group for group in self.latest_work(folder).groups}
        groups = [latest.get(group.key, replace(group, advice="")) for group in self.groups]
        return replace(self, work=replace(self.work, groups=groups))

    def after(self, earlier: Self | None, is_continued: bool) -> Self:
        """Return the map with its `lineage`, given the one that it replaces."""
        if earlier and is_continued:
            return replace(self, lineage=earlier.lineage)
        groups = np.unique(self.form_map.labels_, return_inverse=True)[1].tolist()
        return replace(self, lineage=digest(earlier and earlier.lineage, self.ids, groups))

    def news(self, earlier: Self | None, folder: Path) -> list[str]:
        """Say of each clip whether it is "new" or has "moved" since the earlier map's last edit."""
        if earlier is None or not (kept := sorted({*earlier.ids} & {*self.ids})):
            return [""] * len(self.ids)
        members = earlier.latest_work(folder).clips
        pairs = {id_: (members[id_].group, self.work.clips[id_].group) for id_ in kept}
        heirs = {was: was for was, _ in pairs.values()}
        if self.lineage != earlier.lineage:  # a group goes on as the one that took most of it
            heirs = dict(pair for pair, _ in reversed(Counter(pairs.values()).most_common()))
        news = {id_: "moved" * (heirs[was] != now) for id_, (was, now) in pairs.items()}
        return [news.get(id_, "new") for id_ in self.ids]

    def save(self, path: Path, media: Sequence[Any]) -> None:
        """Write the FormMap with all that placing an attempt needs, given each clip's `media`."""
        typical = {self.key_of(self.form_map.labels_[i]): media[i] for i in self.form_map.typical_}
        notes = {name: getattr(self, name) for name in _PLAIN_NOTES}
        notes |= {"work": _as_array(self.work.to_json()), "media": _as_array(json.dumps(typical))}
        save_model(self.form_map.rounded().with_notes(notes), path)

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
        return cls.of(form_map, path)

    @classmethod
    def of(cls, form_map: FormMap, path: object = "the map") -> Self:
        """Return a fitted FormMap with the names and advice that its notes hold, if any."""
        try:
            if "work" not in (notes := form_map.notes_):
                return cls._from_labels(form_map)
            work, media = Corrections.from_json(notes["work"].tobytes()), notes["media"].tobytes()
            plain = {name: notes[name] for name in _PLAIN_NOTES}
            return cls(form_map, work, typical_media=json.loads(media), **plain)
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise InputError(f"{path}: the map is damaged. Make it again.") from error

    @classmethod
    def _from_labels(cls, form_map: FormMap) -> Self:
        """Return a map whose labels are its keys: one of the first release, or from Python."""
        notes, is_numbered = form_map.notes_, form_map.groups_.dtype.kind in "iu"
        keys = [f"group {label + 1}" if is_numbered else str(label) for label in form_map.groups_]
        n_clips, work = len(form_map.labels_), Corrections()
        result = cls(form_map, work, _numbered(n_clips), [""] * n_clips, keys, True, {})
        if notes:
            work.groups = [Group(**group, style=n) for n, group in enumerate(notes["groups"])]
            columns = notes["ids"], notes["sure"], form_map.labels_, form_map.unlike_.tolist()
            for id_, sure, label, unlike in zip(*columns, strict=True):
                key = result.key_of(label)
                work.clips[id_] = Member(key, key, sure, unlike, key * all(notes["sure"]))
            plain = {name: notes[name] for name in ("names", "ids", "anonymous")}
            result = replace(result, typical_media=json.loads(notes["media"].tobytes()), **plain)
        for key in keys:
            work.add_group(key)
        return result

    @classmethod
    def learn(
        cls, form_map: FormMap, data: Bunch, ids: list[str], work: Corrections, anonymous: bool
    ) -> tuple[Self, list[Clip], list[str]]:
        """Fit `form_map` to what `load_clips` gave; also return the clips and names in order."""
        # The order of the ids says nothing of the names, whereas an alphabetical one would.
        order, columns = np.argsort(ids), (ids, data.clips, data.names, labels_of(data))
        ids, clips, names, labels = ([column[i] for i in order] for column in columns)
        work = replace(copy.deepcopy(work), revision="")
        # A table's labels may have come from the folders too, as a project's do.
        folders = {part for clip in clips for part in clip.path.parts[-3:-1]}
        are_folders = data.table is None or not folders.isdisjoint(labels)
        given = key_labels(work, ids, labels, anonymous, are_folders)
        sure, previous = lessons(work, ids, given, form_map.n_groups)
        known = set(filter(None, sure + previous)) - {LOOSE}
        if len(known) > (form_map.n_groups or len(known)) and known != set(given) - {None}:
            raise InputError(
                f"The map has {len(known)} groups with your names, advice or moves, and "
                f"{spell('n_groups')} asks for {form_map.n_groups}. Leave it out, remove a group "
                f"in the app, or start afresh with {spell('resume')}."
            )
        form_map.fit(clips, sure, previous=previous)

        found, unused = form_map.groups_.tolist(), iter(work.new_keys(known))
        keys = [label if label in known else next(unused) for label in found]
        shown = _numbered(len(ids)) if anonymous else names
        result = cls(form_map, work, shown, ids, keys, anonymous, {})
        for key in keys:
            work.add_group(key)
        for id_, label, unlike in zip(ids, form_map.labels_, form_map.unlike_, strict=True):
            clip = work.clips[id_]
            clip.group = clip.mapped = result.key_of(label)
            clip.unlike = bool(unlike)
        return result, clips, names
