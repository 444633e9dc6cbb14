"""Everything that imports torch. It is loaded only when used."""

from importlib.util import find_spec

from .._base.errors import InputError


class MissingTorchError(InputError, ImportError):
    """A network was asked for on a computer without torch."""


if missing := [name for name in ("torch", "torchvision", "skorch") if not find_spec(name)]:
    raise MissingTorchError(
        f"The networks need {', '.join(missing)}. Run `python -m pip install {' '.join(missing)}`. "
        "If PyTorch has no build for this computer or this Python, use a method that is not a "
        "network, such as MotionClassifier."
    )
