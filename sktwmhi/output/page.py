"""What every offline page shares: its template engine, and pictures and films as data URIs."""

import base64
import functools
import io
import json
from typing import TYPE_CHECKING, Any

import numpy as np
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from PIL import Image

from .._base.caller import caller

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DATA = '<script id="data" type="application/json">'


@functools.cache
def _templates(package: str) -> Environment:
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(name, "assets") for name in (package, __package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.globals["is_technical"] = lambda: caller().is_technical
    return templates


def render_page(template: str, package: str = __package__, /, **context: Any) -> str:
    """Fill a template of ``assets``. Every value is escaped; scripts take theirs by ``tojson``.

    The templates of another `package` may extend and include this one's.
    """
    page = _templates(package).get_template(template).render(**context)
    return page.encode(errors="replace").decode()  # a file's name need not be valid text


def data_of(page: str) -> Any:
    """Return the values that a rendered page gave its script."""
    return json.loads(page.partition(_DATA)[2].partition("</script>")[0])


def data_uri(kind: str, content: bytes) -> str:
    """Return a picture's file, of a kind such as ``"jpeg"``, as the source of an ``img``."""
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def figure_uri(figure: "Figure") -> str:
    """Return a figure as the source of an ``img``. The same figure gives the same bytes."""
    from matplotlib import rc_context

    with rc_context({"svg.hashsalt": "sktwmhi"}):
        figure.savefig(buffer := io.BytesIO(), format="svg", metadata={"Date": None})
    return data_uri("svg+xml", buffer.getvalue())


def image_bytes(image: np.ndarray, quality: int = 80, kind: str = "jpeg") -> bytes:
    """Return a uint8 picture of shape (H, W) or (H, W, 3) as a JPEG or WebP file."""
    Image.fromarray(image).save(buffer := io.BytesIO(), format=kind, quality=quality, method=2)
    return buffer.getvalue()


def image_uri(image: np.ndarray, quality: int = 80, kind: str = "jpeg") -> str:
    """Return such a picture as the source of an ``img``."""
    return data_uri(kind, image_bytes(image, quality, kind))
