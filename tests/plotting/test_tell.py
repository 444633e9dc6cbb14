from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from tells import clear_tell, confounded_tell, no_tell

from sktwmhi import InputError, plotting

FIGURES = ("whether", "when", "early", "heatmap", "typical", "templates", "confusion")


def draw(name, tell):
    ax = Figure().subplots()
    assert getattr(plotting, f"plot_{name}")(tell, ax=ax) is ax
    return ax


def peaks(ax):
    return [
        line[0, 0] for c in ax.collections if c.get_gid() == "peaks" for line in c.get_segments()
    ]


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_warns_only_when_confounded(name):
    assert draw(name, clear_tell()).get_title() == ""
    assert "Confounded" in draw(name, confounded_tell()).get_title()


def test_when_counts_down_to_the_event_and_marks_each_peak():
    ax = draw("when", replace(clear_tell(), peaks=[10.0, 34.0]))
    assert ax.get_xlim() == pytest.approx((1 / 3, 0))
    assert peaks(ax) == pytest.approx([0.25, 0.05])
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), clear_tell().early.auc)


def test_no_evidence_shows_no_peak_and_no_heat():
    assert peaks(draw("when", no_tell())) == []
    with pytest.raises(InputError, match="no heat map"):
        draw("heatmap", no_tell())


def test_a_confound_is_marked_by_more_than_colour():
    ax = draw("confounds", confounded_tell())
    assert [label.get_text() for label in ax.get_yticklabels()] == ["Motion", "! Still picture"]
    assert ax.patches[1].get_width() == 0.9


@pytest.mark.filterwarnings("error")
def test_any_class_names_can_be_drawn_and_told_apart():
    names = ["$\\frac{$", "\ud800", "x" * 40 + "1", "x" * 40 + "2"]
    ax = plotting.plot_confusion(np.eye(4), names, ax=Figure().subplots())
    ax.figure.draw_without_rendering()
    assert len({label.get_text() for label in ax.get_yticklabels()}) == 4


@pytest.mark.parametrize("name", ["heatmap", "templates", "confusion"])
def test_a_colour_scale_has_a_labelled_bar(name):
    assert draw(name, clear_tell()).child_axes[0].get_ylabel()
