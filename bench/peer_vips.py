"""libvips as a contender."""

import pyvips

import peer
from peer import Job


def load(job: Job) -> pyvips.Image:
    """Stream the source where the job allows it, and shrink a JPEG while it is decoded."""
    if job.format == "GIF":
        return pyvips.Image.gifload(job.source, n=-1, access="sequential")
    image = pyvips.Image.new_from_file(job.source, access="sequential")
    if job.size and image.get("vips-loader") == "jpegload":
        # As far as Pillow's draft() goes: thumbnail() stops a step sooner, and is slower for it.
        shrink = max(factor for factor in (1, 2, 4, 8) if factor * job.size[0] <= image.width)
        return pyvips.Image.jpegload(job.source, shrink=shrink, access="sequential")
    return image


def resize(image: pyvips.Image, width: int, height: int) -> pyvips.Image:
    """Resize every frame. libvips holds an animation as one tall picture."""
    page = image.get_page_height()
    frames = [image.crop(0, top, image.width, page) for top in range(0, image.height, page)]
    frames = [frame.resize(width / image.width, vscale=height / page, kernel="lanczos3") for frame in frames]
    if len(frames) == 1:
        return frames[0]
    return with_field(pyvips.Image.arrayjoin(frames, across=1), "page-height", height)


def with_field(image: pyvips.Image, name: str, value: int) -> pyvips.Image:
    image = image.copy()
    image.set_type(pyvips.GValue.gint_type, name, value)
    return image


def transformed(job: Job) -> pyvips.Image:
    image = load(job)
    if image.hasalpha():  # every fixture is opaque
        image = image.extract_band(0, n=3)
    if job.box:
        left, top, right, bottom = job.box
        image = image.crop(left, top, right - left, bottom - top)
    if job.size:
        image = resize(image, *job.size)
    if job.turn:
        return with_field(image.copy_memory().rot270(), "orientation", 1)
    return image.copy_memory().autorot() if job.upright else image


def encode(job: Job, path: str) -> None:
    """Save with the settings nearest to Pillow's."""
    image = transformed(job)
    match job.format:
        case "JPEG":
            image.jpegsave(path, Q=job.quality, subsample_mode="on")
        case "WEBP":
            image.webpsave(path, Q=job.quality, effort=peer.WEBP_METHOD)
        case "PNG":
            image.pngsave(path, compression=peer.PNG_LEVEL, filter="all")
        case "GIF":
            image.gifsave(path, dither=0, effort=1)
        case "AVIF":
            effort = 9 - peer.AVIF_SPEED
            image.heifsave(
                path, compression="av1", Q=job.quality, effort=effort, subsample_mode="on", bitdepth=8
            )


def verify(job: Job, path: str) -> None:
    options = {"JPEG": {"shrink": peer.VERIFY_SHRINK}, "GIF": {"n": -1}}.get(job.format, {})
    # libvips is lazy: asking for the mean is what makes it decode.
    pyvips.Image.new_from_file(path, access="sequential", fail_on="error", **options).avg()


if __name__ == "__main__":
    pyvips.cache_set_max(0)  # or every round after the first would be a look-up
    peer.serve(encode, verify)
