"""Reading an earlier report's numbers and models, to test its tells on new clips."""

import json
from os import PathLike
from pathlib import Path

from ..._base.errors import InputError
from ...tell.since import Earlier
from ..model_file import load_model
from .report import RESULTS


def results_file(path: str | PathLike[str]) -> Path:
    """Return the ``results.json`` of a report, given its folder or any of its files."""
    path = Path(path)
    return path if path.suffix == ".json" else (path.parent if path.is_file() else path) / RESULTS


def read_earlier(path: str | PathLike[str]) -> dict[str | None, Earlier]:
    """Return each scored athlete's results and model. Clips without an athlete are under None."""
    file = results_file(path)
    try:
        whole = json.loads(file.read_bytes())
        scored = [part for part in whole.get("athletes", [whole]) if part["accuracy"] is not None]
        if any("response" not in part for part in scored):
            raise InputError(
                f"{file}: an earlier release wrote this, and didn't measure the tell's size. "
                "Analyze those clips again."
            )
        # Only the name is taken, so that the file can't point outside its folder.
        return {
            p["athlete"]: Earlier(p, load_model(file.parent / Path(p["model"]).name))
            for p in scored
        }
    except OSError as error:
        raise InputError(
            f"{file}: {error.strerror}. Give the folder of the earlier report."
        ) from error
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{file}: these are not the results of an analysis.") from error
