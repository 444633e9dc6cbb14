"""Messages without the folders of the machine that they were written on."""

import re
from collections.abc import Iterable
from pathlib import Path

# A path that starts at a drive or at the root, up to its last separator.
_FOLDERS = re.compile(r"(?<![\w.:/\\)-])(?:[A-Za-z]:)?[/\\](?:[^\s/\\]+[/\\])+")


def without_folders(text: str, folders: Iterable[Path]) -> str:
    """Return a text in which paths start below the `folders`, or else at the file's own name."""
    for folder in sorted({str(folder) for folder in folders if folder.name}, key=len, reverse=True):
        text = re.sub(rf"(?<![\w./\\]){re.escape(folder)}[/\\]", "", text)
    return _FOLDERS.sub("", text)
