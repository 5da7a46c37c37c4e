"""Pillow as a contender."""

from typing import Any

from PIL import ExifTags, Image, ImageOps, ImageSequence, PngImagePlugin

import peer
from peer import Job

EFFORT: dict[str, dict[str, int]] = {
    "WEBP": {"method": peer.WEBP_METHOD},
    "AVIF": {"speed": peer.AVIF_SPEED},
    "PNG": {"compress_level": peer.PNG_LEVEL},
}


def transformed(job: Job, *, draft: bool) -> list[Image.Image]:
    """Return the frames to encode. With draft, a JPEG shrinks while it is decoded."""
    image = Image.open(job.source)
    getattr(image, "n_frames", 1)  # the cap on all frames, and frames_dropped, need the count
    if job.format == "GIF":
        return [apply(job, frame.convert("RGB"), None) for frame in ImageSequence.Iterator(image)]
    drafted = image.draft(None, (job.size[0], job.size[1])) if draft and job.size else None
    return [apply(job, image, drafted[1] if drafted else None)]


def apply(job: Job, image: Image.Image, window: tuple[float, float, float, float] | None) -> Image.Image:
    if image.mode != "RGB":
        image = image.convert("RGB")
    if job.box:
        image = image.crop(job.box)
    if job.size:
        image = image.resize(job.size, Image.Resampling.LANCZOS, window)
    if job.turn:
        image = image.transpose(Image.Transpose.ROTATE_90)
        exif = image.getexif()
        exif[ExifTags.Base.Orientation] = 1
        image.info["exif"] = exif.tobytes()
    elif job.upright:
        ImageOps.exif_transpose(image, in_place=True)
    return image


def encode(job: Job, path: str) -> None:
    first, *rest = transformed(job, draft=True)
    options: dict[str, Any] = {
        key: first.info[key] for key in ("exif", "icc_profile", "xmp", "dpi") if key in first.info
    }
    if job.format == "PNG" and "xmp" in options:
        options["pnginfo"] = PngImagePlugin.PngInfo()
        options["pnginfo"].add_itxt("XML:com.adobe.xmp", options.pop("xmp"))
    if job.quality:
        options["quality"] = job.quality
    if rest:
        options |= {"save_all": True, "append_images": rest}
    first.save(path, job.format, **options, **EFFORT.get(job.format, {}))


def verify(_: Job, path: str) -> None:
    with Image.open(path) as image:
        image.draft(None, (image.width // peer.VERIFY_SHRINK, image.height // peer.VERIFY_SHRINK))
        for frame in ImageSequence.Iterator(image):
            frame.load()


if __name__ == "__main__":
    peer.serve(encode, verify)
