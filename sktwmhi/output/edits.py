"""What the pages edit: records of fields, by id. ``app/assets/store.js`` is the other side."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import xxhash

from .._base.errors import InputError
from ..datasets.cells import is_error

Records = dict[str, dict[str, Any]]
_GONE = {"removed": True}


class EditError(InputError):
    """An edit can never be made, so there is no use in sending it again."""


def digest(*values: object) -> str:
    """Return a short text that changes when the values do, for ids and versions."""
    return xxhash.xxh3_64_hexdigest(ascii(values).encode())


def check_cell(text: str) -> None:
    """Refuse a label or a name whose row could not be read again."""
    if is_error(text.strip()):
        raise EditError(f"In a table, {text!r} would pass for a spreadsheet's error. Drop the #.")


def typed(fields: Mapping[str, Any], kinds: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields that `kinds` names, and refuse one that is of another type."""
    known = {name: fields[name] for name in kinds if name in fields}
    for name, value in known.items():
        # Half a surrogate pair is valid JSON, and can't be written out.
        is_broken = isinstance(value, str) and value.encode(errors="replace").decode() != value
        if is_broken or not isinstance(value, kinds[name]):
            raise EditError(f"{name} cannot be {value!a:.60}.")
    return known


class Undoing(NamedTuple):
    """How to take back a step: by record, the fields as they were, and as the step left them."""

    before: Records
    after: Records

    def adding(self, edits: Records, old: Records, new: Records) -> "Undoing":
        """Return this with one more of the step's edits, given the records on either side of it."""
        before, after = dict(self.before), dict(self.after)
        for id_, fields in edits.items():
            was, now = old.get(id_) or fields.get("seen") or _GONE, new.get(id_, _GONE)
            if was is _GONE or now is _GONE:
                before[id_], after[id_] = before.get(id_, was), now
            else:
                edited = now if "seen" in fields else fields  # a row is put back as it was seen
                names = [name for name in edited if name in was and was[name] != now.get(name)]
                before[id_] = {name: was[name] for name in names} | before.get(id_, {})
                after[id_] = after.get(id_, {}) | {name: now[name] for name in names}
        return Undoing(before, after)

    def edits(self, records: Records) -> Records:
        """Return the edits that take it back, for the records that nobody has changed since."""
        return {
            id_: self.before[id_]
            for id_, fields in self.after.items()
            if all(records.get(id_, _GONE).get(name) == value for name, value in fields.items())
        }
