"""Finished folds on disk, each under a key of everything that decided its result."""

import contextlib
import inspect
import io
import json
import marshal
import os
import pickle
import site
import sys
import sysconfig
import types
from collections.abc import Sequence
from importlib.metadata import distributions, version
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from .._base.cache import code_version
from .._base.errors import ClipError
from .._base.files import write_text
from ..video import Clip
from .design import Fold
from .methods import network_of
from .trial import Outcome

_NETWORK_CODE = ("nets", "comparison/trial.py")
_ALL_CODE = (
    *_NETWORK_CODE,
    *("_base", "video", "motion", "events", "importance.py", "templates", "features"),
    *("validation", "classifier", "search.py"),
)
_LIBRARIES = ("scikit-learn", "scikit-image", "scipy", "torch", "torchvision", "skorch")
_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())


class _Fingerprinter(pickle.Pickler):
    """Writes an estimator's state, with the version of all the code and files that it names."""

    def __init__(self, stream: io.BytesIO, trust_own_code: bool) -> None:
        super().__init__(stream)
        self.fast = True  # equal values then give equal bytes, whether or not they are one object
        self.trust_own_code = trust_own_code

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, str | os.PathLike) and value and os.path.exists(value):  # noqa: PTH110
            return Clip(value).identity().encode()
        if not isinstance(value, type | types.FunctionType):
            return None
        name = f"{value.__module__}.{value.__qualname__}"
        module, package = (sys.modules[m] for m in (value.__module__, name.partition(".")[0]))
        file = getattr(module, "__file__", None)
        if package.__name__ == "sktwmhi" or package.__name__ in sys.stdlib_module_names:
            code = ""
        elif file and file.startswith(_INSTALLED):
            code = f"{getattr(package, '__version__', '')} {Path(file).stat().st_mtime_ns}"
        elif self.trust_own_code:
            members = vars(value).values() if isinstance(value, type) else [value]
            bodies = [member.__code__ for member in members if inspect.isfunction(member)]
            code = f"{inspect.getsource(module)} {marshal.dumps(bodies, 2)!r}"
        else:
            raise pickle.PicklingError(f"What {name} depends on is unknown.")
        captured = []
        if isinstance(value, types.FunctionType) and "<" in name:  # a lambda or an inner function
            captured = [value.__defaults__, *(c.cell_contents for c in value.__closure__ or ())]
        return [f"{name} {code}".encode(), captured]


class FoldStore:
    """The finished folds of one method on one set of clips. Without a folder it keeps nothing."""

    def __init__(
        self,
        folder: str | os.PathLike[str] | None,
        estimator: Any,
        clips: Sequence[Clip],
        y: np.ndarray,
        trust_own_code: bool,
    ) -> None:
        self.folder, self.y, self.clips = None if folder is None else Path(folder), y, clips
        if folder is None:
            return
        self.identities = np.array([clip.identity() for clip in clips])
        try:
            _Fingerprinter(state := io.BytesIO(), trust_own_code).dump(estimator)
        except (pickle.PicklingError, OSError, TypeError, ValueError, KeyError, RecursionError):
            self.folder = None  # a result that can't be proved fresh is worked out again
            return
        code: tuple[str, ...] = _ALL_CODE
        self.contents = self.identities
        libraries = [version(name) for name in _LIBRARIES]
        if network_of(estimator) is estimator and hasattr(estimator, "frames"):
            # The pixels that such a network sees stand for all the code that produced them, so
            # its hours of training outlive a change elsewhere in the library.
            frames = [estimator.frames([clip]).data for clip in clips]
            code, self.contents = _NETWORK_CODE, np.array([*map(xxhash.xxh3_128_hexdigest, frames)])
            libraries += [package.version for package in distributions(name="transformers")]
        self.method = (xxhash.xxh3_128_hexdigest(state.getvalue()), code_version(code), libraries)

    def _path(self, folder: Path, fold: Fold) -> Path:
        sides = [(self.contents[s].tolist(), self.y[s].tolist()) for s in (fold.train, fold.test)]
        groups = None if fold.groups is None else fold.groups.tolist()
        key = xxhash.xxh3_128_hexdigest(ascii((self.method, sides, groups)).encode())
        return folder / f"{key}.json"

    def load(self, fold: Fold) -> Outcome | None:
        """Return the fold's outcome, if it was finished under exactly these conditions."""
        if self.folder is not None:
            with contextlib.suppress(FileNotFoundError, ValueError):  # absent, or cut short
                return json.loads(self._path(self.folder, fold).read_bytes())
        return None

    def save(self, fold: Fold, outcome: Outcome) -> None:
        """Keep the fold's outcome."""
        if self.folder is None:
            return
        for index in (*fold.train, *fold.test):
            clip = self.clips[index]
            if clip.path and clip.identity() != self.identities[index]:
                raise ClipError(f"{clip.name}: it changed during the comparison. Run it again.")
        write_text(self._path(self.folder, fold), json.dumps(outcome))
