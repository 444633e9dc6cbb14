"""Large arrays in a few bits a value, which is all that comparing long vectors needs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

LARGE = 2**21  # values; a smaller array is kept as it is
LEVELS = 3  # steps in the root mean square of the values


@dataclass(frozen=True, eq=False)
class Rounded:
    """An array as whole multiples of a step, which NumPy reads as the array.

    The errors are independent, so the cosine of two rows of length d is off by about 0.1 / √d.
    """

    multiples: np.ndarray  #: int8
    step: float

    @classmethod
    def if_large(cls, array: Any) -> Self | Any:
        """Return a large array rounded, and any other as it is."""
        if isinstance(array, cls) or array.size <= LARGE:
            return array
        usual = np.linalg.norm(array) / array.size**0.5
        step = float(max(usual / LEVELS, max(array.max(), -array.min()) / 127, 1e-30))
        return cls(np.array([np.rint(row / step).astype(np.int8) for row in array]), step)

    @cached_property
    def _values(self) -> np.ndarray:
        return self.multiples * np.float32(self.step)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self._values, dtype, copy=copy)
