"""From a saved map and one new attempt to its group, its advice and a page."""

from pathlib import Path
from typing import NamedTuple, Unpack

from .._base.caller import caller, spell
from .._base.errors import InputError
from .._base.files import OutputFolder
from ..datasets.folders import is_video
from ..observation.use import NOT_ASKED
from ..output.forms.class_map import ClassMap
from ..output.forms.corrections import clip_ids
from ..output.forms.pages import Attempt, place_page
from ..video import Clip
from .loading import AnyPath, ClipOptions, Sources, load_usable_clips


class Placed(NamedTuple):
    """An attempt, and its page."""

    attempt: Attempt
    page: Path


def place(
    map: Path,
    clip: Sources,
    out: Path | None = None,
    *,
    group: str | None = None,
    model: AnyPath | None = None,
    model_event: float | str | None = None,
    **options: Unpack[ClipOptions],
) -> Placed:
    """Place a video, in the map's window, and compare it with a group or a model performance."""
    if out and out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out}: {spell('out')} names the page, so it must end in .html.")
    if is_video(map):
        raise InputError(f"{map}: this is a video, not a map. The map comes first.")
    beside = map if map.is_dir() else map.parent
    class_map = ClassMap.load(map).with_latest_advice(beside)
    against, window = class_map.label_named(group) if group else None, class_map.form_map.window_

    def load(path: Sources, options: ClipOptions) -> tuple[Clip, str]:
        body = class_map.form_map.body_
        data = load_usable_clips(path, lambda clip: clip, window=window, body=body, **options)
        if len(data.clips) > 1:
            raise InputError(f"{path}: it holds {len(data.clips)} clips. Give one video.")
        return data.results[0], data.names[0]

    own, name = load(clip, options)
    if model:
        event = options.get("event") if model_event is None else model_event
        against = load(model, options | {"event": event, "mirror": False})[0]
    stem = "" if class_map.anonymous else f"{Path(name).stem[:60]}-"
    out = out or beside / f"attempt-{stem}{min(clip_ids([own]))[:6]}.html"
    with OutputFolder(out.parent, "place", [out.name], keep_others=True).writing() as stage:
        attempt, page = place_page(class_map, own, name, against)
        (stage / out.name).write_text(page, "utf-8")
    for caution in class_map.cautions:
        caller().note(caution if caution == NOT_ASKED else f"Warning about this map: {caution}")
    return Placed(attempt, out)
