"""How close a picture is to its reference."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Plane = NDArray[np.float64]


class Quality(NamedTuple):
    psnr: float  # dB, over R, G and B; infinite for the same pixels
    ssim: float  # of luma


def compare(frames: Sequence[Image.Image], reference: Sequence[Image.Image]) -> Quality:
    pairs = list(zip(frames, reference, strict=True))
    error = statistics.fmean(mean_squared_error(*pair) for pair in pairs)
    psnr = 10 * math.log10(255**2 / error) if error else math.inf
    return Quality(psnr, statistics.fmean(ssim(*pair) for pair in pairs))


def mean_squared_error(a: Image.Image, b: Image.Image) -> float:
    difference = np.asarray(a, np.int32) - np.asarray(b)
    return float(np.square(difference, out=difference).mean())


def ssim(a: Image.Image, b: Image.Image) -> float:
    """Return the mean structural similarity (Wang et al., 2004) of 8x8 windows that lie 4 pixels apart."""
    c1, c2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    x, y = (np.asarray(image.convert("F"), np.float64) for image in (a, b))
    mean_x, mean_y = window_means(x), window_means(y)
    squared_means = mean_x**2 + mean_y**2
    variances = window_means(x * x + y * y) - squared_means
    covariance = window_means(x * y) - mean_x * mean_y
    similarity = (2 * mean_x * mean_y + c1) * (2 * covariance + c2)
    return float((similarity / ((squared_means + c1) * (variances + c2))).mean())


def window_means(plane: Plane) -> Plane:
    rows, columns = plane.shape[0] // 4, plane.shape[1] // 4
    cells = plane[: 4 * rows, : 4 * columns].reshape(rows, 4, columns, 4).sum(axis=1).sum(axis=2)
    means: Plane = (cells[:-1, :-1] + cells[:-1, 1:] + cells[1:, :-1] + cells[1:, 1:]) / 64
    return means


def size_at(similarity: float, curve: Sequence[tuple[float, int]]) -> float | None:
    """Interpolate the bytes at an SSIM on a curve of (SSIM, bytes), or return None outside it.

    The logarithm of the bytes is close to linear in the logarithm of 1 - SSIM.
    """
    similarities, sizes = np.array(sorted(curve)).T
    if not similarities[0] <= similarity <= similarities[-1]:
        return None
    return math.exp(np.interp(-math.log1p(-similarity), -np.log1p(-similarities), np.log(sizes)))
