"""Times satchel against Pillow and libvips, and prints Markdown tables.

The exit status is 1 if a row could not be run. A missed target is a result, and leaves it 0.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from PIL import Image

import cases
import fixtures
import measure
import report
import scaling
from contenders import BenchError
from workshop import REPOSITORY, Workshop

DEFAULT_PHOTO = REPOSITORY.parent / "shared/images/dog_exif_extended_xmp_icc.jpg"
SHORTEST_SIDE = 1600


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("photo", nargs="?", type=Path, metavar="PHOTO", help="a colour JPEG of about 12 MP")
    parser.add_argument("--rounds", type=int, default=9, help="timed calls to each contender (default 9)")
    parser.add_argument("--only", metavar="ROW,...", help="run only these rows, or `none`")
    parser.add_argument("--portable", action="store_true", help="also time a build without assembly")
    parser.add_argument("--scaling", action="store_true", help="also time pictures of 5 to 50 MP")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error(f"--rounds must be at least 1, not {args.rounds}")
    if not args.photo and not DEFAULT_PHOTO.exists():
        parser.error("name a 12 MP JPEG: scripts/bench PHOTO")
    args.photo = (args.photo or DEFAULT_PHOTO).resolve()
    if problem := unfit(args.photo):
        parser.error(f"{problem}; name a 12 MP JPEG")
    return args


def unfit(photo: Path) -> str | None:
    try:
        with Image.open(photo) as image:
            if image.format not in ("JPEG", "MPO") or image.mode != "RGB":
                return f"{photo} is a {image.format} in mode {image.mode}, not a colour JPEG"
            if min(image.size) < SHORTEST_SIDE:
                return f"{photo} is {image.width}x{image.height}, under {SHORTEST_SIDE} pixels a side"
            image.load()
    except OSError as error:
        return f"cannot read {photo}: {error}"
    return None


def select(rows: dict[str, cases.Case], only: str | None) -> dict[str, cases.Case]:
    if only is None:
        return rows
    names = [] if only == "none" else [name.strip() for name in only.split(",")]
    if unknown := [name for name in names if name not in rows]:
        raise BenchError(f"no row is named {unknown[0]!r}; the rows are {', '.join(rows)}")
    return {name: rows[name] for name in names}


def show(markdown: str) -> None:
    print(markdown, end="\n\n", flush=True)


def benchmark(args: argparse.Namespace, folder: Path) -> None:
    selected = select(cases.rows(fixtures.generate(args.photo, folder)), args.only)
    workshop = Workshop(folder, Path(os.environ["SATCHEL_DEV_TOOLS"]).resolve(), portable=args.portable)
    show(report.conditions(workshop, args.photo, args.rounds))
    rows, failed = [], []
    for name, case in selected.items():
        try:
            rows.append(measure.run(case, workshop, args.rounds))
            show(report.section(name, rows[-1]))
        except BenchError as error:
            failed.append(name)
            show(f"## {case.title} (`{name}`)\n\n**Not run**: {error}")
    if rows:
        show(report.summary(rows))
    if args.scaling:
        show(scaling.section(args.photo, workshop, args.rounds))
    if failed:
        raise BenchError(f"could not run {', '.join(failed)}")


def main() -> None:
    args = parse_arguments()
    if not Path("/proc/self/status").exists():
        sys.exit("bench: it needs Linux, to read the CPU time and memory of other processes")
    try:
        with tempfile.TemporaryDirectory(prefix="satchel-bench-") as folder:
            benchmark(args, Path(folder))
    except BenchError as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
