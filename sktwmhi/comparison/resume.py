"""Finished folds on disk, each under a key of everything that decided its result."""

import io
import json
import os
import pickle
import site
import sys
import sysconfig
import types
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from .._base.cache import code_version
from .._base.errors import ClipError
from .._base.files import write_text
from ..video.clip import Clip
from ..video.identity import content_digest
from .design import Fold
from .trial import Outcome

_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())


def _fingerprint(estimator: Any, trust_own_code: bool) -> str:
    """Return a digest of an estimator, the files that it names and the user's code in it."""
    stream, own_code = io.BytesIO(), set()

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: Any) -> bytes | None:
            if isinstance(value, type | types.FunctionType):
                module = sys.modules[value.__module__]
                file = getattr(module, "__file__", "") or ""
                if module.__name__ == "__main__" or (file and not file.startswith(_INSTALLED)):
                    own_code.add(Path(file))  # a notebook has no file, and fails to be read
            is_file = isinstance(value, str | os.PathLike) and value and os.path.exists(value)  # noqa: PTH110
            return content_digest(Path(value)).encode() if is_file else None

    pickler = Pickler(stream)
    pickler.fast = True  # equal values then give equal bytes, whether or not they are one object
    pickler.dump(estimator)
    for file in sorted(own_code - {*Path(__file__).parents[1].rglob("*.py")}):
        if not trust_own_code:
            raise pickle.PicklingError(f"What {file} depends on is unknown.")
        stream.write(file.read_bytes())
    return xxhash.xxh3_128_hexdigest(stream.getvalue())


class FoldStore:
    """The finished folds of methods on one set of clips. Without a folder it keeps nothing."""

    def __init__(
        self,
        folder: str | os.PathLike[str] | None,
        estimators: dict[str, Any],
        clips: Sequence[Clip],
        y: np.ndarray,
        trust_own_code: bool,
    ) -> None:
        self.folder, self.clips, self.y = Path(folder or ""), clips, y
        self.methods: dict[str, str] = {}
        if folder is not None:
            self.identities = np.array([clip.identity() for clip in clips])
            found = distributions(path=list(_INSTALLED))  # imports can add to the default path
            libraries = sorted((str(one.name), one.version) for one in found)
            code = xxhash.xxh3_128_hexdigest(ascii((code_version(("",)), libraries)).encode())
            for name, estimator in estimators.items():
                # A result that can't be proved fresh, such as a lambda's, is worked out again.
                with suppress(Exception):
                    self.methods[name] = code + _fingerprint(estimator, trust_own_code)

    def _path(self, name: str, fold: Fold) -> Path:
        sides = [(self.identities[s].tolist(), self.y[s].tolist()) for s in (fold.train, fold.test)]
        key = self.methods[name], sides, None if fold.groups is None else fold.groups.tolist()
        return self.folder / f"{xxhash.xxh3_128_hexdigest(ascii(key).encode())}.json"

    def load(self, name: str, fold: Fold) -> Outcome | None:
        """Return a method's outcome, if the fold was finished under exactly these conditions."""
        if name in self.methods:
            with suppress(OSError, ValueError):  # absent, unreadable, or cut short
                return json.loads(self._path(name, fold).read_bytes())
        return None

    def save(self, name: str, fold: Fold, outcome: Outcome) -> None:
        """Keep a method's outcome, or warn that no more can be kept: they only save time."""
        if name in self.methods:
            for index in (*fold.train, *fold.test):
                clip = self.clips[index]
                if clip.path and clip.identity() != self.identities[index]:
                    raise ClipError(f"{clip.name}: it changed during the comparison. Run it again.")
            try:
                write_text(self._path(name, fold), json.dumps(outcome))
            except OSError as error:
                self.methods.clear()
                warnings.warn(
                    f"Finished folds can't be kept in {self.folder} ({error.strerror}), so another "
                    "run will work them out again.",
                    stacklevel=1,
                )
