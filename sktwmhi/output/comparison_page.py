"""A comparison as people read it: a table of text, and one offline page."""

import pandas as pd
from matplotlib.figure import Figure

from ..comparison.scoreboard import LEVEL, verdict
from ..plotting.comparison import plot_comparison
from .page import figure_uri, render_page


def _p(value: float) -> str:
    return "" if pd.isna(value) else "<0.001" if value < 0.001 else f"{value:.3f}"


def _percent(value: float) -> str:
    return "" if pd.isna(value) else f"{value:.1%}"


def _points(value: float) -> str:
    return _percent(value).removesuffix("%")


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Return the main columns of `compare`'s table as text, under plain headings."""
    columns = {
        "Method": table.index,
        "Accuracy": table["accuracy"].map(_percent),
        "Spread": table["std"].map(_points),
        "p, best": table["p_value"].map(_p),
        "p, chance": table["p_chance"].map(_p),
        "Balanced": table["balanced_accuracy"].map(_percent),
        "Seconds": table["seconds"].map(lambda s: "" if pd.isna(s) else f"{s:,.0f}"),
        "Starting weights": table["weights"],
    }
    return pd.DataFrame(columns).reset_index(drop=True)


def comparison_page(table: pd.DataFrame, title: str = "") -> str:
    """Return the result of `compare` as one HTML page that needs no network.

    Parameters
    ----------
    table : DataFrame
        From :func:`~sktwmhi.compare`.
    title : str, optional
        What to call the clips.

    Returns
    -------
    str

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from sktwmhi import compare, make_swings
    >>> from sktwmhi.output.comparison_page import comparison_page
    >>> data = make_swings(4, random_state=0)  # synthetic
    >>> "DummyClassifier" in comparison_page(compare(data.clips, data.target, DummyClassifier()))
    True
    """
    facts = table.attrs
    figure = Figure(figsize=(5.6, 1.1 + 0.38 * len(table)), layout="constrained")
    plot_comparison(table, figure.subplots())
    athletes = [fold["athlete"] for fold in facts["folds"]]
    by_athlete = pd.DataFrame(facts["scores"], athletes).groupby(level=0).mean().map(_percent)
    pairs = [
        [
            f"{pair['first']} − {pair['second']}",
            _points(pair["difference"]),
            f"{_points(pair['low'])} to {_points(pair['high'])}",
            _p(pair["p_alone"]),
            _p(pair["p_value"]),
        ]
        for pair in facts["pairs"]
    ]
    return render_page(
        "comparison.html",
        title=title,
        facts=facts,
        level=LEVEL,
        verdict=verdict(table),
        figure=figure_uri(figure),
        main=readable(table),
        descriptions=table["description"],
        by_athlete=by_athlete.T.reset_index(names="Method", allow_duplicates=True),
        n_athletes=len(by_athlete),
        pairs=pd.DataFrame(pairs, columns=["Pair", "Points", "95% interval", "p, alone", "p, all"]),
    )
