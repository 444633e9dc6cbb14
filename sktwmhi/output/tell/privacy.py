"""Messages without the folders of the machine that they were written on."""

import re
from collections.abc import Iterable
from pathlib import Path

_ROOT = r"(?:[A-Za-z]:)?[/\\]"
# A path that starts at a drive or at the root, up to its last separator. It may hold spaces where
# its end is plain: in quotes, or as the subject of a message, before a colon.
_FOLDERS = (
    re.compile(rf"""(?<!\w)(['"]){_ROOT}(?:(?!\1).)*[/\\]"""),
    re.compile(rf"(^ *|: ){_ROOT}[^:\n]*[/\\](?=[^:\n]*: )", re.MULTILINE),
    re.compile(rf"(?<![\w.:/\\)-])(){_ROOT}(?:[^\s/\\]+[/\\])+"),
)


def without_folders(text: str, folders: Iterable[Path]) -> str:
    """Return a text in which paths start below the `folders`, or else at the file's own name."""
    for folder in sorted({str(folder) for folder in folders if folder.name}, key=len, reverse=True):
        text = re.sub(rf"(?<![\w./\\]){re.escape(folder)}[/\\]", "", text)
    for pattern in _FOLDERS:
        text = pattern.sub(r"\1", text)
    return text
