"""A teacher's work on a map: each group's name and advice, and each clip's group.

A clip is known by its content and a group by its key, so neither depends on a name or an order.
"""

import itertools
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import xxhash

from ..._base.errors import InputError
from ..._base.files import unused
from ...datasets.cells import fold
from ...video import Clip
from ...video.identity import content_digest
from ..edits import EditError, Records, typed

FORMAT = "sktwmhi-corrections-1"
MAX_BYTES = 10 * 2**20
NUMBERED = re.compile(r"group (\d{1,9})", re.IGNORECASE)
_GROUP = {"name": str, "advice": str, "written": bool, "style": int}
_CLIP = {"group": str | None, "sure": bool, "unlike": bool}
_FLAGS = "ignores_labels", "is_reshaped"


@dataclass
class Group:
    """A group as the teacher sees it."""

    key: str  #: what it is known by, which a new name doesn't change
    name: str
    advice: str = ""
    written: bool = False  #: the advice was typed on the page, so a table doesn't replace it
    style: int = 0  #: the number of its colour and symbol

    @property
    def is_named(self) -> bool:
        """Whether the teacher chose the name."""
        return fold(self.name) != fold(self.key)


@dataclass
class Member:
    """Where a clip belongs. Its groups are given by their keys."""

    group: str | None  #: None if its group was removed
    mapped: str  #: its group before any move
    sure: bool = False  #: it was moved, confirmed or labelled
    unlike: bool = False  #: it fits no group, and `group` is the nearest
    given: str | None = ""  #: its subfolder's or label's group, if any; None if that is not known
    row: str = ""  #: a digest of its video and its table's `row_id`, which outlast a moved event


def _plain_name(key: str) -> str:
    return key.capitalize() if NUMBERED.fullmatch(key) else key


@dataclass
class Corrections:
    """The groups, and by id each clip that was ever on the map, whether or not it still is."""

    groups: list[Group] = field(default_factory=list)
    clips: dict[str, Member] = field(default_factory=dict)
    revision: str = field(default="", compare=False)  #: of the map whose page they were made on
    ignores_labels: bool = False  #: the clips have labels or subfolders, and were grouped by form
    is_reshaped: bool = False  #: the teacher has added or removed a group

    def has_work(self, with_table: bool = True) -> bool:
        """Tell whether anything would be lost by starting afresh, perhaps a table's advice too."""
        if any(g.is_named or (g.advice and (g.written or with_table)) for g in self.groups):
            return True
        return self.is_reshaped or any(c.sure and c.group != c.given for c in self.clips.values())

    def known_keys(self) -> list[str]:
        """Return every key that is mentioned, those of removed groups too."""
        others = (key for clip in self.clips.values() for key in (clip.mapped, clip.given) if key)
        return list(dict.fromkeys([*(group.key for group in self.groups), *others]))

    def new_keys(self, taken: Iterable[str] = ()) -> Iterable[str]:
        """Yield numbered keys that no group has or had, as a key or as a name."""
        texts = *self.known_keys(), *taken, *(group.name for group in self.groups)
        last = max((int(found[1]) for found in map(NUMBERED.fullmatch, texts) if found), default=0)
        return (f"group {number}" for number in itertools.count(last + 1))

    def add_group(self, key: str) -> None:
        """Add a group, unless there is one with this key."""
        if all(group.key != key for group in self.groups):
            style = max((group.style for group in self.groups), default=-1) + 1
            self.groups.append(Group(key, _plain_name(key), style=style))
            self._part_names()

    def _part_names(self) -> None:
        taken: set[str] = set()
        for group in self.groups:
            wanted = group.name.strip() or _plain_name(group.key)
            group.name = unused(wanted, lambda name: fold(name) in taken)
            taken.add(fold(group.name))

    def rekey(self, keys: Mapping[Any, str]) -> None:
        """Give groups other keys. A name that was not chosen follows its key."""
        for group in self.groups:
            if group.key in keys:
                group.name = group.name if group.is_named else _plain_name(keys[group.key])
                group.key = keys[group.key]
        for clip in self.clips.values():
            clip.group = keys.get(clip.group, clip.group)
            clip.mapped = keys.get(clip.mapped, clip.mapped)
            clip.given = keys.get(clip.given, clip.given)
        self._part_names()

    def records(self) -> Records:
        """Return what a page edits."""
        groups = {f"group:{group.key}": asdict(group) for group in self.groups}
        return groups | {f"clip:{id_}": asdict(clip) for id_, clip in self.clips.items()}

    def edited(self, edits: Records) -> Self:
        """Return the corrections with a page's edits to their `records`."""
        groups = {group.key: replace(group) for group in self.groups}
        clips = {id_: replace(clip) for id_, clip in self.clips.items()}
        known = self.known_keys()  # so that a removal can be undone
        for name, fields in edits.items():
            kind, _, key = name.partition(":")
            if kind == "group" and fields.get("removed"):
                groups.pop(key, None)
            elif kind == "group" and (key in known or NUMBERED.fullmatch(key)):
                groups[key] = replace(groups.get(key, Group(key, "")), **typed(fields, _GROUP))
            elif kind == "clip" and key in clips:
                clips[key] = replace(clips[key], **typed(fields, _CLIP))
            else:
                raise EditError(f"That {kind} is no longer on the map, so its change is left out.")
        if not groups:
            raise EditError("The last group cannot be removed.")
        for id_, clip in clips.items():
            if clip.group not in groups:
                if clip.sure and f"clip:{id_}" not in edits:
                    raise EditError("A clip has been moved to that group meanwhile, so it stays.")
                clip.group, clip.sure = None, False
        result = replace(self, groups=list(groups.values()), clips=clips)
        result.is_reshaped |= groups.keys() != {group.key for group in self.groups}
        result._part_names()
        return result

    def to_json(self) -> str:
        """Return the text of a corrections file."""
        clips = [{"id": id_, **asdict(clip)} for id_, clip in self.clips.items()]
        groups = list(map(asdict, self.groups))
        saved = {"format": FORMAT, "revision": self.revision, "groups": groups, "clips": clips}
        return json.dumps(saved | {name: getattr(self, name) for name in _FLAGS}, indent=1)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Undo `to_json`. The first release's files lack the later fields."""
        saved = json.loads(text)
        if saved["format"] != FORMAT:
            raise ValueError("another format")
        groups = [
            Group(**typed({"style": style} | group, _GROUP | {"key": str}))
            for style, group in enumerate(saved["groups"])
        ]
        clips, kinds = {}, _CLIP | {"id": str, "mapped": str, "given": str | None, "row": str}
        for fields in (typed({"given": None} | clip, kinds) for clip in saved["clips"]):
            id_ = fields.pop("id")
            clips[id_] = clip = Member(**fields)
            clip.sure = clip.sure and bool(clip.group)
        result = cls(groups, clips, str(saved.get("revision", "")))
        vars(result).update({name: bool(saved.get(name)) for name in _FLAGS})
        result._part_names()
        return result


