"""The search for the template that predicts an outcome best."""

from .estimator import AutoImportanceSearch
from .regions import RegionTWMHI

__all__ = ["AutoImportanceSearch", "RegionTWMHI"]
