"""Each athlete's height, from whichever of their rows gives it."""

from collections import defaultdict

from .._base.caller import spell
from .._base.errors import InputError
from .cells import name_key, parse_height
from .rows import Listing

GROWTH = 0.1  # metres by which the heights of one athlete may differ


def read_heights(listing: Listing) -> None:
    """Set the rows' heights. Rows that name no athlete are of one, unless their heights differ."""
    header = listing.headers.get("height", "")
    hint = f"If {header!r} is not the athlete's, leave it out with "
    hint += f"{spell('columns', {'height': None})}."
    athletes = defaultdict(list)
    for row in listing.rows:
        athletes[name_key(row.cells.get("athlete", ""))].append(row)
        try:
            row.height = parse_height(text, header) if (text := row.cells.get("height")) else None
        except InputError as error:
            row.refuse(f"{error} {hint}")
    for athlete, own in athletes.items():
        given = [(row, row.height) for row in own if row.height]
        if not given or (not athlete and len({height for _, height in given}) > 1):
            continue
        first, height = given[0]
        for row in own:
            row.height = row.height or height
            if abs(row.height - height) > GROWTH:
                row.refuse(f"{first.place} gives this athlete another height. {hint}")
