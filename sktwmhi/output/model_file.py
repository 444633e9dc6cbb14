"""Model files: a zip of JSON and arrays, which can be opened without running any of it."""

import inspect
import io
import json
import math
import zipfile
import zlib
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from .. import __version__
from .._base.errors import InputError
from .._base.files import atomic_path, is_folder
from ..observation import ClipEstimator
from .model_schema import FORMAT_VERSION, SCHEMA, build, class_named, from_version_1

FORMAT = "sktwmhi-model"
MANIFEST = "model.json"
MAX_BYTES = 2**30
MAX_MANIFEST_BYTES = 2**24
MODELS = ("MotionClassifier", "MotionRegressor", "AutoImportanceSearch", "FormMap", "Pipeline")
_MODELS = f"a {', '.join(MODELS[:-1])} or {MODELS[-1]} that predicts from clips"

_ARRAY_KINDS = "biufU"
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    RuntimeError,  # a password, an unknown compression, or nesting without end
    MemoryError,  # an array whose header promises more than it holds
    OSError,  # an offset that points outside the file
)


def _is_listed(value: object) -> bool:
    name = type(value).__name__
    return name in SCHEMA and type(value) is class_named(name)


def first_step(model: Any) -> Any:
    """Return the estimator that takes a model's clips: itself, or the first of its pipeline."""
    return first_step(model.steps[0][1]) if isinstance(model, Pipeline) else model


def _is_model(value: Any) -> bool:
    is_listed = type(value).__name__ in MODELS and _is_listed(value)
    return is_listed and isinstance(first_step(value), ClipEstimator) and hasattr(value, "predict")


def _params(value: Any) -> dict[str, Any]:
    """Return the parameters to store. Scikit-learn renames its own, so defaults are left out."""
    params = value.get_params(deep=False) if isinstance(value, BaseEstimator) else {}
    if not type(value).__module__.startswith("sklearn."):
        return params
    defaults = inspect.signature(type(value)).parameters
    return {key: v for key, v in params.items() if repr(v) != repr(defaults[key].default)}


