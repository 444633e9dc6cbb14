"""Draw a synthetic tennis player who has a tell, save the clips as videos, and analyze them."""

import argparse
import shlex
import tempfile
from pathlib import Path

from ._options import add_jobs_option

N_CLIPS, SIZE = 60, 256
TELL_STEP, LIMB = 11, "free arm"
TABLE = "labels.csv"
# The drawing's grey levels become dark shorts, a blue court, skin and a white shirt.
COLOURS = {
    40: (30, 36, 70),
    85: (44, 92, 140),
    137: (92, 146, 184),
    185: (226, 174, 136),
    215: (216, 216, 212),
    255: (255, 255, 240),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("demo"),
        metavar="DIR",
        help="the folder for the clips and the results (default: demo)",
    )
    add_jobs_option(parser)


def run(arguments: argparse.Namespace) -> None:
    """Run the command."""
    import numpy as np

    from .._base.parallel import map_clips
    from ..datasets.loading import load_clips
    from ..datasets.swings import FPS, N_FRAMES, make_swings
    from ..output.folder import OutputFolder
    from ..output.report import Report, check_destination
    from ..tell.athletes import analyze
    from ..video import read_clip, write_video
    from .analyze import print_results

    out, n_jobs = arguments.out, arguments.jobs
    names = [f"clips/swing-{number:02}.mp4" for number in range(1, N_CLIPS + 1)]
    folder = OutputFolder(out, "demo")
    folder.check([TABLE, *names])
    check_destination(out)

    impact, lead = (N_FRAMES - 1) / FPS, (N_FRAMES - 1 - TELL_STEP) / FPS
    planted = (
        f"These {N_CLIPS} clips are synthetic: a drawn player hits cross or straight. The planted "
        f"tell is a small flick of the {LIMB}, {lead:.2f} s before the impact. The analysis is not "
        "told about it."
    )
    print(planted, end="\n\n", flush=True)
    swings = make_swings(N_CLIPS, tell=TELL_STEP, limb=LIMB, size=SIZE, noise=1, random_state=0)
    channels = np.transpose(list(COLOURS.values()))
    palette = np.array([np.interp(range(256), list(COLOURS), c) for c in channels], np.uint8).T

    def film(index: int) -> bytes:
        with tempfile.TemporaryDirectory() as scratch:
            frames = palette[read_clip(swings.clips[index]).frames]
            write_video(path := Path(scratch, "swing.mp4"), frames, FPS)
            return path.read_bytes()

    files = dict(zip(names, map_clips(film, range(N_CLIPS), n_jobs, "Saving clips"), strict=True))
    rows = [f"{name},{shot},{impact:.4f}" for name, shot in zip(names, swings.target, strict=True)]
    files[TABLE] = "\n".join(["file,label,event_seconds", *rows, ""]).encode()
    folder.write(files)

    analysis = analyze(load_clips(out / TABLE, before=impact, n_jobs=n_jobs), n_jobs=n_jobs)
    report = Report(analysis, "Demo: a synthetic tennis player", planted, n_jobs)
    report.save(out)
    print_results(report, out, shlex.quote(str(out / names[0])))
    print(f"For your own clips, write a table like {out / TABLE} and run: sktwmhi analyze TABLE")
