"""Each command's help and options. A command calls the workflow of its name with them."""

from functools import partial
from pathlib import Path
from typing import Any

from ..comparison.methods import QUICK, SLOW
from ..datasets.cells import EVENT_UNITS, parse_box, parse_follow, parse_seconds
from . import values

# Each option as `--help` shows it, and its help. One without a value is a switch. A command's own
# help comes first, under "".
_JOBS = {"--jobs N": "threads to use (default: all cores)"}
_PICTURE = {
    "--roi LEFT,TOP,WIDTH,HEIGHT": "the part of the picture to use, in pixels (default: around "
    "the motion)",
    "--fps FPS": "the rate at which a slow-motion export, or a joint file, was recorded",
}
_WINDOW = {
    "--before SECONDS": "real time from the window's start to the event, such as 0.5 or 40/120 "
    "(default: 1, or the whole clip if it has no event)",
    "--after SECONDS": "real time from the event to the window's end (default: 0)",
    "--event TIME": "the event in clips whose row gives none, as a player shows it: 1.5 or 0:01.5; "
    "or end, if they were cut at it",
    "--event-unit {seconds,frames,milliseconds,minutes}": "the unit of --event, and of a table's "
    "times whose header states none",
    "--align": "find the event in each loosely trimmed clip; those that have one are examples",
    **_PICTURE,
    "--mirror ATHLETE": "swap left and right for these athletes, or for every clip if none is "
    "named",
    "--follow WHO": "the athlete: left, right, near, far, or a point X,Y on them (default: the "
    "person who does the action)",
}
TABLES = {
    "--column NAME=HEADER": "the header of the file, label, athlete, recording, event, start, end, "
    "duration, crop, mirror, before, fps, follow or height column; NAME= leaves it out; may be "
    "repeated",
    "--ignore-column HEADER": "leave out a column, though it looks like times; may be repeated",
    "--video FILE": "the video of a table without a file column (default: the one of the table's "
    "name)",
    "--root DIR": "the folder of the table's files (default: the table's own)",
    "--sheet SHEET": "the workbook's sheet, where several list files",
    "--encoding ENCODING": "the encoding of a text table, such as cp932 (default: utf-8)",
}
_SKIP = {"--skip-bad": "go on without rows and files that cannot be used"}
_SETS = _WINDOW | _SKIP | _JOBS | TABLES
_CLIPS = {
    "CLIPS": "a folder of videos or joint files, or a table in CSV, TSV, xlsx or Sportscode XML",
    "--mirror-left-handers": "find the left-handed athletes from their bodies, and mirror them",
    **_SETS,
}
_BODY = {"--no-body": "use the moving pixels alone, and don't track the athlete's body"}

