import numpy as np
import pytest

from sktwmhi.datasets.columns import match_columns
from sktwmhi.datasets.outcomes import is_measured
from sktwmhi.datasets.rows import Row, read_measurements

SPEEDS = [92, 95, 101, 95, 88, 104]


@pytest.mark.parametrize(
    "values",
    [
        [0.5, 1.25],
        SPEEDS,
        [f"{speed},5" for speed in SPEEDS],
        [f"{speed} km/h" for speed in SPEEDS],
        [speed - 95 for speed in SPEEDS],
        np.random.default_rng(0).normal(95, 5, 150).round(),
    ],
)
def test_measurements(values):
    assert is_measured(values)


@pytest.mark.parametrize(
    "values",
    [
        np.arange(1, 28),
        np.arange(1, 28).repeat(8).astype(str),
        np.arange(101, 128).repeat(2),
        [7, 10, 23],
        [0.0, 1.0, 1.0],
        ["3.5", "4.0", "4.5"] * 5,
        ["007", "012", "020", "033", "041"],
        [True, False],
        [*map(str, SPEEDS), "fault"],
    ],
)
def test_classes(values):
    assert not is_measured(values)


@pytest.mark.parametrize(
    ("cell", "fault"), [("9o5", "must be a number"), ("1,200", "separator of thousands")]
)
def test_a_slip_among_measurements_is_refused_and_makes_no_classes(cell, fault):
    rows = [Row(None, {"label": str(text)}) for text in (*SPEEDS, cell)]
    read_measurements(rows, "outcome", strict=False)
    assert not any(row.fault for row in rows)
    read_measurements(rows, "outcome", strict=True)
    assert [row.measurement for row in rows if not row.fault] == SPEEDS
    assert fault in str(rows[-1].fault)


@pytest.mark.parametrize(
    ("cells", "label"),
    [
        ({"Speed": ["92", "95,5"]}, "Speed"),
        ({"Speed": ["92", "95"], "class": ["a", "b"]}, "class"),
        ({"Speed": ["slow", "fast"]}, None),
        ({"playback speed": ["1", "0.25"]}, None),
    ],
)
def test_a_column_of_speeds_is_the_label_if_there_is_no_other(cells, label):
    assert match_columns("table", list(cells), {}, cells).get("label") == label


def test_a_tables_classes_stay_classes_in_doubt():
    angles = np.repeat([30, 45, 60, 75, 90], [2, 6, 6, 6, 2])
    assert is_measured(angles, in_doubt=True) and not is_measured(angles)
    assert not is_measured(angles.astype(str), in_doubt=True)
    assert not is_measured(np.repeat([0.0, 1, 2, 3, 4], 4), in_doubt=True)
