"""What a written file holds: its frames, its metadata and its JPEG coefficients."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from PIL import ExifTags, Image, ImageSequence

PNG_METADATA = (b"eXIf", b"iCCP", b"iTXt", b"tEXt", b"zTXt")
WEBP_METADATA = (b"EXIF", b"ICCP", b"XMP ")


def frames(path: Path) -> list[Image.Image]:
    with Image.open(path) as image:
        if image.format == "GIF":
            return [frame.convert("RGB") for frame in ImageSequence.Iterator(image)]
        return [image.convert("RGB")]


def orientation(path: Path) -> int:
    with Image.open(path) as image:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))


def metadata_size(path: Path) -> int:
    """Return the bytes that EXIF, XMP, the colour profile and comments take."""
    data = path.read_bytes()
    with Image.open(path) as image:
        match image.format:
            case "JPEG" | "MPO":
                return len(data) - len(bare_jpeg(data))
            case "PNG":
                return sum(size for kind, size in png_chunks(data) if kind in PNG_METADATA)
            case "WEBP":
                return sum(size for kind, size in riff_chunks(data) if kind in WEBP_METADATA)
            case _:
                return sum(len(image.info.get(key, b"")) for key in ("exif", "icc_profile", "xmp"))


def bare_jpeg(data: bytes) -> bytes:
    """Return a JPEG without the application segments and comments before its first scan (T.81 B.2.4)."""
    start_of_scan, comment, application = 0xDA, 0xFE, range(0xE0, 0xF0)
    kept, at = data[:2], 2
    while (marker := data[at + 1]) != start_of_scan:
        end = at + 2 + int.from_bytes(data[at + 2 : at + 4], "big")
        if marker != comment and marker not in application:
            kept += data[at:end]
        at = end
    return kept + data[at:]


def png_chunks(data: bytes) -> Iterator[tuple[bytes, int]]:
    at = 8
    while at < len(data):
        size = 12 + int.from_bytes(data[at : at + 4], "big")
        yield data[at + 4 : at + 8], size
        at += size


def riff_chunks(data: bytes) -> Iterator[tuple[bytes, int]]:
    at = 12
    while at < len(data):
        size = 8 + int.from_bytes(data[at + 4 : at + 8], "little")
        yield data[at : at + 4], size
        at += size + size % 2


def turned_like_jpegtran(source: Path, turned: Path) -> bool | None:
    """Report whether turned has the coefficients of jpegtran's quarter turn counter-clockwise.

    Coded afresh by jpegtran, equal coefficients give equal bytes. The answer is None if
    jpegtran is not installed, or if the source ends in part of a block and so has no exact turn.
    """
    if not shutil.which("jpegtran"):
        return None
    expected = jpegtran(source, "-perfect", "-rotate", "270")
    return None if expected is None else jpegtran(turned) == expected


def jpegtran(path: Path, *flags: str) -> bytes | None:
    done = subprocess.run(["jpegtran", "-copy", "none", *flags, str(path)], capture_output=True, check=False)
    return None if done.returncode else bare_jpeg(done.stdout)
