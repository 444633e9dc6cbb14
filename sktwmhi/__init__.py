"""Learn an athlete's motion from a few dozen videos, with scikit-learn."""

from importlib.util import find_spec as _find_spec

import lazy_loader

__version__ = "0.2.0"

# The public names are listed in __init__.pyi, and each is imported when first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
if not _find_spec("torch"):  # `import *` and `help` then pass over the networks
    _NETWORKS = ("C3DClassifier", "VGGClassifier", "VGGLSTMClassifier", "ViViTClassifier")
    __all__ = [name for name in __all__ if name not in _NETWORKS]
    __dir__ = __all__.copy
