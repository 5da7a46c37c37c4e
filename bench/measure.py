"""Runs one row: times the contenders in alternation, then judges what they wrote."""

import statistics
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image

import outputs
import peer_pillow
import quality
from cases import Case
from contenders import LIBVIPS, PILLOW, BenchError, Contender, Sample
from peer import Job
from workshop import Workshop

CURVE_QUALITIES = (30, 60, 75, 80, 85, 90, 95)


@dataclass(frozen=True)
class Result:
    """One contender's figures in one row."""

    samples: list[Sample]
    peak: int
    worker_peak: int
    size: int
    metadata: int
    psnr: float
    ssim: float

    @property
    def picture_size(self) -> int:
        return self.size - self.metadata

    def wall_ratios(self, other: "Result") -> list[float]:
        """Return a ratio for each round, so that a slow spell of the machine affects both sides."""
        return [ours.wall / theirs.wall for ours, theirs in zip(self.samples, other.samples, strict=True)]


@dataclass(frozen=True)
class Row:
    case: Case
    results: dict[str, Result]
    notes: list[str]  # satchel's own account of what it did
    curve: list[tuple[float, int]]  # Pillow's SSIM and bytes, if the row compares at equal SSIM
    like_jpegtran: bool | None

    def wall_ratio(self, name: str, to: str = PILLOW) -> float:
        return statistics.median(self.results[name].wall_ratios(self.results[to]))

    def size_ratio(self, name: str) -> float:
        return self.results[name].picture_size / self.results[PILLOW].picture_size

    def size_ratio_at_equal_ssim(self, name: str) -> float | None:
        pillow_size = quality.size_at(self.results[name].ssim, self.curve)
        return self.results[name].picture_size / pillow_size if pillow_size else None


def run(case: Case, workshop: Workshop, rounds: int) -> Row:
    with ExitStack() as running:
        builds = [running.enter_context(workshop.satchel(name, case)) for name in workshop.builds]
        peers = [running.enter_context(workshop.peer(name, case)) for name in (PILLOW, LIBVIPS)]
        satchel, contenders = builds[0], [*builds, *peers]
        satchel.run(case)
        case = oriented_like(satchel.output, case)
        samples = alternate(contenders, case, rounds)
    reference = peer_pillow.transformed(case.job, draft=False)
    tag = outputs.orientation(satchel.output)
    source, targets = Path(case.job.source), case.targets
    return Row(
        case,
        {each.name: judge(each, samples[each.name], reference, tag) for each in contenders},
        satchel.notes,
        pillow_curve(case.job, reference, workshop.folder / "curve") if targets.at_equal_ssim else [],
        outputs.turned_like_jpegtran(source, satchel.output) if targets.jpegtran else None,
    )


def oriented_like(output: Path, case: Case) -> Case:
    """Have the peers turn the pixels upright only where satchel did."""
    upright = outputs.orientation(output) != outputs.orientation(Path(case.job.source))
    return replace(case, job=case.job._replace(upright=upright))


def alternate(contenders: Sequence[Contender], case: Case, rounds: int) -> dict[str, list[Sample]]:
    """Time everyone once in each round, with a different one going first."""
    samples: dict[str, list[Sample]] = {each.name: [] for each in contenders}
    for number in range(rounds):
        first = number % len(contenders)
        for each in [*contenders[first:], *contenders[:first]]:
            samples[each.name].append(each.run_warm(case))
    return samples


def judge(contender: Contender, samples: list[Sample], reference: list[Image.Image], tag: int) -> Result:
    path = contender.output
    frames = outputs.frames(path)
    wrote, wanted = shape(frames, outputs.orientation(path)), shape(reference, tag)
    if wrote != wanted:
        raise BenchError(f"{contender.name} wrote {wrote} instead of {wanted}")
    sizes = path.stat().st_size, outputs.metadata_size(path)
    return Result(samples, contender.peak, contender.worker_peak, *sizes, *quality.compare(frames, reference))


def shape(frames: list[Image.Image], orientation: int) -> str:
    return f"{len(frames)} of {frames[0].width}x{frames[0].height} with orientation {orientation}"


def pillow_curve(job: Job, reference: list[Image.Image], path: Path) -> list[tuple[float, int]]:
    curve = []
    for setting in CURVE_QUALITIES:
        peer_pillow.encode(job._replace(quality=setting), str(path))
        similarity = quality.ssim(outputs.frames(path)[0], reference[0])
        curve.append((similarity, path.stat().st_size - outputs.metadata_size(path)))
    return curve