COMMANDS = {
    "app": {
        "": "Open the whole product in your browser: add videos, label them, and read the results.",
        "FOLDER": "the project's folder, which may hold videos already (default: sktwmhi-project)",
        "--port N": "where to listen on this computer (default: 8740, or the next that is free)",
        "--no-browser": "print the address, and open no browser",
    },
    "demo": {
        "": "Draw a synthetic tennis player who has a tell, save the clips as videos, and analyze "
        "them.",
        "--out DIR": "the folder for the clips and the results (default: demo)",
        **_JOBS,
    },
    "analyze": {
        "": "Find whether, when and where the motion gives the class away, and write a page and a "
        "model.",
        "--out DIR": "the folder for the page, the numbers and the model (default: results)",
        "--across-athletes": "test on athletes left out of training, and save one model (default: "
        "each athlete alone)",
        "--covariate COLUMN": "a column of the table that an opponent knows already, such as the "
        "count, and to which a tell must add; may be repeated",
        "--since RESULTS": "the folder of an earlier report, whose tell is tested on these clips",
        "--figures {svg,pdf}": "also save each figure in this format",
        "--reaction SECONDS": "the time that an opponent needs in order to react (default: 0.2)",
        "--permutations N": "how often the labels are shuffled to test for luck (default: 999)",
        "--seed SEED": "of the folds and the shuffles (default: 0)",
        **_BODY,
        **_CLIPS,
    },
    "predict": {
        "": "Label new clips with a saved model. Unless given, the window, --roi, --fps and "
        "--mirror are those of the model.",
        "MODEL": "a model file, or the folder that `analyze` wrote",
        "CLIP ...": "videos, or one folder or table of them",
        "--format {text,csv,json}": "(default: text)",
        "--no-mirror": "don't mirror, though the model's clips were",
        **_SETS,
    },
    "live": {
        "": "Answer each repetition as it ends, from a camera, a stream or a file.",
        "MODEL": "a model or a map, or the folder that `analyze` or `map` wrote",
        "SOURCE": "a camera's number, a stream's address, a video or a joint file (default: 0, the "
        "first camera)",
        "--format {text,json}": "json prints one object a line (default: text)",
        "--follow WHO": _WINDOW["--follow WHO"],
        "--roi LEFT,TOP,WIDTH,HEIGHT": "the part of the picture to use, in pixels (default: the "
        "model's)",
        "--fps FPS": _PICTURE["--fps FPS"],
    },
    "compare": {
        "": "Score several methods on the same folds of your clips, and test their differences.",
        "--out DIR": "where to write (default: comparison)",
        "--methods NAME,NAME": f"the default, also called quick, is {', '.join(QUICK)}; the slow "
        f"ones, which can take hours, are {', '.join(SLOW)}",
        "--across-athletes": "leave one athlete out, instead of scoring each alone",
        "--observer NAME=SCORE": "a person's accuracy to show beside the methods, as in "
        "Coach=14/20, or the app's viewers/answers.csv; may be repeated",
        "--folds N": "for each athlete (default: 5)",
        "--seed SEED": "of the folds (default: 0)",
        "--fresh": "neither use nor keep finished folds",
        "--alpha ALPHA": "of the heuristic k(t) (default: 12)",
        "--theta THETA": "of the heuristic k(t) (default: 3)",
        "--vgg-weights WEIGHTS": "a file, or random (default: ImageNet, downloaded once)",
        "--c3d-weights WEIGHTS": "a file of Sports-1M weights, or random",
        "--vivit-weights WEIGHTS": "a Hugging Face name, a folder, or random (default: "
        "google/vivit-b-16x2-kinetics400)",
        "--device DEVICE": "cpu, cuda or mps (default: a GPU if any)",
        **_CLIPS,
    },
    "split": {
        "": "Find the repetitions in a long recording, and write their table into a folder that "
        "the app opens.",
        "VIDEO ...": "recordings, or their folder",
        "--out DIR": "the folder for the table (default: repetitions)",
        "--labels LABEL ...": "labels for the app's number keys; more can be typed there",
        "--example TIME ...": "the times of a few events, as a player shows them, which teach the "
        "rest; among several videos, write VIDEO=TIME",
        "--before SECONDS": "real time from each window's start to its event, to note in the table",
        "--whole": "make each window the whole motion, as suits a squat or a gesture (default: it "
        "ends at the impact or the fastest moment)",
        **_PICTURE,
        "--follow WHO": _WINDOW["--follow WHO"],
        **_BODY,
        **_JOBS,
    },
    "map": {
        "": "Group a class's clips by form, and write a page to read and a folder that the app "
        "opens, to correct and advise the groups.",
        "--out DIR": "the folder for the page and the map (default: map)",
        "--groups N": "how many groups (default: chosen from the clips)",
        "--dimensions {2,3}": "of the map (default: 2)",
        "--advice TABLE": "a table of group and instruction",
        "--corrections FILE": "a corrections file (default: the work in the folder)",
        "--fresh": "forget the names, advice and moves of the map that is in the folder",
        "--anonymous": "write templates only: no footage or file names (default: as the map that "
        "is in the folder)",
        "--no-anonymous": "put footage and file names into a map that was anonymous",
        "--ignore-labels": "find groups afresh, where subfolders or a table's labels would set "
        "them",
        **_BODY,
        **_CLIPS,
    },
    "place": {
        "": "Show one pupil's new attempt on a saved map, with its group's advice.",
        "MAP": "a saved map, or the folder that `map` wrote",
        "CLIP": "the video of the attempt",
        "--out FILE": "the page (default: a new one beside the map)",
        "--group NAME": "compare with this group, not the nearest",
        "--model CLIP": "compare with this model performance",
        "--model-event TIME": "the event in the model (default: as --event)",
        **_WINDOW,
    },
    "track": {
        "": "Write the athlete's joints in each clip as a table, for your own statistics or in "
        "place of the videos.",
        "SOURCE ...": "videos or joint files, or one folder or table of them",
        "--out DIR": "the folder for the tables (default: tracks)",
        "--rate N": "about how many frames a second to track, in a video of any length (default: "
        "30, and down to 10 in windows longer than 5 s)",
        **{usage: text for usage, text in _WINDOW.items() if usage != "--align"},
        **_JOBS,
        **TABLES,
    },
}
DEFAULT_OUT = {
    "track": "tracks",
    "analyze": "results",
    "compare": "comparison",
    "split": "repetitions",
    "place": None,
}
EXCLUSIVE = {
    "split": [("--before", "--whole")],
    "map": [("--corrections", "--fresh"), ("--anonymous", "--no-anonymous")],
    "place": [("--group", "--model")],
}

