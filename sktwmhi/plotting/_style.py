"""What the figures share."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.font_manager import FontProperties, findfont, get_font

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#566070"


def axes(ax: Axes | None) -> Axes:
    """Return `ax`, or new axes in a pyplot figure."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt  # pages draw on plain figures, and need no backend

    return plt.subplots(layout="constrained")[1]


def colour_bar(ax: Axes, scale: ScalarMappable, label: str) -> None:
    """Put a labelled bar beside the axes, as a part of them, so that it takes no other's place."""
    ax.figure.colorbar(scale, ax.inset_axes((1.04, 0.1, 0.04, 0.8)), label=label)


def plain(text: Any, longest: int = 32) -> str:
    """Return a user's text so that it fits, and so that matplotlib reads no formula in it."""
    text = str(text)
    return (text if len(text) <= longest else text[: longest - 1] + "…").replace("$", r"\$")


def drawable(classes: Sequence[Any]) -> list[str]:
    """Return a distinct text for each class. One that the font cannot draw is given its number."""
    font = get_font(findfont(FontProperties()))
    names = [
        plain(name) if all(font.get_char_index(ord(c)) for c in str(name)) else f"class {number}"
        for number, name in enumerate(classes, 1)
    ]
    return [
        f"{name} ({number})" if names.count(name) > 1 else name
        for number, name in enumerate(names, 1)
    ]
