"""Holds a row's figures against its targets."""

from collections.abc import Iterator
from typing import NamedTuple

from contenders import LIBVIPS, PILLOW, SATCHEL
from measure import Row


class Check(NamedTuple):
    target: str
    found: str
    met: bool | None  # None if it could not be checked


def checks(row: Row) -> Iterator[Check]:
    targets, ours, pillow = row.case.targets, row.results[SATCHEL], row.results[PILLOW]
    if targets.wall:
        yield at_most("wall time", row.wall_ratio(SATCHEL), targets.wall, PILLOW)
    if targets.ahead_of_libvips:
        yield at_most("wall time", row.wall_ratio(SATCHEL, LIBVIPS), 1, LIBVIPS)
    if targets.size and targets.at_equal_ssim:
        yield at_most("bytes at equal SSIM", row.size_ratio_at_equal_ssim(SATCHEL), targets.size, PILLOW)
    elif targets.size:
        yield at_most("bytes", row.size_ratio(SATCHEL), targets.size, PILLOW)
    if targets.psnr_loss:
        met = ours.psnr >= pillow.psnr - targets.psnr_loss
        yield Check(f"PSNR ≥ Pillow − {targets.psnr_loss} dB", f"{ours.psnr - pillow.psnr:+.2f} dB", met)
    if targets.jpegtran:
        found = {True: "the same", False: "different", None: "no jpegtran, or no exact turn of this photo"}
        yield Check("jpegtran's coefficients", found[row.like_jpegtran], row.like_jpegtran)
    if targets.memory:
        yield at_most("peak memory", ours.peak / pillow.peak, 1, PILLOW)


def at_most(figure: str, ratio: float | None, limit: float, peer: str) -> Check:
    target = f"{figure} ≤ {limit:.2f} × {peer}"
    if ratio is None:
        return Check(target, f"outside {peer}'s curve", None)
    return Check(target, f"{ratio:.3f}", ratio <= limit)


def describe(results: list[Check]) -> str:
    """Name every target that was missed or could not be checked."""
    parts = []
    for label, outcome in (("**missed**", False), ("unchecked", None)):
        if named := [f"{check.target} ({check.found})" for check in results if check.met is outcome]:
            parts.append(f"{label}: {', '.join(named)}")
    return "; ".join(parts) or "met"
