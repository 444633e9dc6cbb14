"""A disk on which the system really refuses to write."""

from contextlib import contextmanager

import pytest


@contextmanager
def full_disk(n_bytes):
    """Let no file grow past a size."""
    resource = pytest.importorskip("resource")
    previous = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, previous[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, previous)