def clip_ids(
    clips: Sequence[Clip], row_ids: Sequence[str] = (), earlier: Corrections | None = None
) -> dict[str, str]:
    """Return each clip's id, in order, with its `Member.row`.

    An id comes from the content, so it hides and outlasts the name. A row that `earlier` work knows
    keeps the id that it had there.
    """
    uses = Counter(clip.path for clip in clips)
    seen: Counter[str] = Counter()
    ids, rows = [], []
    for clip, row in itertools.zip_longest(clips, row_ids):
        text = clip.identity() if clip.path is None else content_digest(clip.path)
        is_own = row and row_ids.count(row) == 1  # a row that was pasted twice names neither clip
        rows.append(xxhash.xxh3_64_hexdigest(f"{text} {row}".encode()) if is_own else "")
        if uses[clip.path] > 1:
            text += repr((clip.event, clip.roi))
        seen[text] += 1
        ids.append(xxhash.xxh3_64_hexdigest(f"{text} {seen[text]}".encode()))
    known = {clip.row: id_ for id_, clip in (earlier or Corrections()).clips.items() if clip.row}
    kept = {known[row] for row in rows if row in known}
    return {
        known.get(row) or (row or f"{id_}+" if id_ in kept else id_): row
        for id_, row in zip(ids, rows, strict=True)
    }


def read_corrections(path: str | PathLike[str]) -> Corrections:
    """Read a corrections file."""
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise ValueError("too large")
        found = Corrections.from_json(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise InputError(
            f"{path}: this is not a map's corrections file, or it is damaged."
        ) from error
    keys = [group.key for group in found.groups]
    if len(set(keys)) < len(keys):
        raise InputError(f"{path}: two groups have the key {Counter(keys).most_common()[0][0]!r}.")
    for key in {clip.group for clip in found.clips.values()} - {*keys, None}:
        raise InputError(f"{path}: a clip is in the group {key!r}, which the file doesn't list.")
    return found
