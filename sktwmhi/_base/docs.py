"""The passages that several docstrings share."""

import re
import textwrap
from typing import TypeVar

T = TypeVar("T")

PASSAGES = {
    "mask": """mask : FrameDifference, BackgroundSubtraction or BodyMask, optional
    How D(x, y, t) is found. The default is ``FrameDifference()``.""",
    "n_jobs": """n_jobs : int, optional
    How many clips are read at once. -1 uses every core.""",
    "body": """body : "auto", True or False, default="auto"
    Track the athlete's body. ``"auto"`` does so where the clips show a person and the body
    model's files can be had. With True, their absence is an error.""",
    "recordings": """recordings : array-like of shape (n,), optional
    Each clip's day or take. If the model was fitted with groups, five or more clips of one
    recording are also compared with that recording's own usual pose, which allows for its
    camera. Without this, each clip is judged on its own.""",
    "body_": """body_ : BodyUse
    Whether the body is used, and whose.""",
    "window_": """window_ : Window
    What the training clips share, which new clips get too.""",
    "fitted_ensemble": """{window_}
{body_}
ensemble_ : Ensemble
    The fitted members. ``ensemble_.body_share`` is the body's share of the scores.
novelty_ : object
    What :meth:`is_unlike` compares a clip with.
caution_ : str or None
    Why :func:`find_tell` gave reason to doubt the model, if it did.""",
    "template": """size : int, default=96
    The side of a template, in pixels.
{mask}
crop : "auto", "shared" or None, default="auto"
    ``"auto"`` crops each clip to its own motion. ``"shared"`` learns one crop in `fit`,
    without labels, so that one moment of a clip can't move the crop of another. None keeps
    the whole picture. A clip with an ``roi`` is cropped to that.
{n_jobs}

Attributes
----------
box_ : ndarray of shape (4,)
    Left, top, width and height of the shared crop, as shares of the picture.
{window_}""",
    "twmhi_paper": """\
.. [1] "Time-weighted motion history image for human activity classification in sports",
   Sports Engineering, 2023, doi:10.1007/s12283-023-00437-1.""",
    "tell_and_ax": """Parameters
----------
tell : Tell
ax : Axes, optional""",
    "returns_axes": """Returns
-------
Axes""",
    "example_tell": """Examples
--------
>>> from sktwmhi import find_tell, make_swings, plotting
>>> swings = make_swings(12, random_state=0)
>>> tell = find_tell(swings.clips, swings.target, n_permutations=99)""",
    "tell_plot": "{tell_and_ax}\n\n{returns_axes}\n\n{example_tell}",
}


def _filled(text: str) -> str:
    def passage(line: re.Match[str]) -> str:
        return textwrap.indent(_filled(PASSAGES[line[2]]), line[1])

    return re.sub(r"^( *)\{(\w+)\}$", passage, text, flags=re.MULTILINE)


def fill_doc(documented: T) -> T:
    """Replace each line of a docstring that reads ``{name}`` by the passage of that name."""
    documented.__doc__ = _filled(documented.__doc__ or "")
    return documented
