import numpy as np
import pytest
from films import arm, encode, strokes

from sktwmhi.cli import main
from sktwmhi.datasets.tables import read_table

TIMES = np.array([1.2, 3.4, 6.0])


@pytest.fixture
def videos(tmp_path):
    days = ("monday", TIMES), ("a=b", TIMES + 0.3)
    return [encode(tmp_path / f"{day}.mp4", arm(strokes(times, 8))) for day, times in days]


def split(videos, *options):
    out = videos[0].parent / "out"
    try:
        code = main(["split", *map(str, videos), "--out", str(out), "--no-body", *options])
    except SystemExit as exit_:
        code = exit_.code
    return code or read_table(out / "repetitions.csv").event_seconds.astype(float).tolist()


@pytest.mark.parametrize("words", ["1.9 0:04.1", "1.9,4.1", "1.9 --example 4.1 --fps 60"])
def test_examples_are_a_players_times(videos, words):
    events = split(videos[:1], "--example", *words.split())
    assert events[:2] == [1.9, 4.1] and events[2:] == pytest.approx([6.7], abs=0.04)


def test_examples_in_one_video_teach_the_others(videos):
    events = split(videos, "--example", "a=b.mp4=2.2", f"{videos[1]}=4.4")
    assert sorted(events) == pytest.approx(np.sort([*TIMES + 0.7, *TIMES + 1]), abs=0.04)


@pytest.mark.parametrize(
    ("example", "message"),
    [
        ("1.9", "--example must name one of the videos, as in monday.mp4=1.9."),
        ("friday.mp4=1", "not 'friday.mp4'"),
        ("monday=1:00", "monday.mp4 ends at 8.00 s, before the example at 60 s."),
        ("soon", "write times such as 62.5"),
        ("monday=,", "write times such as 62.5"),
    ],
)
def test_a_bad_example_is_explained_and_nothing_is_written(videos, capsys, example, message):
    assert split(videos, "--example", example) in (1, 2)
    assert message in capsys.readouterr().err and not (videos[0].parent / "out").exists()


def test_a_video_that_cannot_be_used_is_named_and_the_others_are_split(videos, capsys):
    videos[1].write_bytes(b"no video")
    assert split(videos) == pytest.approx(TIMES, abs=0.02)
    assert f"Left out: {videos[1]}" in capsys.readouterr().out
