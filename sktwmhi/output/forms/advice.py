"""A table of advice for a map's groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

from ..._base.errors import InputError
from ...datasets.cells import fold
from ...datasets.columns import squeeze
from ...datasets.tables import SURPLUS, read_table
from .corrections import Group

_ADVICE_HEADERS = {
    "group": ("group", "groups", "groupname", "groupnumber", "label", "class", "form"),
    "instruction": ("instruction", "instructions", "advice"),
}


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