_SECONDS = partial(parse_seconds, what="it")
# What argparse must know besides. Each `dest` is the library's name for the parameter.
DETAILS: dict[str, dict[str, Any]] = {
    **{flag: {"type": _SECONDS} for flag in ("--before", "--after", "--reaction")},
    **{flag: {"type": float} for flag in ("--fps", "--rate", "--alpha", "--theta")},
    # Left out, an optional word is not suppressed: argparse would read its marker as a path.
    "FOLDER": {"type": Path, "nargs": "?", "default": "sktwmhi-project"},
    "live SOURCE": {"nargs": "?", "default": "0"},
    "live --format": {"choices": ("text", "json")},
    "--port": {"type": partial(values.whole_number, 0, 65_535)},
    "--no-browser": {"dest": "browser", "action": "store_false"},
    "--roi": {"type": parse_box},
    "--follow": {"type": parse_follow},
    "--no-anonymous": {"dest": "anonymous", "action": "store_false"},
    "--no-body": {"dest": "body", "action": "store_false"},
    "--event-unit": {"choices": EVENT_UNITS},
    "--mirror": {"nargs": "*", "action": "extend"},
    "--jobs": {"dest": "n_jobs", "type": values.jobs, "default": -1},
    "--column": {"dest": "columns", "type": values.column, "action": "append"},
    "--ignore-column": {"dest": "ignore_columns", "action": "append"},
    "--covariate": {"dest": "covariates", "action": "append"},
    "--permutations": {"dest": "n_permutations", "type": partial(values.whole_number, 19, 99_999)},
    "--seed": {"dest": "random_state", "type": partial(values.whole_number, 0, 2**32 - 1)},
    "--figures": {"choices": ("svg", "pdf")},
    "--format": {"choices": ("text", "csv", "json")},
    "--methods": {"type": values.method_names, "action": "extend"},
    "--example": {"dest": "examples", "type": values.examples, "nargs": "+", "action": "extend"},
    "--observer": {"dest": "observers", "type": values.observer, "action": "append"},
    "--folds": {"dest": "cv", "type": int},
    "--fresh": {"dest": "resume", "action": "store_false"},
    "--groups": {"dest": "n_groups", "type": int},
    "--dimensions": {"dest": "n_components", "type": int, "choices": (2, 3)},
    **{name: {"type": Path} for name in ("MODEL", "MAP", "--out", "--corrections")},
}
