"""The rows of the benchmark, and their targets."""

from dataclasses import dataclass, replace
from typing import Literal

from PIL import Image

from fixtures import Fixtures
from peer import Job

# The qualities that satchel and the image-utils plugin use when the call names none.
GEOMETRY_QUALITY = 95
CONVERT_QUALITY = 85

JPEG_GRID = 16  # the side of a 4:2:0 minimum coded unit

AvifCodec = Literal["system", "embedded"]


@dataclass(frozen=True)
class Targets:
    """Limits on satchel, relative to Pillow. Doing better than a limit never misses it."""

    wall: float | None  # the most, as a ratio
    size: float | None = None  # the most bytes, as a ratio
    at_equal_ssim: bool = False  # how size is compared
    psnr_loss: float | None = None  # the most, in dB
    ahead_of_libvips: bool = False
    jpegtran: bool = False  # the same coefficients
    memory: bool = True  # no higher a peak


@dataclass(frozen=True)
class Case:
    """One operation, both as satchel's tool call and as the peers' job."""

    title: str
    tool: str
    args: dict[str, object]
    job: Job
    targets: Targets
    avif: AvifCodec | None = None


def convert(title: str, source: str, format: str, targets: Targets, avif: AvifCodec | None = None) -> Case:
    quality = None if format == "PNG" else CONVERT_QUALITY
    return Case(title, "image_convert", {"format": format}, Job(source, format, quality), targets, avif)


def resize(title: str, source: str, longest: int, targets: Targets) -> Case:
    with Image.open(source) as image:
        scale = longest / max(image.size)
        width, height = round(image.width * scale), round(image.height * scale)
        format = "JPEG" if image.format == "MPO" else str(image.format)
    job = Job(source, format, GEOMETRY_QUALITY if format == "JPEG" else None, size=(width, height))
    return Case(title, "image_resize", {"percent": 100 * scale}, job, targets)


def crop(title: str, source: str, offset: int, targets: Targets) -> Case:
    """Keep the middle three quarters of each side, offset from the block grid of the stored pixels."""
    with Image.open(source) as image:
        x, y = (side // 8 // JPEG_GRID * JPEG_GRID for side in image.size)
    box = (x + offset, y + offset, 7 * x + offset, 7 * y + offset)
    job = Job(source, "JPEG", GEOMETRY_QUALITY, box=box)
    return Case(title, "image_crop", {"box": box, "auto_orient": False}, job, targets)


def turn(title: str, source: str, targets: Targets) -> Case:
    """Turn the stored pixels: after an orientation tag, a quarter turn may leave nothing to do."""
    job = Job(source, "JPEG", GEOMETRY_QUALITY, turn=True)
    return Case(title, "image_rotate", {"angle": 90, "auto_orient": False}, job, targets)


def reencode(title: str, source: str, quality: int, targets: Targets) -> Case:
    return Case(title, "image_optimize", {"quality": quality}, Job(source, "JPEG", quality), targets)


def rows(fixtures: Fixtures) -> dict[str, Case]:
    photo, graphic, animation = map(str, fixtures)
    jpeg = Targets(wall=0.8, size=1.03, psnr_loss=0.2)
    thumbnail = replace(jpeg, wall=0.6, ahead_of_libvips=True)
    webp = Targets(wall=0.6, size=1.10, at_equal_ssim=True)
    gif = Targets(wall=1.0, size=1.15)
    avif = Targets(wall=1.15, size=1.05)
    embedded = replace(avif, wall=None, memory=False)
    return {
        "resize": resize("Photo to 1600 px JPEG", photo, 1600, thumbnail),
        "crop-on-grid": crop("Photo cropped on the block grid", photo, 0, jpeg),
        "crop-off-grid": crop("Photo cropped off the block grid", photo, 5, jpeg),
        "re-encode": reencode("Photo re-encoded at quality 80", photo, 80, jpeg),
        "turn": turn("Photo turned a quarter", photo, Targets(wall=1.0, jpegtran=True)),
        "webp": convert("Photo to WebP", photo, "WEBP", webp),
        "webp-graphic": convert("4K screenshot to WebP", graphic, "WEBP", webp),
        "png": convert("Photo to PNG", photo, "PNG", Targets(wall=0.5, size=1.05)),
        "png-resize": resize("4K screenshot to 1568 px PNG", graphic, 1568, Targets(wall=0.7, size=1.10)),
        "gif-to-jpeg": convert("60-frame GIF to JPEG", animation, "JPEG", gif),
        "gif-resize": resize("60-frame GIF to 400 px GIF", animation, 400, gif),
        "avif-system": convert("Photo to AVIF, system libavif", photo, "AVIF", avif, "system"),
        "avif-embedded": convert("Photo to AVIF, embedded codec", photo, "AVIF", embedded, "embedded"),
    }
