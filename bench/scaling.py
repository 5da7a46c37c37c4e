"""How satchel's time and memory grow with the size of a picture."""

import statistics
from contextlib import ExitStack
from pathlib import Path

from PIL import Image

import cases
import fixtures
import verdict
from cases import Case, Targets
from contenders import SATCHEL
from report import megabytes, table
from verdict import Check
from workshop import Workshop

MEGAPIXELS = (5, 12, 25, 50)
# Time counts as linear if a megapixel of the largest picture takes at most this many times the quickest.
MOST_GROWTH = 1.25
MOST_AVIF_MEMORY = 1_500_000_000
UNCOMPARED = Targets(wall=None, memory=False)


def operations(source: Path) -> list[Case]:
    with Image.open(source) as image:
        third = max(image.size) // 3
    return [
        cases.resize("Resize to a third", str(source), third, UNCOMPARED),
        cases.reencode("JPEG", str(source), 80, UNCOMPARED),
        cases.convert("WebP", str(source), "WEBP", UNCOMPARED),
        cases.convert("PNG", str(source), "PNG", UNCOMPARED),
    ]


def section(photo: Path, workshop: Workshop, rounds: int) -> str:
    sources = [fixtures.mosaic(photo, size, workshop.folder) for size in MEGAPIXELS]
    lines = [
        growth(name, sized, workshop, rounds)
        for sized in zip(*map(operations, sources), strict=True)
        for name in workshop.builds
    ]
    return (
        "## Scaling\n\nMilliseconds per megapixel, and peak memory, for JPEG mosaics of the photo. "
        f"Growth is the time at {MEGAPIXELS[-1]} MP over the least; up to {MOST_GROWTH} counts as linear.\n\n"
        f"{table(lines)}\n\n{embedded_avif(sources[-1], workshop)}"
    )


def growth(name: str, sized: tuple[Case, ...], workshop: Workshop, rounds: int) -> dict[str, str]:
    """Time the sizes in alternation, each in a process of its own."""
    with ExitStack() as running:
        pairs = [(running.enter_context(workshop.satchel(name, case)), case) for case in sized]
        timings = [[satchel.run_warm(case).wall for satchel, case in pairs] for _ in range(rounds)]
    line, rates = {"Case": sized[0].title, "Build": name}, []
    for size, (satchel, _), walls in zip(MEGAPIXELS, pairs, zip(*timings, strict=True), strict=True):
        rates.append(1000 * statistics.median(walls) / size)
        line[f"{size} MP"] = f"{rates[-1]:.1f} ({megabytes(satchel.peak)} MB)"
    ratio = rates[-1] / min(rates)
    check = Check(f"growth ≤ {MOST_GROWTH}", f"{ratio:.2f}", ratio <= MOST_GROWTH)
    return line | {"Growth": check.found, "Verdict": verdict.describe([check])}


def embedded_avif(source: Path, workshop: Workshop) -> str:
    case = cases.convert("AVIF", str(source), "AVIF", UNCOMPARED, "embedded")
    with workshop.satchel(SATCHEL, case) as satchel:
        sample = satchel.run(case)
    target = f"peak memory ≤ {megabytes(MOST_AVIF_MEMORY)} MB"
    check = Check(target, f"{megabytes(satchel.peak)} MB", satchel.peak <= MOST_AVIF_MEMORY)
    return (
        f"One call to the embedded AVIF codec at {MEGAPIXELS[-1]} MP took {sample.wall:.1f} s.\n\n"
        f"- Target: {check.target} ({check.found}; the worker alone {megabytes(satchel.worker_peak)} MB)\n"
        f"- Verdict: {verdict.describe([check])}"
    )
