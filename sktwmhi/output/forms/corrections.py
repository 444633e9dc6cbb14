"""What a teacher adds to a map: the corrections that its page saves, and a table of advice."""

import functools
import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import xxhash

from ..._base.errors import InputError
from ...datasets.cells import fold
from ...datasets.columns import squeeze
from ...datasets.tables import SURPLUS, read_table
from ...video import Clip

FORMAT = "sktwmhi-corrections-1"
MAX_BYTES = 10 * 2**20
_ADVICE_HEADERS = {
    "group": ("group", "groups", "groupname", "groupnumber", "label", "class", "form"),
    "instruction": ("instruction", "instructions", "advice"),
}


@dataclass
class Group:
    """A group as the teacher sees it."""

    key: str  #: its label in the map, which a new name doesn't change
    name: str
    advice: str = ""
    written: bool = False  #: the advice was typed on the page, so a table doesn't replace it


@dataclass
class Corrections:
    """A page as the teacher left it."""

    groups: list[Group] = field(default_factory=list)
    placed: dict[str, str | None] = field(default_factory=dict)  #: clip id to group key
    sure: set[str] = field(default_factory=set)  #: ids of the clips moved or confirmed
    mapped: dict[str, str] = field(default_factory=dict)  #: clip id to its group before any move


def clip_ids(clips: Sequence[Clip]) -> list[str]:
    """Return each clip's id. It comes from the content, so it hides and outlasts the name."""

    @functools.cache
    def digest(path: Path) -> str:
        content = xxhash.xxh3_128()
        for file in sorted(path.glob("[!.]*")) if path.is_dir() else [path]:
            if file.is_file():
                with file.open("rb") as stream:
                    hashlib.file_digest(stream, lambda: content)
        return content.hexdigest()

    uses = Counter(clip.path for clip in clips)
    seen: Counter[str] = Counter()
    ids = []
    for clip in clips:
        text = clip.identity() if clip.path is None else digest(clip.path)
        if uses[clip.path] > 1:
            text += repr((clip.event, clip.roi))
        seen[text] += 1
        ids.append(xxhash.xxh3_64_hexdigest(f"{text} {seen[text]}".encode()))
    return ids


def _typed(entry: Any, name: str, kind: Any) -> Any:
    if not isinstance(entry[name], kind):
        raise TypeError(name)
    if isinstance(entry[name], str):
        entry[name].encode()  # half a surrogate pair is valid JSON, and can't be written out
    return entry[name]


def read_corrections(path: str | PathLike[str]) -> Corrections:
    """Read the file that a map's page saved."""
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise ValueError("too large")
        saved = json.loads(Path(path).read_bytes())
        if saved["format"] != FORMAT:
            raise ValueError("another format")
        fields = (("key", str), ("name", str), ("advice", str), ("written", bool))
        groups = [Group(*(_typed(group, *f) for f in fields)) for group in saved["groups"]]
        placed = {_typed(c, "id", str): _typed(c, "group", str | None) for c in saved["clips"]}
        sure = {c["id"] for c in saved["clips"] if _typed(c, "sure", bool) and c["group"]}
        mapped = {c["id"]: _typed(c, "mapped", str) for c in saved["clips"]}
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise InputError(
            f"{path}: this is not a file that 'Save corrections' on a map's page wrote, or it is "
            "damaged. Save it again from the page."
        ) from error
    keys = [group.key for group in groups]
    if len(set(keys)) < len(keys):
        raise InputError(f"{path}: two groups have the key {Counter(keys).most_common()[0][0]!r}.")
    for key in set(placed.values()) - {*keys, None}:
        raise InputError(f"{path}: a clip is in the group {key!r}, which the file doesn't list.")
    # A clip that was moved and is no longer sure starts from where it was left.
    mapped = {id_: key for id_, key in mapped.items() if id_ in sure and key in keys}
    return Corrections(groups, placed, sure, mapped)


@dataclass
class Advice:
    """A table of group and instruction."""

    path: str
    rows: list[tuple[int, str, str]]  #: row number, group and instruction

    def give(self, groups: Sequence[Group]) -> list[str]:
        """Give each group its rows, and return a line for each row that fits no group."""
        lines: dict[str, list[str]] = {}
        unused = []
        for number, cell, instruction in self.rows:
            spellings = fold(cell), fold(f"group {cell}")
            named = [group for group in groups if fold(group.name) in spellings]
            # The table may date from before a group was renamed.
            found = [group for group in groups if fold(group.key) in spellings] or named
            if len({group.key for group in found + named}) > 1:
                raise InputError(
                    f"{self.path}, row {number}: {cell!r} is or was the name of more than one "
                    "group. Give the groups names of their own."
                )
            if found:
                lines.setdefault(found[0].key, []).append(instruction)
            else:
                unused.append(f"{self.path}, row {number}: there is no group {cell!r}.")
        if not lines:
            names = ", ".join(repr(group.name) for group in groups)
            raise InputError(f"{self.path}: no row names a group of the map. They are {names}.")
        for group in groups:
            if group.key in lines and not group.written:
                group.advice = "\n".join(lines[group.key])
        return unused


def read_advice(path: str | PathLike[str], encoding: str = "utf-8") -> Advice:
    """Read a table with the columns group and instruction. A group may have several rows."""
    # The reader finds the header row and the separator by the headers that it is told to expect.
    expected = {"file": "group", "athlete": "instruction", "recording": "advice"}
    table = read_table(path, columns=expected, encoding=encoding)
    columns = []
    for role, spellings in _ADVICE_HEADERS.items():
        found = [header for header in table.columns if squeeze(header) in spellings]
        if len(found) != 1:
            raise InputError(
                f"{path}: expected one column headed {role!r}, and the headers are "
                f"{', '.join(repr(header) for header in table.columns if header != SURPLUS)}."
            )
        columns.append(table[found[0]])
    if SURPLUS in table:
        raise InputError(
            f"{path}, row {table.index[table[SURPLUS] != ''][0]}: there are more cells than "
            "headers. Put quotation marks around an instruction that holds a comma."
        )
    return Advice(str(path), [row for row in zip(table.index, *columns, strict=True) if row[2]])
