"""Smooth gradients: histograms of edge direction that change little when a picture shifts."""

import functools

import numpy as np

DIRECTIONS = 8
GRID = 8
#: The way in which a picture gets brighter, or an edge moves, for each of the `DIRECTIONS`.
WAYS = ("right", "down-right", "down", "down-left", "left", "up-left", "up", "up-right")


@functools.cache
def pooling(side: int, cells: int, width: float = 0.5) -> np.ndarray:
    """Return the (cells, side) matrix that averages pixels in Gaussians `width` cells wide."""
    distance = (np.arange(side) + 0.5) * cells / side - (np.arange(cells)[:, None] + 0.5)
    weights = np.exp(-0.5 * (distance / width) ** 2)
    weights[weights < 1e-6] = 0  # denormal numbers would slow every product
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def pool(images: np.ndarray, cells: int, width: float = 0.5) -> np.ndarray:
    """Blur and shrink images of shape (..., H, W) to (..., cells, cells)."""
    rows, columns = (pooling(side, cells, width) for side in images.shape[-2:])
    return rows @ images @ columns.T


def gradient_histograms(images: np.ndarray) -> np.ndarray:
    """Return the edge strength by direction and cell, (..., 8, 8, 8), of square images."""
    along_y, along_x = np.gradient(pool(images, images.shape[-1], 1), axis=(-2, -1))
    # Only the two directions nearest to an edge's own get a share of it.
    floor = np.float32(np.cos(2 * np.pi / DIRECTIONS)) * np.sqrt(along_x**2 + along_y**2)
    angles = np.arange(DIRECTIONS, dtype=np.float32) * np.float32(2 * np.pi / DIRECTIONS)
    shares = (np.maximum(along_x * np.cos(a) + along_y * np.sin(a) - floor, 0) for a in angles)
    return np.stack([pool(share, GRID) for share in shares], axis=-3)
