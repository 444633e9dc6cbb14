"""What every offline page shares: its template engine, and pictures and films as data URIs."""

import base64
import io
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib import rc_context
from matplotlib.figure import Figure
from PIL import Image

_TEMPLATES = Environment(
    loader=PackageLoader("sktwmhi.output", "assets"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render_page(template: str, **context: Any) -> str:
    """Fill a template of ``assets``. Every value is escaped; scripts take theirs by ``tojson``."""
    page = _TEMPLATES.get_template(template).render(**context)
    return page.encode(errors="replace").decode()  # a file's name need not be valid text


def data_uri(kind: str, content: bytes) -> str:
    """Return a picture's file, of a kind such as ``"jpeg"``, as the source of an ``img``."""
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def figure_uri(figure: Figure) -> str:
    """Return a figure as the source of an ``img``. The same figure gives the same bytes."""
    with rc_context({"svg.hashsalt": "sktwmhi"}):
        figure.savefig(buffer := io.BytesIO(), format="svg", metadata={"Date": None})
    return data_uri("svg+xml", buffer.getvalue())


def image_uri(image: np.ndarray, quality: int = 80) -> str:
    """Return a uint8 picture of shape (H, W) or (H, W, 3) as the source of an ``img``."""
    Image.fromarray(image).save(buffer := io.BytesIO(), format="jpeg", quality=quality)
    return data_uri("jpeg", buffer.getvalue())
