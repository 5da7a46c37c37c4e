"""The results as Markdown."""

import os
import platform
import statistics
import subprocess
from collections.abc import Iterable, Sequence
from importlib import metadata
from pathlib import Path

import pyvips
from PIL import Image, _avif, features

import verdict
from contenders import LIBVIPS, PILLOW, SATCHEL
from measure import Row
from workshop import REPOSITORY, Workshop

LEGEND = """\
Times are medians over whole calls to warm processes. "× Pillow" is the median of the rounds' own ratios, with
their range. satchel's CPU time and memory are those of its bridge and its worker together, with the pages
that they share counted once. PSNR (RGB) and SSIM (luma) are against the same operation done by Pillow at full
size and never encoded. Bytes are compared without metadata, because the peers drop blocks that satchel keeps,
such as extended XMP."""


def table(lines: Sequence[dict[str, str]]) -> str:
    """Lay out lines that have the same keys, which become the headings."""
    headings = list(lines[0])
    cells: list[Iterable[str]] = [headings, ["---"] * len(headings), *(line.values() for line in lines)]
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def conditions(workshop: Workshop, photo: Path, rounds: int) -> str:
    with Image.open(photo) as image:
        size = f"{image.width}×{image.height}"
    libraries = ", ".join(
        f"{name} {features.version(name)}" for name in ("libjpeg_turbo", "webp", "zlib", "avif")
    )
    facts = {
        "Processor": f"{processor()}; cores: {len(os.sched_getaffinity(0))}",
        "Load at the start": f"{os.getloadavg()[0]:.2f}",
        "satchel": f"{ask('git', 'describe', '--always', '--dirty')}, {ask('go', 'env', 'GOVERSION')}",
        "Its AVIF codecs": f"{workshop.describe_avif('system')}; {workshop.describe_avif('embedded')}",
        "Pillow": f"{metadata.version('pillow')} with {libraries} ({_avif.codec_versions()})",
        "libvips": f"{'.'.join(str(pyvips.version(part)) for part in range(3))}, pyvips {pyvips.__version__}",
        "Python": platform.python_version(),
        "Photo": f"{photo.name}, {size}, {photo.stat().st_size:,} bytes",
        "Rounds": str(rounds),
    }
    listed = "\n".join(f"- {name}: {fact}" for name, fact in facts.items())
    return f"# Image benchmark\n\n{listed}\n\n{LEGEND}"


def processor() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()


def ask(*command: str) -> str:
    answer = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True, check=False)
    return answer.stdout.strip() or "unknown"


def section(name: str, row: Row) -> str:
    checks = list(verdict.checks(row))
    return (
        f"## {row.case.title} (`{name}`)\n\n"
        f"{table([figures(row, contender) for contender in row.results])}\n\n"
        f"- satchel's notes: {'; '.join(row.notes)}\n"
        f"- Targets: {', '.join(f'{check.target} ({check.found})' for check in checks)}\n"
        f"- Verdict: {verdict.describe(checks)}"
    )


def figures(row: Row, name: str) -> dict[str, str]:
    result = row.results[name]
    ratios = result.wall_ratios(row.results[PILLOW])
    line = {
        "": name,
        "Wall, ms": f"{1000 * statistics.median(sample.wall for sample in result.samples):.1f}",
        "× Pillow": f"{row.wall_ratio(name):.2f} ({min(ratios):.2f}–{max(ratios):.2f})",
        "CPU, ms": f"{1000 * statistics.median(sample.cpu for sample in result.samples):.1f}",
        "Peak, MB": megabytes(result.peak),
        "Worker alone, MB": megabytes(result.worker_peak) if result.worker_peak else "–",
        "Bytes": f"{result.size:,}",
        "Of them metadata": f"{result.metadata:,}",
        "Bytes × Pillow": f"{row.size_ratio(name):.3f}",
        "PSNR, dB": f"{result.psnr:.2f}",
        "SSIM": f"{result.ssim:.5f}",
    }
    if row.curve:
        ratio = row.size_ratio_at_equal_ssim(name)
        line["Bytes × Pillow at equal SSIM"] = f"{ratio:.3f}" if ratio else "outside its curve"
    return line


def summary(rows: Sequence[Row]) -> str:
    lines = [
        {
            "Case": row.case.title,
            "Target": f"{row.case.targets.wall:.2f}" if row.case.targets.wall else "none",
            **{name: f"{row.wall_ratio(name):.2f}" for name in row.results if name != PILLOW},
            "Peak MB: satchel / Pillow / libvips": " / ".join(
                megabytes(row.results[name].peak) for name in (SATCHEL, PILLOW, LIBVIPS)
            ),
            "Verdict": verdict.describe(list(verdict.checks(row))),
        }
        for row in rows
    ]
    return f"## Summary\n\nWall time as a multiple of Pillow's.\n\n{table(lines)}"


def megabytes(size: int) -> str:
    return f"{size / 1e6:.0f}"