def _encode(value: Any, where: str, members: dict[str, bytes]) -> Any:
    """Return a value as JSON, and add its arrays to `members`."""
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in _ARRAY_KINDS:
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        name = f"arrays/{len(members)}.npy"
        members[name] = buffer.getvalue()
        return {"type": "array" if isinstance(value, np.ndarray) else "scalar", "file": name}
    if isinstance(value, float) and not math.isfinite(value):
        return {"type": "float", "text": repr(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, PathLike):
        return str(value)
    if isinstance(value, list):
        return [_encode(item, where, members) for item in value]
    if isinstance(value, tuple):
        return {"type": "tuple", "items": _encode(list(value), where, members)}
    if isinstance(value, dict):
        pairs = [list(pair) for pair in value.items()]
        return {"type": "dict", "items": _encode(pairs, where, members)}
    if isinstance(value, np.ndarray) and value.dtype == object and value.ndim == 1:
        return {"type": "objects", "items": _encode(list(value), where, members)}  # pandas's labels
    if _is_listed(value):
        attributes = SCHEMA[type(value).__name__].attributes.items()
        state = {key: getattr(value, name) for key, name in attributes if hasattr(value, name)}
        return {
            "type": "estimator",
            "class": type(value).__name__,
            "params": {k: _encode(v, f"{where}.{k}", members) for k, v in _params(value).items()},
            "fitted": {k: _encode(v, f"{where}.{k}", members) for k, v in state.items()},
        }
    raise InputError(
        f"{where} holds a {type(value).__name__}, which a model file cannot store. It stores "
        "numbers, text, arrays, most of sktwmhi's estimators, LogisticRegression and Ridge. Reset "
        "a parameter that only fit uses, or save the model with joblib.dump."
    )


def _decode(value: Any, members: dict[str, bytes], version: int) -> Any:
    """Undo `_encode`. Each array is used once, so the result is no larger than the file says."""
    decode = partial(_decode, members=members, version=version)
    if isinstance(value, list):
        return list(map(decode, value))
    if not isinstance(value, dict):
        return value
    match value["type"]:
        case "array" | "scalar":
            stream = io.BytesIO(members.pop(value["file"]))
            array = np.lib.format.read_array(stream, allow_pickle=False)
            if array.dtype.kind not in _ARRAY_KINDS:
                raise ValueError(f"an array has the type {array.dtype}")
            return array if value["type"] == "array" else array[()]
        case "float":
            return float(value["text"])
        case "tuple":
            return tuple(decode(value["items"]))
        case "dict":
            return dict(decode(value["items"]))
        case "objects":
            return np.fromiter(decode(value["items"]), dtype=object)
        case "estimator":
            if (name := value["class"]) not in SCHEMA:
                raise InputError(f"it names {name!r}, which is not allowed in a model file.")
            params, fitted = (
                {key: decode(item) for key, item in value[part].items()}
                for part in ("params", "fitted")
            )
            if unknown := params.keys() - inspect.signature(class_named(name)).parameters.keys():
                raise InputError(
                    f"it sets {min(unknown)!r}, which {name} lacks in sktwmhi {__version__}. "
                    "Upgrade sktwmhi."
                )
            state = from_version_1(name, params, fitted) if version == 1 else fitted
            return build(name, params, state)
    raise ValueError(f"a value has the unknown type {value['type']!r}")


def _check_size(total: int, manifest: int) -> None:
    if total > MAX_BYTES or manifest > MAX_MANIFEST_BYTES:
        raise InputError(
            f"a model may hold at most {MAX_BYTES >> 20} MB, with {MAX_MANIFEST_BYTES >> 20} MB "
            "of JSON, and this one is larger."
        )


def save_model(estimator: BaseEstimator, path: str | PathLike[str]) -> None:
    """Write a fitted model, with its window, crop and mask settings.

    The write is atomic: `path` holds either what it held before or the whole model.

    Parameters
    ----------
    estimator : MotionClassifier, MotionRegressor, AutoImportanceSearch, FormMap or Pipeline
        The fitted model. A pipeline takes clips, and ends in a :class:`VGGClassifier`, a
        ``LogisticRegression``, a ``Ridge`` or a ``RidgeCV``. Of a ``GridSearchCV`` or the like,
        the ``best_estimator_`` is written.
    path : path
        The file to write.

    Raises
    ------
    InputError
        For any other estimator, or a parameter that the format cannot store.
    sklearn.exceptions.NotFittedError
        If the model is not fitted.

    Examples
    --------
    >>> from sktwmhi import MotionClassifier, load_model, make_swings, save_model
    >>> data = make_swings(n_clips=4, random_state=0)
    >>> save_model(MotionClassifier().fit(data.clips, data.target), "swings.sktwmhi")
    >>> load_model("swings.sktwmhi")
    MotionClassifier()
    """
    if not _is_listed(estimator):  # such as a grid search
        estimator = getattr(estimator, "best_estimator_", estimator)
    name = type(estimator).__name__
    if not _is_model(estimator):
        raise InputError(
            f"save_model takes {_MODELS}, got {name}. Save other estimators "
            "with joblib.dump, and load those files only from people whom you trust."
        )
    if Path(path).is_dir():
        raise InputError(f"{path}: this is a folder. Name a file, such as model.sktwmhi in it.")
    unfitted = "This %(name)s is not fitted. Call fit before save_model."
    check_is_fitted(first_step(estimator), "window_", msg=unfitted)
    check_is_fitted(estimator, msg=unfitted)
    members: dict[str, bytes] = {}
    manifest = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "written_by": f"sktwmhi {__version__}",
        "model": _encode(estimator, name, members),
    }
    members = {MANIFEST: json.dumps(manifest, indent=1, allow_nan=False).encode(), **members}
    _check_size(sum(map(len, members.values())), len(members[MANIFEST]))
    with atomic_path(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for member, content in members.items():
            # A ZipInfo has a fixed date, so the same model always gives the same bytes.
            archive.writestr(zipfile.ZipInfo(member), content, zipfile.ZIP_DEFLATED)


def load_model(path: str | PathLike[str]) -> Any:
    """Read a model that :func:`save_model` wrote, in this release or an earlier one.

    Nothing in the file is run, and it can name only a fixed list of classes.

    Parameters
    ----------
    path : path
        The model file, or a folder that holds exactly one.

    Returns
    -------
    estimator
        The fitted model.

    Raises
    ------
    InputError
        If the file is missing, damaged, too large, of a newer format, or not a model file.

    Examples
    --------
    >>> from sktwmhi import MotionClassifier, load_model, make_swings, save_model
    >>> data = make_swings(n_clips=4, random_state=0)
    >>> save_model(MotionClassifier().fit(data.clips, data.target), "swings.sktwmhi")
    >>> load_model("swings.sktwmhi").predict(data.clips).shape
    (4,)
    """
    path = Path(path)
    if is_folder(path):
        found = sorted(path.glob("*.sktwmhi"))
        if len(found) != 1:
            held = ", ".join(file.name for file in found) or "none"
            raise InputError(f"{path}: name one model file. This folder holds {held}.")
        path = found[0]
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    try:
        with file:
            return _read(file)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except NotFittedError as error:
        raise InputError(f"{path}: the model in it is not fitted.") from error
    except _DAMAGE as error:
        raise InputError(f"{path}: the model file is damaged. Copy or save it again.") from error


def _read(file: io.BufferedReader) -> BaseEstimator:
    foreign = InputError("this is not a sktwmhi model file.")
    if file.read(2) != b"PK":
        raise foreign
    with zipfile.ZipFile(file) as archive:
        if MANIFEST not in archive.namelist():
            raise foreign
        entries = archive.infolist()
        _check_size(sum(entry.file_size for entry in entries), archive.getinfo(MANIFEST).file_size)
        manifest = json.loads(_unpack(archive, archive.getinfo(MANIFEST)))
        if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
            raise foreign
        if manifest["version"] > FORMAT_VERSION:
            raise InputError(
                f"its format version is {manifest['version']}, and sktwmhi {__version__} reads "
                f"up to {FORMAT_VERSION}. Upgrade sktwmhi."
            )
        members = {entry.filename: _unpack(archive, entry) for entry in entries}
    model = _decode(manifest["model"], members, manifest["version"])
    if not _is_model(model):
        raise InputError(f"it holds a {type(model).__name__}, not {_MODELS}.")
    check_is_fitted(first_step(model), "window_")
    check_is_fitted(model)
    return model


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    # Only for these two, and only when asked for a size, does zipfile unpack no more than that.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{entry.filename} has an unknown compression")
    with archive.open(entry) as member:
        return member.read(entry.file_size + 1)
